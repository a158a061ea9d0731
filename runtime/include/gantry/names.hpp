// How the C enumerations are spelled in configs, jobs, reports and messages.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/device_info.h"
#include "gantry/c/manifest.h"

namespace gantry {

template <typename Enum>
struct Named {
  Enum value;
  std::string_view name;
};

// NumPy's spelling. GANTRY_DTYPE_NONE has none.
inline constexpr auto kDtypeNames = std::to_array<Named<gantry_dtype>>({
    {GANTRY_DTYPE_INT8, "int8"},
    {GANTRY_DTYPE_UINT8, "uint8"},
    {GANTRY_DTYPE_INT16, "int16"},
    {GANTRY_DTYPE_UINT16, "uint16"},
    {GANTRY_DTYPE_INT32, "int32"},
    {GANTRY_DTYPE_UINT32, "uint32"},
    {GANTRY_DTYPE_INT64, "int64"},
    {GANTRY_DTYPE_UINT64, "uint64"},
    {GANTRY_DTYPE_FLOAT16, "float16"},
    {GANTRY_DTYPE_FLOAT32, "float32"},
    {GANTRY_DTYPE_FLOAT64, "float64"},
    {GANTRY_DTYPE_COMPLEX64, "complex64"},
    {GANTRY_DTYPE_COMPLEX128, "complex128"},
    {GANTRY_DTYPE_BOOL, "bool"},
});

inline constexpr auto kFeatureNames = std::to_array<Named<gantry_feature>>({
    {GANTRY_FEATURE_FP64, "fp64"},
    {GANTRY_FEATURE_FP16, "fp16"},
    {GANTRY_FEATURE_ATOMICS, "atomics"},
    {GANTRY_FEATURE_INT64_ATOMICS, "int64_atomics"},
    {GANTRY_FEATURE_HOST_MAPPING, "host_mapping"},
});

inline constexpr auto kDeviceKindNames = std::to_array<Named<gantry_device_kind>>({
    {GANTRY_DEVICE_CPU, "cpu"},
    {GANTRY_DEVICE_GPU, "gpu"},
    {GANTRY_DEVICE_ACCELERATOR, "accelerator"},
});

inline constexpr auto kMemoryKindNames = std::to_array<Named<gantry_memory_kind>>({
    {GANTRY_MEMORY_DEVICE, "device"},
    {GANTRY_MEMORY_PINNED, "pinned"},
    {GANTRY_MEMORY_HOST, "host"},
});

inline constexpr auto kPlatformNames = std::to_array<Named<gantry_platform>>({
    {GANTRY_PLATFORM_OTHER, "other"},
    {GANTRY_PLATFORM_AMD, "amd"},
    {GANTRY_PLATFORM_APPLE, "apple"},
    {GANTRY_PLATFORM_INTEL, "intel"},
    {GANTRY_PLATFORM_NVIDIA, "nvidia"},
    {GANTRY_PLATFORM_BEIGNET, "beignet"},
    {GANTRY_PLATFORM_POCL, "pocl"},
});

// A value is in the private address space.
inline constexpr auto kAddressSpaceNames = std::to_array<Named<gantry_parameter_kind>>({
    {GANTRY_PARAMETER_VALUE, "private"},
    {GANTRY_PARAMETER_GLOBAL, "global"},
    {GANTRY_PARAMETER_CONSTANT, "constant"},
    {GANTRY_PARAMETER_LOCAL, "local"},
});

inline constexpr auto kRoleNames = std::to_array<Named<gantry_parameter_role>>({
    {GANTRY_ROLE_SCALAR, "scalar"},
    {GANTRY_ROLE_INPUT_BUFFER, "input buffer"},
    {GANTRY_ROLE_OUTPUT_BUFFER, "output buffer"},
    {GANTRY_ROLE_LOCAL_MEMORY, "local memory"},
});

// "unknown" for a value that `table` lacks.
template <typename Enum, std::size_t N>
constexpr std::string_view name_in(const std::array<Named<Enum>, N>& table, Enum value) {
  for (const auto& entry : table) {
    if (entry.value == value) return entry.name;
  }
  return "unknown";
}

// As in `value_named(kDtypeNames, "float32")`.
template <typename Enum, std::size_t N>
constexpr std::optional<Enum> value_named(const std::array<Named<Enum>, N>& table,
                                          std::string_view name) {
  for (const auto& entry : table) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

template <typename Enum, std::size_t N>
std::vector<std::string> all_names(const std::array<Named<Enum>, N>& table) {
  std::vector<std::string> names;
  names.reserve(N);
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

constexpr std::string_view name_of(gantry_dtype dtype) {
  return dtype == GANTRY_DTYPE_NONE ? "untyped" : name_in(kDtypeNames, dtype);
}
constexpr std::string_view name_of(gantry_feature one) { return name_in(kFeatureNames, one); }
constexpr std::string_view name_of(gantry_device_kind kind) {
  return name_in(kDeviceKindNames, kind);
}
constexpr std::string_view name_of(gantry_memory_kind kind) {
  return name_in(kMemoryKindNames, kind);
}
constexpr std::string_view name_of(gantry_platform platform) {
  return name_in(kPlatformNames, platform);
}
constexpr std::string_view name_of(gantry_parameter_role role) { return name_in(kRoleNames, role); }

// The members of a set of gantry_feature.
inline std::vector<std::string> feature_names(std::uint64_t features) {
  std::vector<std::string> names;
  for (const auto& [feature, name] : kFeatureNames) {
    if ((features & feature) != 0) names.emplace_back(name);
  }
  return names;
}

// The type of a complex number's parts; any other type is its own.
constexpr gantry_dtype scalar_of(gantry_dtype dtype) {
  if (dtype == GANTRY_DTYPE_COMPLEX64) return GANTRY_DTYPE_FLOAT32;
  return dtype == GANTRY_DTYPE_COMPLEX128 ? GANTRY_DTYPE_FLOAT64 : dtype;
}

constexpr bool is_integer(gantry_dtype dtype) {
  return dtype >= GANTRY_DTYPE_INT8 && dtype <= GANTRY_DTYPE_UINT64;
}

// The bytes of one element; 1 for untyped bytes.
constexpr std::size_t size_of(gantry_dtype dtype) {
  switch (dtype) {
    case GANTRY_DTYPE_INT16:
    case GANTRY_DTYPE_UINT16:
    case GANTRY_DTYPE_FLOAT16: return 2;
    case GANTRY_DTYPE_INT32:
    case GANTRY_DTYPE_UINT32:
    case GANTRY_DTYPE_FLOAT32: return 4;
    case GANTRY_DTYPE_INT64:
    case GANTRY_DTYPE_UINT64:
    case GANTRY_DTYPE_FLOAT64:
    case GANTRY_DTYPE_COMPLEX64: return 8;
    case GANTRY_DTYPE_COMPLEX128: return 16;
    default: return 1;
  }
}

}  // namespace gantry
