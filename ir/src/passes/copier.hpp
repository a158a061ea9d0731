// Copies instructions into another function, giving each copy new values.
#pragma once

#include <span>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

class Copier {
 public:
  Copier(const Function& source, Function& target)
      : source_(source), target_(target), copies_(source.types.size()) {}

  // What stands for these values in the target, at present.
  Value copy_of(Value original) const { return copies_[index_of(original)]; }
  std::vector<Value> copies_of(std::span<const Value> originals) const {
    std::vector<Value> copies;
    copies.reserve(originals.size());
    for (const Value original : originals) copies.push_back(copy_of(original));
    return copies;
  }

  void bind(std::span<const Value> originals, std::span<const Value> copies) {
    for (std::size_t i = 0; i < originals.size(); ++i) copies_[index_of(originals[i])] = copies[i];
  }

  // `fill(original block, new block)` supplies the instructions of each nested block.
  template <typename Fill>
  Instruction copy(const Instruction& original, Fill&& fill) {
    Instruction made{.op = original.op,
                     .operands = copies_of(original.operands),
                     .index = original.index,
                     .immediate = original.immediate,
                     .no_signed_wrap = original.no_signed_wrap,
                     .is_volatile = original.is_volatile,
                     .name = original.name,
                     .cases = original.cases,
                     .location = original.location};
    for (const Block& block : original.blocks) made.blocks.push_back(copy(block, fill));
    made.results = define(original.results);
    return made;
  }

  template <typename Fill>
  Block copy(const Block& original, Fill&& fill) {
    Block made{.parameters = define(original.parameters)};
    fill(original, made);
    made.yields = copies_of(original.yields);
    return made;
  }

  // Binds these to new values.
  std::vector<Value> define(std::span<const Value> originals) {
    for (const Value original : originals) {
      copies_[index_of(original)] = target_.new_value(source_.type_of(original));
    }
    return copies_of(originals);
  }

 private:
  const Function& source_;
  Function& target_;
  std::vector<Value> copies_;
};

// The declarations of `function`, with no values and an empty body.
inline Function without_body(const Function& function) {
  return {.name = function.name,
          .is_kernel = function.is_kernel,
          .parameters = function.parameters,
          .required_local_size = function.required_local_size,
          .variables = function.variables,
          .location = function.location};
}

}  // namespace gantry::ir
