"""The errors that blame the input. Each carries one message that names the cause."""


class InputError(ValueError):
    """Something that the user gave cannot be used."""


class ModelError(InputError):
    """A model is stated wrongly."""


class OperandError(ModelError, TypeError):
    """A model is given a value of the wrong type, such as a float."""


class LimitError(InputError):
    """The input is past a stated limit, or is of a kind that this solver does not take."""


class TableLimitError(LimitError):
    """A constraint has no decomposition, and a table of it would be too large."""


class NotInstalledError(InputError):
    """A solver needs a library or a program that is missing. The message says how to install it."""
