// The plugin that rewrites IR for every backend.
#include "checks/bounds.hpp"
#include "fusion/fuse.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/plugin/checks.h"
#include "gantry/sdk.hpp"

namespace gantry {
namespace {

struct BoundsChecks {
  static sdk::PassDescription describe() { return {.name = GANTRY_PASS_CHECKS}; }

  static void run(std::string_view code, const gantry_manifest& /*manifest*/,
                  const gantry_build_options& /*options*/, sdk::ProgramOutput output) {
    const auto checked = checks::with_bounds_checks(ir::deserialize(code));
    if (!checked) return;
    ir::verify(*checked);
    output.program(ir::serialize(*checked), ir::Manifest(*checked).get());
  }
};

struct GraphFusion {
  static constexpr const char* kFormat = GANTRY_FORMAT_IR;

  static void fuse(const gantry_fusion_request& request, const gantry_fusion_sink& answer) {
    fusion::fuse(request, answer);
  }
};

}  // namespace
}  // namespace gantry

GANTRY_PLUGIN("passes", GANTRY_PLUGIN_VERSION, registrar) {
  registrar.add_pass<gantry::BoundsChecks>();
  registrar.add_fusion<gantry::GraphFusion>();
}
