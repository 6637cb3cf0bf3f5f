"""Errors whose message is meant for the user: one line, with the cause and the cure."""


class TactiledError(Exception):
    """Base of every error that the commands print without a traceback."""


class SettingsError(TactiledError):
    """A configuration, sensor or calibration file is wrong."""


class LinkError(TactiledError):
    """The port or the board cannot be used."""


class DataError(TactiledError):
    """Data cannot be read, written or trained on."""


class ModelError(TactiledError):
    """A file is not a model, or the model does not suit its input."""


class ControlError(TactiledError):
    """The daemon cannot be reached, or refused a request."""
