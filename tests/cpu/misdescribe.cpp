// A pass that keeps a program's IR, and spoils the manifest of its only kernel in the way that the
// kernel's name says.
#include <string_view>
#include <vector>

#include "gantry/sdk.hpp"

namespace {

namespace sdk = gantry::sdk;

struct Misdescribe {
  static sdk::PassDescription describe() { return {.name = "misdescribe", .order = INT32_MAX}; }

  static void run(std::string_view ir, const gantry_manifest& manifest,
                  const gantry_build_options& /*options*/, sdk::ProgramOutput output) {
    gantry_kernel_info kernel = *manifest.kernels[0];
    std::vector parameters(kernel.parameters, kernel.parameters + kernel.parameter_count);
    gantry_parameter last = *parameters.back();
    parameters.back() = &last;
    const std::string_view name = kernel.name;
    if (name == "no_groups") kernel.uses_groups = false;
    if (name == "one_fewer") parameters.pop_back();
    if (name == "one_more") parameters.push_back(&last);
    if (name == "other_kind") last.kind = GANTRY_PARAMETER_CONSTANT;
    if (name == "other_size") last.size *= 2;
    kernel.parameters = parameters.data();
    kernel.parameter_count = static_cast<std::uint32_t>(parameters.size());
    const gantry_kernel_info* const only = &kernel;
    output.program(ir, {sizeof(gantry_manifest), 1, &only});
  }
};

}  // namespace

GANTRY_PLUGIN("misdescribe", "1.0", registrar) { registrar.add_pass<Misdescribe>(); }
