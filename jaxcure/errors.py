"""The one exception that users need to catch."""


class InputError(ValueError):
    """The data, a file or a setting cannot be used. The message names the cause."""
