// A checked copy of a plugin's manifest, and messages about what it describes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/manifest.h"

namespace gantry::core {

inline constexpr std::uint32_t kMaxReportValues = 64;

// Its structs have this version's sizes, no name in it is null, and every index in it is in range.
// What is added to these structs must also be added to store/manifest_bytes.cpp.
class Manifest {
 public:
  // Throws if `written` is malformed. Nobody can see into a native kernel, so it uses groups.
  Manifest(const gantry_manifest& written, bool is_native);

  const gantry_manifest& full() const { return full_; }
  // The same kernels without their hidden parameters.
  const gantry_manifest& visible() const { return visible_; }

 private:
  template <typename T>
  T* keep(std::vector<T> values);
  template <typename T, typename Copy>
  const T* const* keep_each(const T* const* written, std::uint32_t count, Copy copy);
  const char* keep(const char* text);
  void keep(gantry_location& location);
  void complete(gantry_parameter& parameter);
  void complete(gantry_kernel_info& kernel);

  std::vector<std::shared_ptr<void>> storage_;
  gantry_manifest full_;
  gantry_manifest visible_;
};

inline std::span<const gantry_kernel_info* const> kernels_of(const gantry_manifest& manifest) {
  return {manifest.kernels, manifest.kernel_count};
}

inline std::span<const gantry_parameter* const> parameters_of(const gantry_kernel_info& kernel) {
  return {kernel.parameters, kernel.parameter_count};
}

// "blur.cl:12:3", or less if less is known.
std::string place_of(const gantry_location& location);
// "blur.cl:12:3: kernel 'blur': <message>".
std::string about_kernel(const gantry_kernel_info& kernel, const gantry_location& location,
                         std::string_view message);
// "global float* x".
std::string declaration_of(const gantry_parameter& parameter);

}  // namespace gantry::core
