// The parts of the module. Each adds its classes to it.
#pragma once

#include <nanobind/nanobind.h>

#include "gantry/program.hpp"
#include "objects.hpp"

namespace gantry::python {

using nb::literals::operator""_a;

void bind_enums(nb::module_& module);
void bind_config(nb::module_& module);
void bind_runtime(nb::module_& module);
void bind_device(nb::module_& module);
void bind_array(nb::module_& module);
void bind_program(nb::module_& module);
void bind_stream(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_job(nb::module_& module);
void bind_ahead_of_time(nb::module_& module);

using DefinesLike = As<"collections.abc.Mapping[str, object] | collections.abc.Iterable[str]">;
using MemoryLike = As<"gantry.MemoryKind | str">;
using PathsLike = As<"collections.abc.Iterable[gantry.hints.PathLike]">;

BuildOptions build_options_from(nb::handle defines, nb::handle include_dirs, nb::handle flags,
                                nb::handle language);
nb::object program_object(const DeviceRef& device, Program program);
KernelObject build_python_function(const DeviceRef& device, nb::handle function,
                                   nb::handle parameters);

}  // namespace gantry::python
