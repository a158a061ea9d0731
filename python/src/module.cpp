// gantry._core. Importing it loads no plugin and starts no thread.
#include "bindings.hpp"

NB_MODULE(_core, module) {
  using namespace gantry::python;
  module.doc() = "The compiled part of gantry, which exports all of it.";
  module.attr("__version__") = GANTRY_VERSION;

  nb::set_leak_warnings(false);  // A program need not drop its objects before it exits.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const gantry::Error& error) {
      set_python_error(error);
    }
  });
  watch_interpreter();

  for (const auto bind : {bind_enums, bind_config, bind_runtime, bind_device, bind_array,
                          bind_program, bind_stream, bind_graph, bind_job, bind_ahead_of_time}) {
    bind(module);
  }
}
