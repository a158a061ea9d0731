#include "kernel/checks.hpp"

#include <fmt/core.h>

#include <utility>

#include "gantry/sdk/boundary.hpp"
#include "kernel/compiler_call.hpp"

namespace gantry::core {

bool add_checks(const Registry& registry, std::string_view format, BuiltProgram& program) {
  const gantry_pass_factory* pass = registry.find_checks(format);
  if (pass == nullptr) {
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                fmt::format("checked mode needs the plugin 'passes'{}", registry.explain_search()));
  }
  ProgramCollector collector(/*is_native=*/false);
  collector.program = program;
  const gantry_build_options no_options{.struct_size = sizeof no_options};
  collector.run([&](const gantry_program_sink* sink) {
    call_compiler(pass->run, pass->self, sdk::bytes_of(program.code), &program.manifest->full(),
                  &no_options, sink);
  });
  return std::exchange(program, std::move(collector.program)).code != program.code;
}

}  // namespace gantry::core
