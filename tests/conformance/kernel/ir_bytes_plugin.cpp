// A front end whose source is already IR, so that tests can hand any module to a backend.
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/sdk.hpp"

namespace {

struct IrBytes {
  static gantry::sdk::FrontendDescription describe() { return {.language = "ir-bytes"}; }

  static void translate(const gantry_source& source, gantry::sdk::ProgramOutput output) {
    const std::string_view bytes = gantry::sdk::view_of(source.text);
    output.program(bytes, gantry::ir::Manifest{gantry::ir::deserialize(bytes)}.get());
  }
};

}  // namespace

GANTRY_PLUGIN("ir-bytes", "1", registrar) { registrar.add_frontend<IrBytes>(); }
