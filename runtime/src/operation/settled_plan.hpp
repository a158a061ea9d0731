// A plan's launches, checked and bound once, for buffers that lie as they usually do: each aligned
// for any type, and no output overlapping another operand. Since the plan fixes their sizes, all
// that then differs from one run to the next is where they are.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "operation/plan.hpp"

namespace gantry::core {

class SettledPlan {
 public:
  // `buffers` holds the operands, then the temporaries, and they lie as usual.
  SettledPlan(const Plan& plan, std::span<Buffer* const> buffers);

  static bool lie_as_usual(std::span<Buffer* const> operands, std::size_t output_count) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i]->address() % kBlockAlignment != 0) return false;
      for (std::size_t output = 0; output < std::min(i, output_count); ++output) {
        if (overlap(*operands[output], *operands[i]) != Overlap::No) return false;
      }
    }
    return true;
  }

  // Returns false, and does nothing, for a step that is no launch or that needs binding each time.
  bool launch(Stream& stream, std::size_t step, std::span<Buffer* const> buffers) const;

 private:
  struct BufferArgument {
    std::uint32_t parameter;
    std::uint32_t buffer;
  };
  struct Launch {
    std::shared_ptr<const gantry_command> command;
    Resource* module = nullptr;
    std::vector<BufferArgument> buffers;
  };

  std::vector<Launch> steps_;
};

}  // namespace gantry::core
