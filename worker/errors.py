"""Failures that a user can mend. Each becomes one line on standard error and its own exit code."""


class WireclusterError(Exception):
    """The message names the cause, and never holds a password."""

    exit_code = 1


class SettingsError(WireclusterError, ValueError):
    """An option is out of range, or names something that does not exist."""

    exit_code = 2


class InputError(WireclusterError, ValueError):
    """A document, record or file cannot be read."""

    exit_code = 3


class StoreError(WireclusterError):
    """Redis cannot be reached, or is not safe to use."""

    exit_code = 4
