// The range and the arguments of a launch; see gantry/c/launch.h.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "gantry/buffer.hpp"
#include "gantry/c/launch.h"

namespace gantry {

// Up to three sizes, x first: `{n}`, `{w, h}` or `{w, h, d}`.
class Sizes {
 public:
  Sizes() = default;
  template <std::integral... Size>
    requires(sizeof...(Size) >= 1 && sizeof...(Size) <= 3)
  Sizes(Size... sizes) : rank_(sizeof...(Size)), sizes_{static_cast<std::uint64_t>(sizes)...} {}
  // A launch refuses more than three.
  explicit Sizes(std::span<const std::uint64_t> sizes)
      : rank_(static_cast<std::uint32_t>(sizes.size())) {
    std::copy_n(sizes.begin(), std::min(sizes.size(), sizes_.size()), sizes_.begin());
  }

  std::uint32_t rank() const { return rank_; }
  std::uint64_t operator[](std::size_t axis) const { return sizes_[axis]; }  // 0 past the rank.

 private:
  std::uint32_t rank_ = 0;
  std::array<std::uint64_t, 3> sizes_{};
};

struct Range {
  Sizes global{};
  Sizes local{};  // Left out: Gantry chooses.
  Sizes offset{};
  bool round_up = false;  // Raise `global` to a multiple of the local size.
};

// An argument that asks for local memory.
struct Local {
  std::uint64_t bytes;
};

// An argument that is passed byte for byte.
struct Bytes {
  std::span<const std::byte> bytes;
};

// An argument for an image parameter: a buffer seen as pixels. See gantry_image.
class Image {
 public:
  enum Scale : bool { Plain, Normalized };

  Image(Buffer pixels, Sizes size, gantry_channel_order order, Scale scale = Plain)
      : pixels_(std::move(pixels)),
        image_{pixels_.handle(), {size[0], size[1], size[2]}, order, scale} {}

  const gantry_image& get() const { return image_; }

 private:
  Buffer pixels_;
  gantry_image image_;
};

using Sampler = gantry_sampler;

// A number whose type is known only at run time.
class Number {
 public:
  template <typename T>
    requires std::is_arithmetic_v<T>
  Number(T value) {
    argument_.dtype = dtype_of<T>();
    if constexpr (std::is_floating_point_v<T>) {
      argument_.kind = GANTRY_ARGUMENT_REAL;
      argument_.real = static_cast<double>(value);
    } else if constexpr (std::is_signed_v<T>) {
      argument_.kind = GANTRY_ARGUMENT_INTEGER;
      argument_.integer = std::int64_t{value};
    } else {
      argument_.kind = GANTRY_ARGUMENT_UNSIGNED;
      argument_.unsigned_integer = value;
    }
  }

  const gantry_argument& argument() const { return argument_; }
  // False if it does not fit.
  bool store(gantry_dtype dtype, void* destination) const {
    return gantry_number_store(&argument_, dtype, destination);
  }

 private:
  gantry_argument argument_{};
};

static_assert(sizeof(Number) == sizeof(gantry_argument),
              "an array of one is an array of the other");

namespace detail {

inline gantry_argument data_argument(gantry_argument_kind kind, gantry_dtype dtype,
                                     const void* data, std::uint64_t size) {
  gantry_argument argument{kind, dtype, size, {}};
  argument.data = data;
  return argument;
}

// The result may point into `value`.
template <typename T>
gantry_argument to_argument(const T& value) {
  if constexpr (std::is_same_v<T, Buffer>) {
    return {GANTRY_ARGUMENT_BUFFER, GANTRY_DTYPE_NONE, 0, {value.handle()}};
  } else if constexpr (std::is_null_pointer_v<T>) {
    return {GANTRY_ARGUMENT_BUFFER, GANTRY_DTYPE_NONE, 0, {nullptr}};
  } else if constexpr (std::is_same_v<T, Local>) {
    return {GANTRY_ARGUMENT_LOCAL, GANTRY_DTYPE_NONE, value.bytes, {}};
  } else if constexpr (std::is_same_v<T, Image>) {
    return data_argument(GANTRY_ARGUMENT_IMAGE, GANTRY_DTYPE_NONE, &value.get(), 0);
  } else if constexpr (std::is_same_v<T, Sampler>) {
    return data_argument(GANTRY_ARGUMENT_SAMPLER, GANTRY_DTYPE_NONE, &value, 0);
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return data_argument(GANTRY_ARGUMENT_BYTES, GANTRY_DTYPE_NONE, value.bytes.data(),
                         value.bytes.size());
  } else if constexpr (std::is_enum_v<T>) {
    return Number(static_cast<std::underlying_type_t<T>>(value)).argument();
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Number>) {
    return Number(value).argument();
  } else if constexpr (dtype_of<T>() != GANTRY_DTYPE_NONE) {  // Half or complex.
    return data_argument(GANTRY_ARGUMENT_ARRAY, dtype_of<T>(), &value, 1);
  } else if constexpr (HostArray<const T>) {
    using Element = std::remove_cv_t<ElementOf<const T>>;
    if constexpr (std::is_same_v<Element, Number>) {
      return data_argument(GANTRY_ARGUMENT_LIST, GANTRY_DTYPE_NONE, std::data(value),
                           std::size(value));
    } else if constexpr (dtype_of<Element>() != GANTRY_DTYPE_NONE) {
      return data_argument(GANTRY_ARGUMENT_ARRAY, dtype_of<Element>(), std::data(value),
                           std::size(value));
    } else {
      return to_argument(Bytes{std::as_bytes(std::span(value))});
    }
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                  "a kernel takes buffers, numbers, arrays of numbers, Local and plain structs");
    return data_argument(GANTRY_ARGUMENT_BYTES, GANTRY_DTYPE_NONE, &value, sizeof(T));
  }
}

inline gantry_range to_range(const Range& range) {
  gantry_range result{range.global.rank(), {}, {}, {}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    result.local[axis] =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(range.local[axis], UINT32_MAX));
    result.global[axis] = range.global[axis];
    result.offset[axis] = range.offset[axis];
  }
  return result;
}

}  // namespace detail

// Arguments gathered at run time. It owns them, so it can serve many launches.
class Arguments {
 public:
  // Takes what a launch takes: a Buffer, nullptr, a number, an array or vector of numbers or of
  // Number, Local, Image, Sampler, Bytes or a plain struct.
  template <typename T>
  Arguments& add(const T& value) {
    if constexpr (std::is_same_v<T, Bytes>) {
      return add_copy(std::vector(value.bytes.begin(), value.bytes.end()));
    } else if constexpr (HostArray<const T>) {
      return add_copy(std::vector(std::begin(value), std::end(value)));
    } else {
      return add_copy(value);
    }
  }

  std::size_t size() const { return arguments_.size(); }
  const gantry_argument* data() const { return arguments_.data(); }

 private:
  template <typename T>
  Arguments& add_copy(T value) {
    const auto copy = std::make_shared<const T>(std::move(value));
    owners_.push_back(copy);
    arguments_.push_back(detail::to_argument(*copy));
    return *this;
  }

  std::vector<gantry_argument> arguments_;
  std::vector<std::shared_ptr<const void>> owners_;
};

// An operand of an operation: a buffer, and its shape unless it has one axis.
struct Array {
  Array(Buffer values, std::vector<std::uint64_t> sizes = {})
      : buffer(std::move(values)), shape(std::move(sizes)) {}

  Buffer buffer;
  std::vector<std::uint64_t> shape;
};

// Names and values, as a user would write them.
using OperationOptions = std::vector<std::pair<std::string, std::string>>;

namespace detail {

// Room for a number of values, which is on the stack if they are few.
template <typename T>
class Room {
 public:
  explicit Room(std::size_t count) {
    if (count > few_.size()) many_.resize(count);
  }
  T* data() { return many_.empty() ? few_.data() : many_.data(); }

 private:
  std::array<T, 8> few_;
  std::vector<T> many_;
};

// Calls gantry_stream_run or gantry_graph_run.
template <typename Function, typename Handle>
gantry_error* run_operation(Function function, Handle* handle, const std::string& operation,
                            const std::vector<Array>& operands, const OperationOptions& options) {
  Room<gantry_array> arrays(operands.size());
  for (gantry_array* next = arrays.data(); const auto& [buffer, shape] : operands) {
    *next++ = {buffer.handle(), shape.empty() ? nullptr : shape.data(),
               static_cast<std::uint32_t>(shape.size())};
  }
  Room<gantry_operation_setting> settings(options.size());
  for (gantry_operation_setting* next = settings.data(); const auto& [name, text] : options) {
    *next++ = {name.c_str(), text.c_str()};
  }
  return function(handle, operation.c_str(), arrays.data(), operands.size(), settings.data(),
                  options.size());
}

}  // namespace detail
}  // namespace gantry
