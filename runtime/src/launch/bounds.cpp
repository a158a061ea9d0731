#include "launch/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "launch/number.hpp"
#include "launch/refusal.hpp"

namespace gantry::core {
namespace {

__extension__ using Wide = __int128;

// A kernel may narrow a larger id to an int.
constexpr std::int64_t kIdLimit = std::int64_t{1} << 31;

// The bytes that an access reaches, as offsets from its buffer's start.
struct Reach {
  Wide first;
  Wide end;
};

Wide integer_argument(const gantry_kernel_info& kernel, const Binding& binding,
                      std::int32_t index) {
  const gantry_argument number =
      load_number(kernel.parameters[index]->dtype, binding.arguments()[index].value);
  return number.kind == GANTRY_ARGUMENT_INTEGER ? Wide{number.integer}
                                                : Wide{number.unsigned_integer};
}

// Anything this far out overruns any buffer, and a product of two such numbers still fits.
std::int64_t saturated(Wide value) {
  constexpr Wide kFar = Wide{1} << 62;
  return static_cast<std::int64_t>(std::clamp(value, -kFar, kFar));
}

// None if no work-item makes the access, or an argument is one with which it may wrap.
std::optional<Reach> reach_of(const gantry_kernel_info& kernel, const gantry_access_bound& bound,
                              const Binding& binding, const gantry_range& range) {
  std::array<Wide, 4> strides{};  // The constant, then one for each axis.
  for (const auto& [coefficient, axis, parameter] : std::span(bound.terms, bound.term_count)) {
    const Wide factor = parameter < 0 ? 1 : integer_argument(kernel, binding, parameter);
    if (factor < 0 || factor > INT32_MAX) return std::nullopt;
    strides[axis + 1] += saturated(coefficient * factor);
  }
  Reach reach{strides[0], strides[0] + bound.size};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int32_t limit = bound.id_limits[axis];
    if (limit < 0 && strides[axis + 1] == 0) continue;
    const std::int64_t first_id = saturated(range.offset[axis]);
    std::int64_t end_id =
        std::min(saturated(Wide{range.offset[axis]} + range.global[axis]), kIdLimit);
    if (limit >= 0) {
      end_id = std::min(end_id, saturated(integer_argument(kernel, binding, limit)));
    }
    if (end_id <= first_id) return std::nullopt;
    const Wide stride = saturated(strides[axis + 1]);
    reach.first += stride * (stride < 0 ? end_id - 1 : first_id);
    reach.end += stride * (stride < 0 ? first_id : end_id - 1);
  }
  return reach;
}

[[noreturn, gnu::cold]] void refuse_overrun(const gantry_kernel_info& kernel, std::uint32_t index,
                                            const gantry_access_bound& bound, const Reach& reach,
                                            std::uint64_t bytes) {
  const std::uint64_t element = std::max(kernel.parameters[index]->size, 1U);
  const Wide outside =
      reach.first < 0 ? (reach.first - (element - 1)) / element : (reach.end - 1) / element;
  const std::string size =
      bytes == 0 ? "is null or empty" : fmt::format("has {} ({} bytes)", bytes / element, bytes);
  throw Error(
      GANTRY_ERROR_INVALID_ARGUMENT,
      about_kernel(kernel, bound.location,
                   fmt::format("this launch would overrun {}: it reaches element {}, but the "
                               "buffer {}",
                               name_argument(kernel, index), outside, size)));
}

}  // namespace

void check_bounds(const gantry_kernel_info& kernel, const Binding& binding,
                  const gantry_range& range) {
  for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
    const gantry_parameter& parameter = *kernel.parameters[i];
    const std::uint64_t bytes = binding.arguments()[i].region.size;
    for (const gantry_access_bound* bound : std::span(parameter.bounds, parameter.bound_count)) {
      const std::optional<Reach> reach = reach_of(kernel, *bound, binding, range);
      if (reach && (reach->first < 0 || reach->end > bytes))
        refuse_overrun(kernel, i, *bound, *reach, bytes);
    }
  }
}

}  // namespace gantry::core
