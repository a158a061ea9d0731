// What a bundle holds; see gantry/c/bundle.h.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/bundle.h"
#include "gantry/device.hpp"

namespace gantry {

class Bundle {
 public:
  static Bundle from_file(const std::string& path) { return Bundle({path, std::nullopt, {}}); }
  // `name` is for messages.
  static Bundle from_bytes(std::string_view bytes, const std::string& name = "<bundle>") {
    return Bundle({name, bytes, {}});
  }

  const gantry_bundle* handle() const { return bundle_.get(); }

  std::vector<std::string> targets() const { return detail::read_names(info().targets); }
  std::span<const gantry_bundle_image* const> images() const {
    return {info().images, info().image_count};
  }
  std::span<const gantry_kernel_info* const> kernels() const {
    return {info().manifest->kernels, info().manifest->kernel_count};
  }

  bool built_with(const std::string& feature) const {
    return gantry_bundle_built_with(bundle_.get(), feature.c_str());
  }
  // A capability is 10 * major + minor. PTX is intermediate code.
  bool has_binary(std::uint32_t capability, gantry_comparison how = GANTRY_EXACTLY) const {
    return gantry_bundle_has_code(bundle_.get(), GANTRY_CODE_BINARY, how, capability);
  }
  bool has_intermediate(std::uint32_t capability, gantry_comparison how = GANTRY_EXACTLY) const {
    return gantry_bundle_has_code(bundle_.get(), GANTRY_CODE_INTERMEDIATE, how, capability);
  }
  bool has_code(std::uint32_t capability, gantry_comparison how = GANTRY_EXACTLY) const {
    return has_binary(capability, how) || has_intermediate(capability, how);
  }

  gantry_bundle_fit fit_on(const Device& device) const {
    return detail::result_of<gantry_bundle_fit>(gantry_bundle_fit_on, bundle_.get(),
                                                device.handle());
  }
  bool runs_on(const Device& device) const { return fit_on(device) != GANTRY_BUNDLE_DOES_NOT_RUN; }

 private:
  explicit Bundle(const detail::ProgramSource& source)
      : bundle_(detail::result_of<gantry_bundle*>(gantry_bundle_open, source.get()),
                gantry_bundle_destroy) {}

  const gantry_bundle_info& info() const { return *gantry_bundle_get_info(bundle_.get()); }

  std::shared_ptr<gantry_bundle> bundle_;
};

}  // namespace gantry
