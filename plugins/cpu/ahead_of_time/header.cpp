#include "ahead_of_time/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "gantry/names.hpp"
#include "gantry/sdk/ahead_of_time.hpp"
#include "kernel_abi.hpp"

namespace gantry::embedded {
std::string_view c_launcher();
}  // namespace gantry::embedded

namespace gantry::cpu {
namespace {

static_assert(kCodeVersion == 1 && sizeof(CodeHeader) == 64 && sizeof(Geometry) == 112,
              "launcher.h repeats these: change it too, and raise kCodeVersion");

// "void" where C has no such type.
std::string c_type_of(const gantry_parameter& parameter) {
  const std::string_view name = name_of(parameter.dtype);
  if (name == "float32") return "float";
  if (name == "float64") return "double";
  return name.starts_with("int") || name.starts_with("uint") ? fmt::format("{}_t", name) : "void";
}

// A name such as `new` is fine in OpenCL C, but not in C++.
std::string c_name_of(const gantry_parameter& parameter, std::size_t index) {
  return *parameter.name != '\0' ? fmt::format("{}_", parameter.name) : fmt::format("p{}", index);
}

struct CParameter {
  std::string declaration;
  std::string packing;  // The statement that puts it among the argument words.
};

CParameter c_parameter(const gantry_parameter& parameter, const std::string& name,
                       std::size_t word) {
  const std::string type = c_type_of(parameter);
  const auto copy = [&](std::string_view address, std::size_t size) {
    return fmt::format("memcpy(words + {}, {}{}, {});", word, address, name, size);
  };
  if (parameter.kind == GANTRY_PARAMETER_LOCAL) {
    return {"uint32_t " + name,
            fmt::format("words[{}] = gantry_aot_reserve(&local_bytes, {});", word, name)};
  }
  if (parameter.kind != GANTRY_PARAMETER_VALUE) {
    const bool is_written = (parameter.access & GANTRY_ACCESS_WRITE) != 0;
    return {fmt::format("{}{}* {}", is_written ? "" : "const ", type, name), copy("&", 8)};
  }
  if (type == "void" || parameter.vector_width != 1) {
    return {fmt::format("const {}* {} /* {} bytes */", type, name, parameter.size),
            copy("", parameter.size)};
  }
  return {fmt::format("{} {}", type, name), copy("&", parameter.size)};
}

std::string launcher_of(const gantry_kernel_info& kernel) {
  std::string declarations;
  std::string packing;
  std::size_t words = 0;
  for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
    const gantry_parameter& parameter = *kernel.parameters[i];
    if (parameter.hidden != GANTRY_HIDDEN_NONE) {
      throw Error(GANTRY_ERROR_UNSUPPORTED,
                  fmt::format("{}:{}: kernel '{}' needs Gantry at run time, for images, printf or "
                              "checks; use a bundle",
                              kernel.location.file, kernel.location.line, kernel.name));
    }
    const CParameter made = c_parameter(parameter, c_name_of(parameter, i), words);
    declarations += ",\n    " + made.declaration;
    packing += fmt::format("  {}\n", made.packing);
    words += argument_words(parameter.kind, parameter.size);
  }
  return fmt::format(R"(
#ifndef GANTRY_AOT_HAS_{name}
#define GANTRY_AOT_HAS_{name}
GANTRY_AOT_EXTERN const gantry_aot_code {symbol};

static inline gantry_aot_status {name}_launch(
    gantry_aot_range range{declarations}) {{
  const uint32_t required[3] = {{{required}}};
  uint64_t words[{words}] = {{0}};
  uint64_t local_bytes = {symbol}.local_bytes;
{packing}  return gantry_aot_run(&{symbol}, range, required, {uses_groups:d}, words, local_bytes);
}}
#endif
)",
                     fmt::arg("name", kernel.name), fmt::arg("symbol", code_symbol(kernel)),
                     fmt::arg("declarations", declarations), fmt::arg("packing", packing),
                     fmt::arg("required", fmt::join(kernel.required_local_size, ", ")),
                     fmt::arg("words", std::max<std::size_t>(words, 1)),
                     fmt::arg("uses_groups", kernel.uses_groups));
}

}  // namespace

std::string emit_header(const gantry_emit_request& request) {
  std::string header(embedded::c_launcher());
  for (const gantry_kernel_info* kernel : sdk::kernels_of(request)) header += launcher_of(*kernel);
  return header;
}

}  // namespace gantry::cpu
