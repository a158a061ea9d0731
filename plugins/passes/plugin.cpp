// The plugin that rewrites IR for every backend.
#include "fusion/fuse.hpp"
#include "gantry/sdk.hpp"

namespace gantry {
namespace {

struct GraphFusion {
  static constexpr const char* kFormat = GANTRY_FORMAT_IR;

  static void fuse(const gantry_fusion_request& request, const gantry_fusion_sink& answer) {
    fusion::fuse(request, answer);
  }
};

}  // namespace
}  // namespace gantry

GANTRY_PLUGIN("passes", GANTRY_PLUGIN_VERSION, registrar) {
  registrar.add_fusion<gantry::GraphFusion>();
}
