// How each value varies from one work-item to its neighbours in a work-group.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// How a value changes along one axis, among the work-items that compute it together: those that
// took the same branches and are in the same iteration of every enclosing loop.
struct Step {
  enum class Kind : std::uint8_t {
    Uniform,
    Strided,
    // Varying, but `stride`, which may be 0, holds along most of the axis: a clamp that seldom
    // acts, or the column and row of a flat index. Whoever relies on that checks it at run time.
    MostlyStrided,
    Varying,
  };

  Kind kind = Kind::Uniform;
  // An integer or pointer grows by this from each work-item to the next; 1 is consecutive.
  std::int64_t stride = 0;
  // The stride is only known to hold in the low 32 bits: the value was widened from 32 bits, where
  // it may have wrapped.
  bool modulo_32 = false;

  bool is_uniform() const { return kind == Kind::Uniform; }
  bool is_strided() const { return kind == Kind::Strided; }
  bool is_varying() const { return kind >= Kind::MostlyStrided; }
  bool has_stride() const { return kind != Kind::Varying; }

  bool operator==(const Step&) const = default;
};

// The analysis of a kernel that has no calls left. A load from a uniform address is uniform, unless
// it is volatile or private. The address of a private variable counts as uniform: each work-item
// has its own address space.
class Variation {
 public:
  // `small_ids`: ids and sizes are known to be below 2^31.
  explicit Variation(const Function& kernel, bool small_ids = false);

  Step along(unsigned axis, Value value) const { return steps_[axis][index_of(value)]; }

  // Whether the whole work-group agrees on the value.
  bool is_uniform(Value value) const {
    return along(0, value).is_uniform() && along(1, value).is_uniform() &&
           along(2, value).is_uniform();
  }

 private:
  std::array<std::vector<Step>, 3> steps_;
};

// The operand of a varying Select that is taken to be the usual choice: 1 or 2.
inline std::size_t usual_choice(Step if_true, Step if_false) {
  return if_true.has_stride() && if_true.stride != 0 && if_false.stride == 0 ? 1 : 2;
}

}  // namespace gantry::ir
