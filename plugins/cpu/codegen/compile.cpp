#include "codegen/compile.hpp"

#include <functional>

#include "codegen/machine_code.hpp"
#include "codegen/maths.hpp"
#include "codegen/regions.hpp"
#include "codegen/width.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::cpu {
namespace {

// Not the flags that rule out NaN and infinity, which inactive lanes may hold, nor reassociation,
// which undoes the argument reduction of built-ins.
llvm::FastMathFlags relaxed_math_flags() {
  llvm::FastMathFlags flags;
  flags.setAllowContract();
  flags.setAllowReciprocal();
  flags.setApproxFunc();
  flags.setNoSignedZeros();
  return flags;
}

CodeHeader emit_part(llvm::Module& module, const Target& target, const Subject& subject,
                     Frame::Part part, unsigned width) {
  Simd simd{module, target, width};
  if (subject.module.relaxed_math) simd.setFastMathFlags(relaxed_math_flags());
  Frame frame{simd, subject, part};
  emit_regions(simd, subject, frame);
  return frame.header();
}

CodeHeader emit_kernel(llvm::Module& module, const Target& target, const Subject& subject) {
  const unsigned width = choose_width(subject, target);
  CodeHeader header = emit_part(module, target, subject, Frame::Part::Main, width);
  if (!subject.info.uses_groups && width > 1) {
    const CodeHeader remainder = emit_part(module, target, subject, Frame::Part::Remainder,
                                           std::min(width, register_width(target)));
    header.remainder_width = remainder.width;
    header.vector_bytes = std::max(header.vector_bytes, remainder.vector_bytes);
  }
  return header;
}

}  // namespace

CodeHeader generate_kernel(llvm::Module& module, const Target& target, const ir::Module& program,
                           const gantry_kernel_info& kernel, const gantry_facts& facts) {
  const ir::Module prepared =
      ir::prepare_kernel(program, kernel.name,
                         {.builtins = &ir::portable_builtins(),
                          .is_native = std::bind_front(is_native_builtin, target),
                          .facts = facts,
                          .unrolls_row_walks = target.use_simd});
  return emit_kernel(module, target, Subject{prepared, facts, kernel});
}

std::string compile_kernel(const gantry_compile_request& request) {
  const Target target = parse_target(request.target);
  const MachineCodeGenerator generator{target};
  llvm::LLVMContext context;
  llvm::Module module{"kernel", context};
  generator.describe_target_to(module);
  const CodeHeader header = generate_kernel(
      module, target, ir::deserialize(sdk::view_of(request.ir)), *request.kernel, *request.facts);
  const std::string object = generator.compile(module);
  return std::string{reinterpret_cast<const char*>(&header), sizeof header} + object;
}

}  // namespace gantry::cpu
