// A developers' tool: prints a source's IR, or compiles ir/builtins for the build.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <span>

#include "gantry/error.hpp"
#include "gantry/frontend/translate.hpp"
#include "gantry/ir/passes/promote.hpp"
#include "gantry/ir/passes/simplify.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"

namespace gantry::frontend {
namespace {

constexpr const char* kUsage =
    "usage: gantry-cl-to-ir FILE [--locations | --kernel NAME | --builtins OUT]"
    " [-- BUILD_OPTION...]\n"
    "Prints the IR of FILE's kernels, for a device with every feature.\n"
    "  --locations     show each instruction's place in the source\n"
    "  --kernel NAME   show that kernel as a backend with all built-ins of its own gets it\n"
    "  --builtins OUT  write FILE's external functions to OUT as bytes, with '.' for '__' in names";

Translation translate_file(const char* path, std::span<const char* const> flags,
                           EntryPoints entry_points) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(GANTRY_ERROR_IO, fmt::format("cannot read {}", path));
  const std::string text(std::istreambuf_iterator<char>(file), {});
  const gantry_build_options options{.struct_size = sizeof(gantry_build_options),
                                     .flag_count = static_cast<std::uint32_t>(flags.size()),
                                     .flags = flags.data()};
  Translation translation = translate({.struct_size = sizeof(gantry_source),
                                       .name = path,
                                       .text = {text.data(), text.size()},
                                       .options = &options,
                                       .features = ~std::uint64_t{0}},
                                      entry_points);
  for (const std::string& warning : translation.warnings) fmt::print(stderr, "{}\n", warning);
  ir::verify(translation.module);
  return translation;
}

void write_builtins(ir::Module module, const char* path) {
  for (ir::Function& function : module.functions) {
    const std::size_t separator = function.name.find("__");
    if (separator != std::string::npos) function.name.replace(separator, 2, ".");
    // Done once here, so that every later load and link has less to do.
    do {
      ir::simplify(function, module.constants);
    } while (ir::promote_variables(function));
  }
  std::ofstream file(path, std::ios::binary);
  if (!(file << ir::serialize(module)).flush()) {
    throw Error(GANTRY_ERROR_IO, fmt::format("cannot write {}", path));
  }
}

void run(std::span<const char* const> arguments) {
  const auto separator = std::ranges::find(arguments, std::string_view("--"));
  const std::span own(arguments.begin(), separator);
  const auto flags = arguments.subspan(std::min(own.size() + 1, arguments.size()));
  const std::string_view mode = own.size() > 1 ? own[1] : "";
  if (own.size() == 3 && mode == "--builtins") {
    write_builtins(translate_file(own[0], flags, EntryPoints::ExternalFunctions).module, own[2]);
  } else if (own.size() == 3 && mode == "--kernel") {
    const ir::Module program = translate_file(own[0], flags, EntryPoints::Kernels).module;
    const ir::Preparation all_native{.is_native = [](std::string_view) { return true; }};
    fmt::print("{}", ir::to_text(ir::prepare_kernel(program, own[2], all_native)));
  } else if (own.size() == 1 || (own.size() == 2 && mode == "--locations")) {
    fmt::print("{}", ir::to_text(translate_file(own[0], flags, EntryPoints::Kernels).module,
                                 mode.empty() ? ir::Locations::Hide : ir::Locations::Show));
  } else {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, kUsage);
  }
}

}  // namespace
}  // namespace gantry::frontend

int main(int argc, char** argv) {
  try {
    gantry::frontend::run({argv + 1, argv + argc});
    return 0;
  } catch (...) {
    std::fprintf(stderr, "%s\n", gantry::current_failure().message);
    return 1;
  }
}
