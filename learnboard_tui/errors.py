"""The errors that are a user's or an agent's to fix, as opposed to bugs."""


class LearnboardError(Exception):
    """Its message is one line that names the cause and the remedy."""


class UsageError(LearnboardError):
    """The command line is wrong."""


class NotFoundError(LearnboardError):
    """No entry has that id."""


class SecretError(LearnboardError):
    """The text holds a key, token or password."""


class ConfigError(LearnboardError):
    """A setting is unknown or invalid, or its file cannot be parsed."""


def explain(error: Exception) -> str:
    """One line for a person, from one of our errors or from the operating system's."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
