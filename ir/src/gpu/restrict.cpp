// Compilers take `restrict` to mean that nobody else writes the buffer, other work-items included,
// and move accesses across barriers. So a written buffer qualifies only where none communicate.
// NVIDIA's also read through the read-only cache if a pointer *may* be to a `restrict` buffer that
// is not written, and then miss stores to the others. So none qualifies that shares a pointer, or
// that may come to share one.
#include <algorithm>

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/walk.hpp"
#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

// Whether a compiler could join a load of a written buffer with some other load, as it turns
// `c ? *p : *q` into `*(c ? p : q)`. For that, what comes of the load must be one of two
// alternatives: in a choice, in private memory, or among stores of values that come from elsewhere.
bool may_join_loads(const Function& kernel, const std::function<bool(Value)>& may_be_written) {
  std::vector<bool> is_reread(kernel.types.size());
  const auto any_reread = [&](std::span<const Value> values) {
    return std::ranges::any_of(values, [&](Value value) { return is_reread[index_of(value)]; });
  };
  for_each_instruction(kernel.body, [&](const Instruction& step) {
    const bool rereads = step.op == Op::Load && may_be_written(step.operands.front());
    if (!rereads && !(step.blocks.empty() && any_reread(step.operands))) return;
    for (const Value result : step.results) is_reread[index_of(result)] = true;
  });

  bool is_chosen = false, stores_reread = false, stores_other = false;
  for_each_instruction(kernel.body, [&](const Instruction& step) {
    const std::span operands = step.operands;
    for (const Block& block : step.blocks) is_chosen |= any_reread(block.yields);
    if (step.op == Op::Loop) is_chosen |= any_reread(operands);
    if (step.op != Op::Select && step.op != Op::BreakIf && step.op != Op::Store) return;
    const bool takes_reread = any_reread(operands.subspan(1));
    if (step.op != Op::Store || kernel.type_of(operands.front()) == Type::PrivatePointer) {
      is_chosen |= takes_reread;
    } else {
      (takes_reread ? stores_reread : stores_other) = true;
    }
  });
  return is_chosen || (stores_reread && stores_other);
}

}  // namespace

void mark_restrict(GpuKernel& kernel, const gantry_kernel_info& info) {
  bool communicates = false;
  for_each_instruction(kernel.function().body, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    communicates |= op == Op::Barrier || op == Op::Fence || op == Op::Atomic;
  });
  const Roots roots(kernel.function());
  const auto is_written = [&](std::uint32_t slot) {
    const std::uint32_t parameter = kernel.interface.slots[slot].index;
    return (info.parameters[parameter]->access & GANTRY_ACCESS_WRITE) != 0;
  };
  const bool joins_loads = may_join_loads(kernel.function(), [&](Value pointer) {
    const std::optional<Root> root = roots.of(pointer);
    return kernel.function().type_of(pointer) == Type::GlobalPointer &&
           (!root || is_written(root->index));
  });
  for (std::uint32_t i = 0; i < kernel.interface.slots.size(); ++i) {
    Slot& slot = kernel.interface.slots[i];
    if (slot.source != Slot::Source::Buffer || roots.escapes({Root::Kind::Parameter, i})) continue;
    slot.is_restrict = is_written(i) ? !communicates : !joins_loads;
  }
}

}  // namespace gantry::ir
