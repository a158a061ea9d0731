#include "gantry/support/native_manifest.hpp"

#include <cstdint>
#include <utility>

namespace gantry::support {

gantry_kernel_info& NativeManifest::add_kernel(std::string name) {
  Kernel& kernel = kernels_.emplace_back();
  kernel.name = std::move(name);
  kernel.info = {.struct_size = sizeof(gantry_kernel_info),
                 .name = kernel.name.c_str(),
                 .location = {.file = file_.c_str()},
                 .uses_groups = true};
  pointers_.push_back(&kernel.info);
  return kernel.info;
}

gantry_parameter& NativeManifest::add_parameter(gantry_parameter_kind kind, std::string name,
                                                std::string type_name) {
  Kernel& kernel = kernels_.back();
  Parameter& parameter = kernel.parameters.emplace_back();
  parameter.name = std::move(name);
  parameter.type_name = std::move(type_name);
  parameter.info = {.struct_size = sizeof(gantry_parameter),
                    .kind = kind,
                    .name = parameter.name.c_str(),
                    .type_name = parameter.type_name.c_str(),
                    .vector_width = 1,
                    .alignment = 1,
                    .access = GANTRY_ACCESS_READ | GANTRY_ACCESS_WRITE};
  kernel.pointers.push_back(&parameter.info);
  return parameter.info;
}

const gantry_manifest& NativeManifest::finish() {
  for (Kernel& kernel : kernels_) {
    kernel.info.parameter_count = static_cast<std::uint32_t>(kernel.pointers.size());
    kernel.info.parameters = kernel.pointers.data();
    for (Parameter& parameter : kernel.parameters) {
      gantry_parameter& info = parameter.info;
      if (info.kind != GANTRY_PARAMETER_VALUE || info.dtype == GANTRY_DTYPE_NONE) continue;
      parameter.field = {.offset = 0, .count = info.vector_width, .dtype = info.dtype};
      info.field_count = 1;
      info.fields = &parameter.field;
    }
  }
  manifest_ = {.struct_size = sizeof(gantry_manifest),
               .kernel_count = static_cast<std::uint32_t>(pointers_.size()),
               .kernels = pointers_.data()};
  return manifest_;
}

}  // namespace gantry::support
