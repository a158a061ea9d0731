"""Gantry's log, for the logging module."""

import logging
from collections.abc import Callable

from gantry._core import LogLevel
from gantry._errors import InvalidArgumentError

Receiver = Callable[[LogLevel, str], object]


def receiver_for(given: Receiver | logging.Logger) -> Receiver:
    if isinstance(given, logging.Logger):
        levels = logging.getLevelNamesMapping()
        return lambda level, message: given.log(levels[level.name], "%s", message)
    if not callable(given):
        raise InvalidArgumentError(f"{given!r} is neither a Logger nor callable")
    return given
