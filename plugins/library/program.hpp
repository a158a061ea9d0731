// Writes the launches of a plan:
//
//   Program program(request, answer, embedded::scale_cl());
//   program.define_type("T", in.dtype).define_index(in.count());
//   program.launch("scale", {.global = {in.count()}}, {out, in, Index{n}, Real{2, in.dtype}});
//
// Each set of defines is compiled once for a device, so sizes are best passed as arguments.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "gantry/launch.hpp"
#include "gantry/sdk/operation.hpp"
#include "gantry/sdk/rounding.hpp"
#include "gantry/support/operands.hpp"

namespace gantry::library {

using support::Operand;
using support::operands_of;
using support::Shape;

// Whether work-items are lanes of a processor's vectors, so that caches matter and groups do not.
inline bool is_processor(const gantry_device_info& device) {
  return device.kind == GANTRY_DEVICE_CPU;
}
// Whether it is a processor whose compiler puts work-items in registers of a known size.
inline bool has_lanes(const gantry_device_info& device) { return device.vector_bytes != 0; }
inline bool has_fp64(const gantry_device_info& device) {
  return (device.features & GANTRY_FEATURE_FP64) != 0;
}

// As OpenCL C spells it: "uint", "float2" for complex64, "uchar" for bool and for untyped bytes.
// "half" is only for vload_half and vstore_half.
std::string_view type_name(gantry_dtype dtype);
// The unsigned type of 1, 2, 4, 8 or 16 bytes, for moving elements about on any device.
std::string_view bits_type_name(std::size_t size);

// An operand or a temporary, whichever a step needs.
struct Memory {
  Memory(const Operand& operand) : buffer(operand.buffer) {}
  explicit Memory(std::int32_t index) : buffer(index) {}
  bool operator==(const Memory&) const = default;

  std::int32_t buffer;
};

// An argument for a parameter of the type `Index`; see Program::define_index.
struct Index {
  std::uint64_t value;
};

// An argument that is a double if `dtype` is float64 or complex128, and otherwise a float.
struct Real {
  double value;
  gantry_dtype dtype;
};

// A number must have exactly its parameter's type.
struct Argument {
  Argument(const Operand& operand) : value(Memory(operand)) {}
  Argument(Memory memory) : value(memory) {}
  Argument(Local local) : value(local) {}
  Argument(Index index) : value(index) {}
  Argument(Real real);
  template <typename T>
    requires std::is_arithmetic_v<T>
  Argument(T number) : Argument(bytes(number)) {}

  // For a vector or a struct.
  template <typename T>
  static Argument bytes(const T& plain) {
    return Argument(std::string(reinterpret_cast<const char*>(&plain), sizeof plain));
  }

  template <typename T>
  static Argument array(const std::vector<T>& plain) {
    return Argument(std::string(sdk::view_of(sdk::bytes_of(plain))));
  }

  std::variant<Memory, Local, Index, std::string> value;

 private:
  explicit Argument(std::string bytes) : value(std::move(bytes)) {}
};

// OpenCL C source with its defines. A launch takes them as they are at the time.
class Program {
 public:
  // prelude.cl comes before `source`.
  Program(const sdk::OperationRequest& request, sdk::Answer answer, std::string_view source);

  const gantry_device_info& device() const { return device_; }

  // A later value for a name replaces the earlier. A bool becomes 0 or 1.
  Program& define(std::string_view name, std::string_view text);
  template <std::integral T>
  Program& define(std::string_view name, T number) {
    return define(name, std::to_string(+number));
  }
  // Defines `name` as type_name(dtype). Throws GANTRY_ERROR_UNSUPPORTED if the device lacks it.
  Program& define_type(std::string_view name, gantry_dtype dtype);
  // Defines `name(pointer, i)` and `name(pointer, i, value)`, which take a float16 as a float.
  Program& define_load(std::string_view name, gantry_dtype dtype);
  Program& define_store(std::string_view name, gantry_dtype dtype);
  // Defines the type `Index`: int if that holds `largest` with 2^24 to spare, and otherwise long.
  Program& define_index(std::uint64_t largest);

  // Memory for this run of the plan. Its contents are undefined at first.
  Memory temporary(gantry_dtype dtype, std::uint64_t count) const;
  // An empty range adds nothing.
  void launch(const char* kernel, const Range& range, const std::vector<Argument>& arguments) const;

 private:
  const gantry_device_info& device_;
  sdk::Answer answer_;
  std::string source_;
  std::vector<std::string> defines_;
  bool has_long_index_ = false;
};

}  // namespace gantry::library
