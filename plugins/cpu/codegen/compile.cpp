#include "codegen/compile.hpp"

#include <bit>
#include <functional>

#include "codegen/machine_code.hpp"
#include "codegen/maths.hpp"
#include "codegen/regions.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::cpu {
namespace {

unsigned choose_width(const Subject& subject, const Target& target) {
  if (!target.use_simd) return 1;
  unsigned width = target.vector_bytes() / sizeof(float);
  if (!subject.uses_groups || !subject.knows(GANTRY_FACT_LOCAL_SIZE)) return width;
  return std::min(width, std::bit_ceil(subject.facts.local_size[0]));
}

// Not the flags that rule out NaN and infinity: inactive lanes may hold either.
llvm::FastMathFlags relaxed_math_flags() {
  llvm::FastMathFlags flags = llvm::FastMathFlags::getFast();
  flags.setNoNaNs(false);
  flags.setNoInfs(false);
  return flags;
}

}  // namespace

std::string compile_kernel(const gantry_compile_request& request) {
  const Target target = parse_target(request.target);
  const ir::Module prepared =
      ir::prepare_kernel(ir::deserialize(sdk::view_of(request.ir)), request.kernel->name,
                         {.builtins = &ir::portable_builtins(),
                          .is_native = std::bind_front(is_native_builtin, target),
                          .facts = *request.facts});
  const Subject subject{prepared, *request.facts, request.kernel->uses_groups};

  const MachineCodeGenerator generator{target};
  llvm::LLVMContext context;
  llvm::Module module{"kernel", context};
  generator.describe_target_to(module);
  Simd simd{module, target, choose_width(subject, target)};
  if (prepared.relaxed_math) simd.setFastMathFlags(relaxed_math_flags());
  Frame frame{simd, subject};
  emit_regions(simd, subject, frame);

  const CodeHeader header = frame.header();
  const std::string object = generator.compile(module);
  return std::string{reinterpret_cast<const char*>(&header), sizeof header} + object;
}

}  // namespace gantry::cpu
