"""Rules: lessons with a trigger, which remind or refuse at the moment of a command or an edit."""
