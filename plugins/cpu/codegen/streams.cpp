#include "codegen/streams.hpp"

#include <map>
#include <optional>
#include <set>

namespace gantry::cpu {
namespace {

class StreamFinder {
 public:
  explicit StreamFinder(const Subject& subject) : subject_(subject) {}

  std::unordered_set<ir::Value> find() && {
    visit(subject_.kernel.body);
    for (const auto& [buffer, pointer] : last_of_buffer_) found_.insert(pointer);
    return std::move(found_);
  }

 private:
  std::optional<std::uint32_t> buffer_loaded_by(const ir::Instruction& instruction) const {
    if (instruction.op != ir::Op::Load) return std::nullopt;
    const auto root = subject_.roots.of(instruction.operands[0]);
    if (!root || root->kind != ir::Root::Kind::Parameter) return std::nullopt;
    return root->index;
  }

  bool rises_with_lanes(const ir::Instruction& load) const {
    const ir::Step step = subject_.variation.along(0, load.operands[0]);
    return step.has_stride() && step.stride > 0;
  }

  // As a walk down a column does, whose next place is far away.
  bool multiplies_unknowns(const ir::Instruction& instruction) const {
    return instruction.op == ir::Op::Mul &&
           std::ranges::none_of(instruction.operands, [&](ir::Value factor) {
             const ir::Instruction* const definition = subject_.definitions[factor];
             return definition != nullptr && definition->op == ir::Op::Constant;
           });
  }

  // Outside loops, a buffer's last load counts. In a stencil that is the row which no earlier
  // work-item has read.
  void visit(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.op == ir::Op::Loop) {
        visit_loop(instruction.blocks.front());
        continue;
      }
      for (const ir::Block& arm : instruction.blocks) visit(arm);
      const auto buffer = buffer_loaded_by(instruction);
      if (buffer && rises_with_lanes(instruction))
        last_of_buffer_[*buffer] = instruction.operands[0];
    }
  }

  // A group's loop over a single buffer, as in a reduction, reads each place once. Others, such as
  // a filter's or a product's, come back to what is already in the cache.
  void visit_loop(const ir::Block& body) {
    std::set<std::uint32_t> buffers;
    std::vector<ir::Value> pointers;
    bool jumps = false;
    for_each_instruction(body, [&](const ir::Instruction& instruction) {
      const auto buffer = buffer_loaded_by(instruction);
      jumps = jumps || multiplies_unknowns(instruction);
      if (buffer) buffers.insert(*buffer);
      if (buffer && rises_with_lanes(instruction)) pointers.push_back(instruction.operands[0]);
    });
    if (subject_.info.uses_groups && buffers.size() == 1 && !jumps)
      found_.insert(pointers.begin(), pointers.end());
  }

  const Subject& subject_;
  std::map<std::uint32_t, ir::Value> last_of_buffer_;
  std::unordered_set<ir::Value> found_;
};

}  // namespace

std::unordered_set<ir::Value> find_streams(const Subject& subject) {
  return StreamFinder{subject}.find();
}

}  // namespace gantry::cpu
