"""Learning from steps, history and rule files. The hook imports `steps`, so this file imports nothing."""
