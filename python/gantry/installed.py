"""The classes that the package's own plugin folder adds, such as CudaConfig. Importing this loads the plugins.

Its stub is generated: see gantry.stubs.
"""

from gantry._core import Config, Runtime
from gantry._schemas import BackendConfig, classes_of

_classes = classes_of(Runtime(Config().set_use_environment(False)))
globals().update(_classes)
__all__ = ["BackendConfig"]
__all__ += list(_classes)
