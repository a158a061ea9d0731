#include "kernel/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/image_names.hpp"
#include "gantry/names.hpp"
#include "gantry/support/print_format.hpp"
#include "launch/number.hpp"
#include "registry/sized.hpp"

namespace gantry::core {
namespace {

void expect(bool condition, const gantry_kernel_info& kernel, std::string_view fault) {
  if (condition) return;
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              about_kernel(kernel, kernel.location, fmt::format("its manifest has {}", fault)));
}

bool is_visible(const gantry_parameter* parameter) {
  return parameter->hidden == GANTRY_HIDDEN_NONE;
}

std::uint32_t visible_count(const gantry_kernel_info& kernel) {
  return static_cast<std::uint32_t>(std::ranges::count_if(parameters_of(kernel), is_visible));
}

void check_bound(const gantry_kernel_info& kernel, const gantry_access_bound& bound) {
  const auto is_integer_or_none = [&](std::int32_t index) {
    if (index == -1) return true;
    if (index < 0 || std::cmp_greater_equal(index, visible_count(kernel))) return false;
    const gantry_parameter& parameter = *kernel.parameters[index];
    return parameter.kind == GANTRY_PARAMETER_VALUE && is_integer(parameter.dtype) &&
           parameter.size == size_of(parameter.dtype);
  };
  const auto is_sound = [&](const gantry_affine_term& term) {
    return term.axis >= -1 && term.axis < 3 && is_integer_or_none(term.parameter);
  };
  expect(std::ranges::all_of(bound.id_limits, is_integer_or_none) &&
             std::ranges::all_of(std::span(bound.terms, bound.term_count), is_sound),
         kernel, "an access bound that names no axis or integer parameter");
}

// A launch makes room for `size` bytes, and writes numbers there by the dtype or by the fields.
void check_value(const gantry_kernel_info& kernel, const gantry_parameter& parameter) {
  constexpr std::uint32_t kMaxValueSize = 16 << 20;
  expect(parameter.size <= kMaxValueSize, kernel, "a value of over 16 MiB");
  for (const gantry_field& field : std::span(parameter.fields, parameter.field_count)) {
    expect(field.offset + std::uint64_t{field.count} * size_of(field.dtype) <= parameter.size,
           kernel, "a field outside its parameter");
  }
  expect(parameter.field_count == 0 || size_of(parameter.dtype) <= parameter.size, kernel,
         "a value that is smaller than its type");
}

void check_parameter(const gantry_kernel_info& kernel, const gantry_parameter& parameter) {
  expect(parameter.kind <= GANTRY_PARAMETER_UNKNOWN &&
             parameter.hidden <= GANTRY_HIDDEN_IMAGE_LAYOUT &&
             parameter.opaque <= GANTRY_OPAQUE_IMAGE_2D_ARRAY,
         kernel, "a parameter of an unknown kind");
  expect(std::has_single_bit(parameter.alignment), kernel, "an alignment that is no power of two");
  if (parameter.kind == GANTRY_PARAMETER_VALUE || parameter.kind == GANTRY_PARAMETER_UNKNOWN) {
    check_value(kernel, parameter);
  }
  const std::uint32_t indices =
      parameter.hidden == GANTRY_HIDDEN_GLOBAL_OFFSET ? 3 : visible_count(kernel);
  expect(is_visible(&parameter) || parameter.hidden == GANTRY_HIDDEN_REPORT ||
             parameter.hidden_index < indices,
         kernel, "a hidden parameter whose index is out of range");
  expect(parameter.hidden != GANTRY_HIDDEN_IMAGE_LAYOUT ||
             image_axes(kernel.parameters[parameter.hidden_index]->opaque) != 0,
         kernel, "the layout of something that is no image");
  for (const auto* bound : std::span(parameter.bounds, parameter.bound_count)) {
    check_bound(kernel, *bound);
  }
}

void check_site(const gantry_kernel_info& kernel, const gantry_report_site& site) {
  if (site.kind == GANTRY_REPORT_PRINT) {
    expect(support::value_count(support::parse_print_format(site.message)) == site.value_count,
           kernel, "a printf format that does not match its values");
  } else {
    expect(site.value_count <= kMaxReportValues, kernel, "a report site with too many values");
  }
}

void check_kernel(const gantry_kernel_info& kernel) {
  expect(std::ranges::is_partitioned(parameters_of(kernel), is_visible), kernel,
         "a hidden parameter before a visible one");
  const auto is_report = [](const auto* parameter) {
    return parameter->hidden == GANTRY_HIDDEN_REPORT;
  };
  expect(std::ranges::count_if(parameters_of(kernel), is_report) <= 1, kernel,
         "two report buffers");
  for (const gantry_parameter* parameter : parameters_of(kernel))
    check_parameter(kernel, *parameter);
  for (const auto* site : std::span(kernel.report_sites, kernel.report_site_count)) {
    check_site(kernel, *site);
  }
  expect(std::ranges::count(kernel.required_local_size, 0U) % 3 == 0, kernel,
         "a required local size that is zero on some axes only");
}

}  // namespace

template <typename T>
T* Manifest::keep(std::vector<T> values) {
  const auto kept = std::make_shared<std::vector<T>>(std::move(values));
  storage_.push_back(kept);
  return kept->data();
}

// `copy` finishes each struct, whose pointers at first are still the writer's.
template <typename T, typename Copy>
const T* const* Manifest::keep_each(const T* const* written, std::uint32_t count, Copy copy) {
  if (count == 0) return nullptr;
  if (written == nullptr || std::count(written, written + count, nullptr) != 0) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "a kernel's manifest has a null entry");
  }
  T* structs = keep(std::vector<T>(count));
  std::vector<const T*> pointers(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    structs[i] = read_sized(written[i]);
    copy(structs[i]);
    pointers[i] = &structs[i];
  }
  return keep(std::move(pointers));
}

const char* Manifest::keep(const char* text) {
  return text != nullptr ? keep(std::vector(text, text + std::strlen(text) + 1)) : "";
}

void Manifest::keep(gantry_location& location) { location.file = keep(location.file); }

void Manifest::complete(gantry_parameter& parameter) {
  parameter.name = keep(parameter.name);
  parameter.type_name = keep(parameter.type_name);
  parameter.vector_width = std::max(parameter.vector_width, 1U);
  parameter.alignment = std::max(parameter.alignment, 1U);
  std::vector fields(parameter.fields, parameter.fields + parameter.field_count);
  if (fields.empty() && parameter.kind == GANTRY_PARAMETER_VALUE &&
      parameter.dtype != GANTRY_DTYPE_NONE) {
    fields.push_back({0, parameter.vector_width, parameter.dtype});
  }
  parameter.field_count = static_cast<std::uint32_t>(fields.size());
  parameter.fields = keep(std::move(fields));
  parameter.bounds =
      keep_each(parameter.bounds, parameter.bound_count, [&](gantry_access_bound& bound) {
        bound.terms = keep(std::vector(bound.terms, bound.terms + bound.term_count));
        keep(bound.location);
      });
}

void Manifest::complete(gantry_kernel_info& kernel) {
  kernel.name = keep(kernel.name);
  keep(kernel.location);
  kernel.parameters = keep_each(kernel.parameters, kernel.parameter_count,
                                [&](gantry_parameter& parameter) { complete(parameter); });
  std::vector requirements(kernel.requirements, kernel.requirements + kernel.requirement_count);
  for (gantry_requirement& requirement : requirements) keep(requirement.location);
  kernel.requirements = keep(std::move(requirements));
  kernel.report_sites =
      keep_each(kernel.report_sites, kernel.report_site_count, [&](gantry_report_site& site) {
        site.message = keep(site.message);
        keep(site.location);
      });
  check_kernel(kernel);
}

Manifest::Manifest(const gantry_manifest& written, bool is_native)
    : full_(read_sized(&written)), visible_(full_) {
  full_.kernels = keep_each(full_.kernels, full_.kernel_count, [&](gantry_kernel_info& kernel) {
    kernel.uses_groups |= is_native;
    complete(kernel);
  });
  visible_.kernels = keep_each(full_.kernels, full_.kernel_count, [](gantry_kernel_info& kernel) {
    kernel.parameter_count = visible_count(kernel);
  });
}

std::string place_of(const gantry_location& location) {
  std::string place = location.file;
  if (location.line != 0) place += fmt::format(":{}", location.line);
  if (location.line != 0 && location.column != 0) place += fmt::format(":{}", location.column);
  return place;
}

std::string about_kernel(const gantry_kernel_info& kernel, const gantry_location& location,
                         std::string_view message) {
  const std::string place = place_of(location);
  return fmt::format("{}{}kernel '{}': {}", place, place.empty() ? "" : ": ", kernel.name, message);
}

std::string declaration_of(const gantry_parameter& parameter) {
  const bool has_both = *parameter.type_name != '\0' && *parameter.name != '\0';
  return fmt::format("{}{}{}", parameter.type_name, has_both ? " " : "", parameter.name);
}

}  // namespace gantry::core
