#include "ahead_of_time/object.hpp"

#include <llvm/IR/Constants.h>

#include <array>
#include <bit>

#include "ahead_of_time/header.hpp"
#include "codegen/compile.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/sdk/ahead_of_time.hpp"

namespace gantry::cpu {
namespace {

// Defines the `gantry_aot_code` of launcher.h, which is all that the object exports of a kernel.
void define_descriptor(llvm::Module& module, const std::string& symbol, const CodeHeader& header) {
  using Words = std::array<std::uint64_t, sizeof header / sizeof(std::uint64_t)>;
  llvm::LLVMContext& context = module.getContext();
  const auto words = std::bit_cast<Words>(header);
  std::vector<llvm::Constant*> fields{llvm::ConstantDataArray::get(context, words)};
  for (const char* name : {kMainEntry, kRemainderEntry}) {
    llvm::Constant* const entry = module.getFunction(name);
    fields.push_back(entry != nullptr
                         ? entry
                         : llvm::ConstantPointerNull::get(llvm::PointerType::get(context, 0)));
  }
  llvm::Constant* const value = llvm::ConstantStruct::getAnon(context, fields);
  auto* const global =
      llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(symbol, value->getType()));
  global->setInitializer(value);
  global->setConstant(true);
}

// Every kernel's functions are made with the same names, so they give them up for the next.
void hide_functions(llvm::Module& module, const std::string& symbol) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.getName().contains(kCodeSymbolPrefix)) continue;
    function.setName(symbol + '.' + function.getName().str());
    if (!function.hasLocalLinkage()) function.setVisibility(llvm::Function::HiddenVisibility);
  }
}

}  // namespace

std::string emit_object(const gantry_emit_request& request, MachineCodeGenerator::Form form) {
  const Target target = parse_target(request.target);
  const ir::Module program = ir::deserialize(sdk::view_of(request.ir));
  const MachineCodeGenerator generator{target};
  llvm::LLVMContext context;
  llvm::Module module{"kernels", context};
  generator.describe_target_to(module);
  for (const gantry_kernel_info* kernel : sdk::kernels_of(request)) {
    const std::string symbol = code_symbol(*kernel);
    const CodeHeader header = generate_kernel(module, target, program, *kernel, sdk::kNoFacts);
    define_descriptor(module, symbol, header);
    hide_functions(module, symbol);
  }
  return generator.compile(module, form);
}

}  // namespace gantry::cpu
