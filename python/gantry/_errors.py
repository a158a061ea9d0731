"""An exception for each status of the C API. Where Python has its own for the case, it is that too."""

__all__ = [
    "CompileError",
    "ConfigError",
    "DeviceError",
    "Error",
    "FileError",
    "InternalError",
    "InvalidArgumentError",
    "NotFoundError",
    "OutOfMemoryError",
    "UnavailableError",
    "UnsupportedError",
]


class Error(Exception):
    """Any failure of Gantry's."""


class InvalidArgumentError(Error, ValueError, TypeError):
    """A call or a launch that its contract rules out, such as one with an array of the wrong dtype."""


class ConfigError(Error, ValueError):
    """A bad config, backend string or job."""


class NotFoundError(Error, LookupError):
    """No kernel, operation or option has that name."""


class UnavailableError(Error):
    """There is no usable plugin, driver or device."""


class UnsupportedError(Error):
    """Something is beyond what the device can do."""


class CompileError(Error):
    """A program does not compile. The message has the compiler's."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has no room."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class DeviceError(Error):
    """Queued work, a callback or a driver call failed."""


class InternalError(Error):
    """A fault in Gantry or in a plugin."""


_BY_STATUS: dict[int, type[Error]] = {
    1: InvalidArgumentError,
    2: ConfigError,
    3: NotFoundError,
    4: UnavailableError,
    5: UnsupportedError,
    6: CompileError,
    7: OutOfMemoryError,
    8: FileError,
    9: DeviceError,
}

for _name in __all__:
    globals()[_name].__module__ = "gantry"  # As tracebacks show it.


def for_status(status: int, message: str) -> Error:
    return _BY_STATUS.get(status, InternalError)(message)
