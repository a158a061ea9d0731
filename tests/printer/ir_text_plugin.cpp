// A front end for the IR's text form, so that tests can run any IR through the public API.
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/sdk.hpp"

namespace {

struct IrText {
  gantry::sdk::FrontendDescription describe() const { return {.language = "ir-text"}; }

  void translate(const gantry_source& source, gantry::sdk::ProgramOutput output) const {
    using namespace gantry::ir;
    const Module module = parse_text(gantry::sdk::view_of(source.text));
    verify(module);
    output.program(serialize(module), Manifest(module).get());
  }
};

}  // namespace

GANTRY_PLUGIN("ir-text", "1", registrar) { registrar.add_frontend<IrText>(); }
