// The plugin that registers OpenCL C as a kernel language.
#include "gantry/frontend/translate.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/sdk.hpp"

namespace gantry::frontend {
namespace {

struct OpenClC {
  static sdk::FrontendDescription describe() {
    return {.language = GANTRY_LANGUAGE_OPENCL_C, .file_extensions = {".cl"}, .is_cacheable = true};
  }

  static void translate(const gantry_source& source, sdk::ProgramOutput output) {
    const Translation translation = frontend::translate(source);
    ir::verify(translation.module);
    for (const std::string& warning : translation.warnings) output.warning(warning);
    for (const auto& [path, state, contents] : translation.dependencies) {
      output.dependency(path, state, contents);
    }
    output.program(ir::serialize(translation.module), ir::Manifest(translation.module).get());
  }

  static std::string print(std::string_view code) { return ir::to_text(ir::deserialize(code)); }
};

}  // namespace
}  // namespace gantry::frontend

GANTRY_PLUGIN("clang", GANTRY_PLUGIN_VERSION, registrar) {
  registrar.add_frontend<gantry::frontend::OpenClC>();
}
