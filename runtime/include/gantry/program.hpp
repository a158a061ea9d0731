// Programs and kernels; see gantry/c/program.h.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/program.h"
#include "gantry/c_strings.hpp"
#include "gantry/handle.hpp"

namespace gantry {

class Device;

struct BuildOptions {
  std::vector<std::string> defines{};  // Each "NAME" or "NAME=VALUE".
  std::vector<std::string> include_dirs{};
  std::vector<std::string> flags{};  // Such as "-cl-fast-relaxed-math".
  std::string language{};            // Empty: by the name's extension, else OpenCL C.
};

inline gantry_parameter_role role_of(const gantry_parameter& parameter) {
  return gantry_parameter_get_role(&parameter);
}

namespace detail {

// A source in its C form, valid while the arguments are. With no text, `name` is a file to read.
class ProgramSource {
 public:
  ProgramSource(const std::string& name, std::optional<std::string_view> text,
                const BuildOptions& options)
      : defines_(c_strings(options.defines)),
        include_dirs_(c_strings(options.include_dirs)),
        flags_(c_strings(options.flags)),
        options_{sizeof options_,      static_cast<std::uint32_t>(defines_.size()),
                 defines_.data(),      static_cast<std::uint32_t>(include_dirs_.size()),
                 include_dirs_.data(), static_cast<std::uint32_t>(flags_.size()),
                 flags_.data()},
        source_{.struct_size = sizeof source_,
                .name = name.c_str(),
                .data = nullptr,
                .size = text ? text->size() : 0,
                .language = options.language.empty() ? nullptr : options.language.c_str(),
                .options = &options_} {
    if (text) source_.data = text->empty() ? "" : text->data();
  }
  ProgramSource(const ProgramSource&) = delete;
  ProgramSource& operator=(const ProgramSource&) = delete;

  const gantry_program_source* get() const { return &source_; }

 private:
  std::vector<const char*> defines_;
  std::vector<const char*> include_dirs_;
  std::vector<const char*> flags_;
  gantry_build_options options_;
  gantry_program_source source_;
};

}  // namespace detail

class Kernel
    : public detail::Handle<Kernel, gantry_kernel, gantry_kernel_retain, gantry_kernel_release> {
 public:
  using Handle::Handle;

  inline Device device() const;  // Defined in gantry/device.hpp.
  const gantry_kernel_info& info() const { return *gantry_kernel_get_info(handle()); }
  std::string name() const { return info().name; }
  std::span<const gantry_parameter* const> parameters() const {
    return {info().parameters, info().parameter_count};
  }
  std::uint32_t max_group_size() const {
    return detail::result_of<std::uint32_t>(gantry_kernel_max_group_size, handle());
  }
};

class Program : public detail::Handle<Program, gantry_program, gantry_program_retain,
                                      gantry_program_release> {
 public:
  using Handle::Handle;

  inline Device device() const;  // Defined in gantry/device.hpp.
  Kernel kernel(const std::string& name) const {
    return detail::make<Kernel>(gantry_program_kernel, handle(), name.c_str());
  }
  std::span<const gantry_kernel_info* const> kernels() const {
    const gantry_manifest* manifest = gantry_program_manifest(handle());
    return {manifest->kernels, manifest->kernel_count};
  }
  std::vector<std::string> kernel_names() const {
    std::vector<std::string> names;
    for (const gantry_kernel_info* info : kernels()) names.emplace_back(info->name);
    return names;
  }
  std::vector<std::string> warnings() const {
    std::vector<std::string> messages(gantry_program_warning_count(handle()));
    for (std::size_t i = 0; i < messages.size(); ++i) {
      messages[i] = gantry_program_warning(handle(), i);
    }
    return messages;
  }
};

}  // namespace gantry
