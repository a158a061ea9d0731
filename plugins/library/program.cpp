#include "program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "gantry/c_strings.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::embedded {
std::string_view prelude_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace {

gantry_range rounded_range(const Range& range) {
  gantry_range result = gantry::detail::to_range(range);
  for (std::uint32_t axis = 0; range.round_up && axis < range.local.rank(); ++axis) {
    result.global[axis] = align_up(range.global[axis], range.local[axis]);
  }
  return result;
}

// The result points into `argument`.
gantry_plan_argument plan_argument(const Argument& argument, bool has_long_index) {
  if (const auto* memory = std::get_if<Memory>(&argument.value)) return {.buffer = memory->buffer};
  if (const auto* local = std::get_if<Local>(&argument.value)) return {-1, local->bytes, nullptr};
  if (const auto* index = std::get_if<Index>(&argument.value)) {
    static_assert(std::endian::native == std::endian::little);
    return {-1, has_long_index ? sizeof(std::int64_t) : sizeof(std::int32_t), &index->value};
  }
  const auto& bytes = std::get<std::string>(argument.value);
  return {-1, bytes.size(), bytes.data()};
}

}  // namespace

std::string_view type_name(gantry_dtype dtype) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"uchar", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
       "double", "float2", "double2", "uchar"});
  return kNames.at(dtype);
}

std::string_view bits_type_name(std::size_t size) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"uchar", "ushort", "uint", "ulong", "ulong2"});
  return kNames.at(std::countr_zero(size));
}

Argument::Argument(Real real)
    : Argument(scalar_of(real.dtype) == GANTRY_DTYPE_FLOAT64
                   ? bytes(real.value)
                   : bytes(static_cast<float>(real.value))) {}

Program::Program(const sdk::OperationRequest& request, sdk::Answer answer, std::string_view source)
    : device_(request.device),
      answer_(answer),
      source_(fmt::format("{}#line 1\n{}", embedded::prelude_cl(), source)) {}

Program& Program::define(std::string_view name, std::string_view text) {
  const std::string start = fmt::format("{}=", name);
  std::erase_if(defines_, [&](const std::string& entry) { return entry.starts_with(start); });
  defines_.push_back(start + std::string(text));
  return *this;
}

Program& Program::define_type(std::string_view name, gantry_dtype dtype) {
  if (scalar_of(dtype) == GANTRY_DTYPE_FLOAT64 && !has_fp64(device_)) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, fmt::format("{} needs fp64, which device '{}' lacks",
                                                      name_of(dtype), device_.name));
  }
  return define(name, type_name(dtype));
}

Program& Program::define_load(std::string_view name, gantry_dtype dtype) {
  return define(name, dtype == GANTRY_DTYPE_FLOAT16 ? "LOAD_HALF" : "LOAD_PLAIN");
}

Program& Program::define_store(std::string_view name, gantry_dtype dtype) {
  return define(name, dtype == GANTRY_DTYPE_FLOAT16 ? "STORE_HALF" : "STORE_PLAIN");
}

Program& Program::define_index(std::uint64_t largest) {
  constexpr std::uint64_t kLargestShort = (1ULL << 31) - (1ULL << 24);
  has_long_index_ = largest > kLargestShort;
  return define("Index", has_long_index_ ? "long" : "int");
}

Memory Program::temporary(gantry_dtype dtype, std::uint64_t count) const {
  return Memory(answer_.temporary(count * size_of(dtype)));
}

void Program::launch(const char* kernel, const Range& range,
                     const std::vector<Argument>& arguments) const {
  const gantry_range rounded = rounded_range(range);
  if (std::count(rounded.global, rounded.global + rounded.dimensions, 0) > 0) return;

  std::vector<gantry_plan_argument> converted;
  converted.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    converted.push_back(plan_argument(argument, has_long_index_));
  }
  const std::vector<const char*> defines = gantry::detail::c_strings(defines_);
  const gantry_build_options options{.struct_size = sizeof options,
                                     .define_count = static_cast<std::uint32_t>(defines.size()),
                                     .defines = defines.data()};
  answer_.launch({.language = GANTRY_LANGUAGE_OPENCL_C,
                  .source = sdk::bytes_of(source_),
                  .options = &options,
                  .kernel = kernel,
                  .range = rounded,
                  .argument_count = static_cast<std::uint32_t>(converted.size()),
                  .arguments = converted.data()});
}

}  // namespace gantry::library
