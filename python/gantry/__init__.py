"""Gantry: write a kernel once in OpenCL C, and run it on CUDA, OpenCL, Vulkan or the CPU.

device = gantry.Runtime().device()
program = device.build_file("saxpy.cl")
y = device.array(host_y)
program.saxpy(y, device.array(host_x), 2.0, global_size=y.size)
y.numpy()
"""

from gantry._core import *
from gantry._core import __version__ as __version__
from gantry._errors import *

# The rest is imported on first use, as it needs NumPy, dataclasses or the plugins. The flag is not
# typing's, which takes longer to import than all of the above.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gantry import cuda as cuda
    from gantry import hints as hints
    from gantry import installed as installed
    from gantry import opencl as opencl
    from gantry._reports import *
    from gantry.installed import *
else:
    _SUBMODULES = ("cuda", "hints", "installed", "opencl")

    def __getattr__(name):
        from importlib import import_module

        if name in _SUBMODULES:
            return import_module(f"gantry.{name}")
        if name[:1].isupper():
            home = import_module(
                "gantry.installed" if name.endswith(("Config", "Operations")) else "gantry._reports"
            )
            if name in home.__all__:
                return globals().setdefault(name, getattr(home, name))
        raise AttributeError(f"module 'gantry' has no attribute {name!r}")

    def __dir__():
        from gantry import _reports, installed

        return sorted({*globals(), *_SUBMODULES, *_reports.__all__, *installed.__all__})


del TYPE_CHECKING
