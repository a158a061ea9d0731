// Target, Bundle, and compiling for devices that need not be present.
#include "bindings.hpp"
#include "gantry/bundle.hpp"
#include "gantry/target.hpp"
#include "reports.hpp"

namespace gantry::python {
namespace {

using ComparisonLike = As<"gantry.Comparison | str">;
using TargetsLike = As<"str | collections.abc.Iterable[str | gantry.Target]">;

constexpr auto kComparisonNames = std::to_array<Named<gantry_comparison>>({
    {GANTRY_EXACTLY, "exactly"},
    {GANTRY_AT_MOST, "at most"},
    {GANTRY_AT_LEAST, "at least"},
});

constexpr auto kFitNames = std::to_array<Named<gantry_bundle_fit>>({
    {GANTRY_BUNDLE_DOES_NOT_RUN, "does not run"},
    {GANTRY_BUNDLE_RUNS_FROM_IR, "runs from ir"},
    {GANTRY_BUNDLE_RUNS_AS_BUILT, "runs as built"},
});

// With no `source`, `name` is a file to read.
As<"gantry.Compiled"> compile_source(const RuntimeObject& runtime, nb::handle source,
                                     nb::handle name, nb::handle targets, nb::handle emit,
                                     nb::handle kernel, bool is_ir_only, BuildOptions build) {
  const CompileOptions options{texts_from(targets, setting_from), text_from(emit),
                               text_from(kernel), is_ir_only, std::move(build)};
  const std::string path = path_from(name);
  const auto text = source ? std::optional(bytes_from(source)) : std::nullopt;
  return to_report(unlocked(
      [&] { return detail::compile(runtime.runtime, {path, text, options.build}, options); }));
}

void bind_compile(nb::module_& module) {
  module.def(
      "compile",
      [](const RuntimeObject& runtime, const BytesLike& source, const TargetsLike& targets,
         const nb::str& emit, const nb::str& kernel, bool ir_only, const DefinesLike& defines,
         const PathsLike& include_dirs, const Strings& flags, const PathLike& name) {
        return compile_source(runtime, source, name, targets, emit, kernel, ir_only,
                              build_options_from(defines, include_dirs, flags, nb::none()));
      },
      "runtime"_a, "source"_a, nb::kw_only(), "targets"_a = "host", "emit"_a = "bundle",
      "kernel"_a = "", "ir_only"_a = false, "defines"_a = nb::none(), "include_dirs"_a = nb::none(),
      "flags"_a = nb::none(), "name"_a = "<source>",
      "Compiles ahead of time, as `gantry compile` does.\n\n"
      "`emit` is 'bundle', 'ir', 'source', 'llvm', 'asm', 'object' or 'header'. Only a bundle "
      "takes several targets.");
  module.def(
      "compile_file",
      [](const RuntimeObject& runtime, const PathLike& path, const TargetsLike& targets,
         const nb::str& emit, const nb::str& kernel, bool ir_only, const DefinesLike& defines,
         const PathsLike& include_dirs, const Strings& flags) {
        return compile_source(runtime, {}, path, targets, emit, kernel, ir_only,
                              build_options_from(defines, include_dirs, flags, nb::none()));
      },
      "runtime"_a, "path"_a, nb::kw_only(), "targets"_a = "host", "emit"_a = "bundle",
      "kernel"_a = "", "ir_only"_a = false, "defines"_a = nb::none(), "include_dirs"_a = nb::none(),
      "flags"_a = nb::none(), "The same for a file.");
}

void bind_target(nb::module_& module) {
  nb::class_<Target>(module, "Target", nb::is_final(),
                     "What to compile for, such as 'x86-64-linux-avx2-fma'.")
      .def(
          "__init__",
          [](Target* self, const RuntimeObject& runtime, const nb::str& text) {
            new (self) Target(runtime.runtime, text_from(text));
          },
          "runtime"_a, "text"_a = "host",
          "The tokens are those of the runtime's plugins. 'host' is this machine's processor.")
      .def_prop_ro("architecture", [](const Target& self) { return to_str(self.architecture()); })
      .def_prop_ro("bits", &Target::bits)
      .def_prop_ro("os", [](const Target& self) { return to_str(self.os()); })
      .def_prop_ro("processor", [](const Target& self) { return to_str(self.processor()); })
      .def_prop_ro("features",
                   [](const Target& self) -> StrList { return to_list(self.features()); })
      .def_prop_ro("backends",
                   [](const Target& self) -> StrList { return to_list(self.backends()); })
      .def(
          "has_feature",
          [](const Target& self, const nb::str& feature) {
            return self.has_feature(text_from(feature));
          },
          "feature"_a)
      .def(
          "__eq__",
          [](const Target& self, nb::handle other) {
            const auto* const target = instance_of<Target>(other);
            return target != nullptr && *target == self;
          },
          nb::arg().none())
      .def("__hash__", [](const Target& self) { return nb::hash(to_str(self.to_string())); })
      .def("__str__", [](const Target& self) { return to_str(self.to_string()); })
      .def("__repr__",
           [](const Target& self) { return to_str("<gantry.Target " + self.to_string() + ">"); });
}

template <bool (Bundle::*Has)(std::uint32_t, gantry_comparison) const>
bool has_for_capability(const Bundle& self, std::uint32_t capability, const ComparisonLike& how) {
  return (self.*Has)(capability, enum_from(kComparisonNames, how, "comparison"));
}

As<"list[gantry.BundleImage]"> images_of(const Bundle& self) {
  nb::list images;
  for (const gantry_bundle_image* image : self.images()) {
    const gantry_code_target& target = *image->target;
    images.append(report("BundleImage", to_str(image->backend), to_str(target.text),
                         target.form == GANTRY_CODE_BINARY, target.capability,
                         to_features(target.features), image->size));
  }
  return nb::object(images);
}

void bind_bundle(nb::module_& module) {
  define_enum(module, "BundleFit", "How a bundle would run on a device.", all_names(kFitNames));
  define_enum(module, "Comparison", "How a compute capability is compared.",
              all_names(kComparisonNames));
  nb::class_<Bundle>(module, "Bundle", nb::is_final(),
                     "What a bundle holds. To run one, build its bytes or its file.")
      .def_static(
          "from_file", [](const PathLike& path) { return Bundle::from_file(path_from(path)); },
          "path"_a)
      .def_static(
          "from_bytes", [](const nb::bytes& data) { return Bundle::from_bytes(bytes_from(data)); },
          "data"_a)
      .def("targets", [](const Bundle& self) -> StrList { return to_list(self.targets()); })
      .def("images", images_of, "Its code, for one target of one backend each.")
      .def(
          "kernels", [](const Bundle& self) -> As<"list[gantry.KernelInfo]"> {
            return to_reports(self.kernels());
          })
      .def(
          "built_with",
          [](const Bundle& self, const nb::str& feature) {
            return self.built_with(text_from(feature));
          },
          "feature"_a,
          "Whether any target has this token, such as 'avx2', or this feature, such as 'fp64'.")
      .def("has_binary", has_for_capability<&Bundle::has_binary>, "capability"_a,
           "how"_a = "exactly",
           "Whether it has a cubin for a compute capability, given as 10 * major + minor.")
      .def("has_intermediate", has_for_capability<&Bundle::has_intermediate>, "capability"_a,
           "how"_a = "exactly", "The same for PTX.")
      .def("has_code", has_for_capability<&Bundle::has_code>, "capability"_a, "how"_a = "exactly",
           "The same for either.")
      .def(
          "fit_on", [](const Bundle& self, const DeviceObject& device) -> As<"gantry.BundleFit"> {
            return enum_member("BundleFit", name_in(kFitNames, self.fit_on(device.device)));
          },
          "device"_a)
      .def(
          "runs_on",
          [](const Bundle& self, const DeviceObject& device) {
            return self.runs_on(device.device);
          },
          "device"_a);
}

}  // namespace

void bind_ahead_of_time(nb::module_& module) {
  bind_target(module);
  bind_bundle(module);
  bind_compile(module);
}

}  // namespace gantry::python
