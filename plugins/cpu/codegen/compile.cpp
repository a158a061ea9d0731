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

CodeHeader emit_kernel(llvm::Module& module, const Target& target, const Subject& subject,
                       unsigned width) {
  CodeHeader header = emit_part(module, target, subject, Frame::Part::Main, width);
  if (!subject.info.uses_groups && width > 1) {
    const CodeHeader remainder = emit_part(module, target, subject, Frame::Part::Remainder,
                                           std::min(width, register_width(target)));
    header.remainder_width = remainder.width;
    header.vector_bytes = std::max(header.vector_bytes, remainder.vector_bytes);
  }
  return header;
}

// Exchanges x and another axis, throughout.
void swap_axes(ir::Module& program, gantry_facts& facts, unsigned axis) {
  std::swap(facts.local_size[0], facts.local_size[axis]);
  for (ir::Function& function : program.functions) {
    std::swap(function.required_local_size[0], function.required_local_size[axis]);
    for_each_instruction(function.body, [&](ir::Instruction& query) {
      if (has_axis(query.op) && (query.index == 0 || query.index == axis)) query.index ^= axis;
    });
  }
}

}  // namespace

CodeHeader generate_kernel(llvm::Module& module, const Target& target, ir::Module program,
                           const gantry_kernel_info& kernel, gantry_facts facts) {
  const auto& local = facts.local_size;
  const bool group_is_one_vector =
      (facts.known & GANTRY_FACT_LOCAL_SIZE) != 0 && local[0] * local[1] * local[2] <= kMaxWidth;
  const auto prepare = [&](bool for_lanes, const gantry_kernel_info* description = nullptr) {
    return ir::prepare_kernel(program, kernel.name,
                              {.builtins = &ir::portable_builtins(),
                               .is_native = std::bind_front(is_native_builtin, target),
                               .description = description,
                               .facts = facts,
                               .unrolls_row_walks = for_lanes,
                               .unrolls_barrier_loops = for_lanes && group_is_one_vector});
  };
  ir::Module prepared = prepare(target.use_simd, &kernel);
  const unsigned axis = target.use_simd ? choose_lane_axis({prepared, facts, kernel}) : 0;
  if (axis != 0) {
    swap_axes(program, facts, axis);
    prepared = prepare(true);
  }
  const unsigned width = choose_width({prepared, facts, kernel}, target);
  if (width == 1 && target.use_simd) prepared = prepare(false);

  CodeHeader header = emit_kernel(module, target, {prepared, facts, kernel}, width);
  header.lane_axis = axis;
  return header;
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
