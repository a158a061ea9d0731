#include "gantry/support/matrix_product.hpp"

#include <fmt/core.h>

#include <utility>

#include "gantry/support/operands.hpp"

namespace gantry::support {
namespace {

// One side of a product: `free` is m or n, and `shared` is k.
struct Factor {
  Factor(const Operand& operand, bool is_shared_axis_last) {
    operand.require_rank_at_least(1);
    const Shape& shape = operand.shape;
    shared = shape.back();
    is_vector = shape.size() == 1;
    if (is_vector) return;
    free = shape[shape.size() - 2];
    if (!is_shared_axis_last) std::swap(free, shared);
    batch.assign(shape.begin(), shape.end() - 2);
  }

  bool is_single() const { return product(batch) == 1; }
  std::uint64_t stride() const { return is_single() ? 0 : free * shared; }

  Shape batch;
  std::uint64_t free = 1;
  std::uint64_t shared;
  bool is_vector;
};

// As NumPy broadcasts, if one side is a single matrix or the two are alike.
Shape common_batch(const Factor& left, const Factor& right, const Operand& b) {
  Shape ours = left.batch;
  Shape theirs = right.batch;
  ours.insert(ours.begin(), std::max(ours.size(), theirs.size()) - ours.size(), 1);
  theirs.insert(theirs.begin(), ours.size() - theirs.size(), 1);
  if (left.is_single()) return theirs;
  if (right.is_single() || ours == theirs) return ours;
  b.refuse(fmt::format("is a batch of {} matrices, but 'a' is one of {}", shape_text(right.batch),
                       shape_text(left.batch)));
}

}  // namespace

sdk::OperationDescription describe_matmul() {
  using sdk::Option;
  return {.name = "matmul",
          .help = "The matrix product of the last two axes; any others are a batch",
          .operands = {"out", "a", "b"},
          .options = {Option::boolean("transpose_a", false, "Swap the last two axes of a first"),
                      Option::boolean("transpose_b", false, "Swap the last two axes of b first"),
                      Option::boolean("allow_tf32", false,
                                      "Let tensor cores round float32 inputs to 11 bits")}};
}

MatrixProduct MatrixProduct::from(const sdk::OperationRequest& request) {
  const auto [out, a, b] = operands_of(request, {"out", "a", "b"});
  a.require_typed();
  if (a.dtype == GANTRY_DTYPE_BOOL) a.refuse("is bool, but must hold numbers");
  b.require_dtype_of(a);
  out.require_dtype_of(a);

  const bool transposes_a = request.options.boolean("transpose_a");
  const bool transposes_b = request.options.boolean("transpose_b");
  const Factor left(a, !transposes_a);
  const Factor right(b, transposes_b);
  if (left.shared != right.shared) {
    b.refuse(fmt::format("of shape {} has {} rows{}, but 'a' of shape {} has {} columns{}",
                         shape_text(b.shape), right.shared, transposes_b ? " once transposed" : "",
                         shape_text(a.shape), left.shared, transposes_a ? " once transposed" : ""));
  }
  const Shape batch = common_batch(left, right, b);
  Shape shape = batch;
  if (!left.is_vector) shape.push_back(left.free);
  if (!right.is_vector) shape.push_back(right.free);
  out.require_shape(shape);

  // A single row or column is the same either way.
  MatrixProduct result{.dtype = a.dtype,
                       .batch = product(batch),
                       .m = left.free,
                       .n = right.free,
                       .k = left.shared,
                       .a_is_transposed = transposes_a && left.free != 1,
                       .b_is_transposed = transposes_b || right.free == 1,
                       .a_stride = left.stride(),
                       .b_stride = right.stride(),
                       .allows_tf32 = request.options.boolean("allow_tf32")};
  if (right.is_single() && !result.a_is_transposed) {
    // The batch is one tall matrix.
    result.m *= std::exchange(result.batch, 1);
    result.a_stride = 0;
  }
  return result;
}

}  // namespace gantry::support
