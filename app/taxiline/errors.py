"""The one exception that users see."""


class InputError(Exception):
    """A file, device or argument cannot be used. The message is one line that names it and the cause."""
