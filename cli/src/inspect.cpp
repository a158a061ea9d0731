// gantry inspect: a program's kernels and their parameters, and what a bundle was built for.
#include <fmt/format.h>

#include "commands.hpp"
#include "gantry/support/file.hpp"
#include "gantry/transcript.hpp"
#include "report.hpp"

namespace gantry::cli {
namespace {

Json kernel_json(const gantry_kernel_info& kernel) {
  Json parameters = Json::array();
  for (const gantry_parameter* it : std::span(kernel.parameters, kernel.parameter_count)) {
    parameters.push_back({{"name", it->name},
                          {"type", it->type_name},
                          {"address_space", name_in(kAddressSpaceNames, it->kind)},
                          {"kind", name_of(role_of(*it))}});
  }
  return {{"name", kernel.name}, {"parameters", parameters}};
}

Json image_json(const gantry_bundle_image& image) {
  const gantry_code_target& target = *image.target;
  return {{"backend", image.backend},
          {"target", target.text},
          {"form", target.form == GANTRY_CODE_BINARY ? "binary" : "intermediate"},
          {"capability", target.capability != 0 ? Json(target.capability) : Json()},
          {"features", feature_names(target.features)},
          {"size", image.size}};
}

void print_inspection(const Json& report) {
  const auto text = [](const Json& field) { return field.get<std::string>(); };
  if (!report["job"].is_null()) fmt::print("job    {}\n", text(report["job"]));
  for (const Json& target : report["targets"]) fmt::print("target {}\n", text(target));
  for (const Json& it : report["images"]) {
    fmt::print("code   {} {}: {}, {} bytes\n", text(it["backend"]), text(it["target"]),
               text(it["form"]), it["size"].get<std::uint64_t>());
  }
  for (const Json& kernel : report["kernels"]) {
    fmt::print("kernel {}\n", text(kernel["name"]));
    for (const Json& it : kernel["parameters"]) {
      fmt::print("  {:<16} {:<14} {}\n", text(it["name"]), text(it["kind"]), text(it["type"]));
    }
  }
}

}  // namespace

int inspect_program(const Runtime& runtime, const InspectRequest& request) {
  const std::string bytes = support::read_file(request.file, GANTRY_MAX_SOURCE_SIZE);
  const bool is_bundle = bytes.starts_with(GANTRY_BUNDLE_SIGNATURE);
  const CompileOptions options{.is_ir_only = true, .build = request.build};
  const Bundle bundle = Bundle::from_bytes(
      is_bundle ? bytes : compile(runtime, bytes, options, request.file).bytes, request.file);

  Json report{{"job", text_or_null(attachment_of(bundle, "name").value_or(""))},
              {"targets", is_bundle ? Json(bundle.targets()) : Json::array()},
              {"images", Json::array()},
              {"kernels", Json::array()}};
  for (const auto* image : bundle.images()) report["images"].push_back(image_json(*image));
  for (const auto* kernel : bundle.kernels()) report["kernels"].push_back(kernel_json(*kernel));
  if (request.as_json) {
    print_json(report);
  } else {
    print_inspection(report);
  }
  return kExitDone;
}

}  // namespace gantry::cli
