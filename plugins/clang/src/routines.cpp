#include "routines.hpp"

#include <algorithm>

#include "gantry/frontend/translate.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::embedded {
std::string_view image_routines();
std::string_view work_group_routines();
}  // namespace gantry::embedded

namespace gantry::frontend {
namespace {

ir::Module translate_library(Library library) {
  const std::string_view text =
      library == Library::Images ? embedded::image_routines() : embedded::work_group_routines();
  return translate({.struct_size = sizeof(gantry_source),
                    .name = "<built-in>",
                    .text = sdk::bytes_of(text),
                    .features = ~std::uint64_t{0}},
                   EntryPoints::ExternalFunctions)
      .module;
}

}  // namespace

std::uint32_t Routines::import(Library library, std::string_view name, ir::Module& program) {
  if (!libraries_.contains(library)) libraries_[library] = translate_library(library);
  const ir::Module& module = libraries_[library];
  const auto found = std::ranges::find(module.functions, name, &ir::Function::name);
  return import(module, module.functions.at(found - module.functions.begin()), program);
}

// The copy has no locations, so that once inlined it takes that of the call.
std::uint32_t Routines::import(const ir::Module& library, const ir::Function& function,
                               ir::Module& program) {
  if (const auto found = imported_.find(&function); found != imported_.end()) return found->second;
  ir::Function copy = function;
  copy.location = {};
  for (ir::Variable& variable : copy.variables) variable.location = {};
  ir::for_each_instruction(copy.body, [&](ir::Instruction& instruction) {
    instruction.location = {};
    if (instruction.op != ir::Op::Call) return;
    instruction.index = import(library, library.functions[instruction.index], program);
  });
  program.functions.push_back(std::move(copy));
  return imported_[&function] = program.functions.size() - 1;
}

}  // namespace gantry::frontend
