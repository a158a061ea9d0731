#include "kernel/module.hpp"

#include <fmt/core.h>

#include <span>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/names.hpp"
#include "gantry/support/suggest.hpp"
#include "journal/device_trace.hpp"
#include "kernel/compile.hpp"
#include "kernel/compiler_call.hpp"
#include "registry/call.hpp"

namespace gantry::core {
namespace {

void check_features(const gantry_kernel_info& kernel, const Driver& driver) {
  for (const auto& [feature, location] : std::span(kernel.requirements, kernel.requirement_count)) {
    if ((driver.info().features & feature) != 0) continue;
    throw Error(
        GANTRY_ERROR_UNSUPPORTED,
        about_kernel(kernel, location,
                     fmt::format("it needs {}, which {} lacks", name_of(feature), driver.label())));
  }
}

}  // namespace

KernelCode::KernelCode(const Driver& on, Resource& of,
                       std::shared_ptr<const gantry_kernel_info> full,
                       const gantry_kernel_info& as_seen, Variants::Load load)
    : driver(on),
      module(of),
      info(std::move(full)),
      visible(as_seen),
      group_limit(on.info().max_group_size),
      variants(on, std::move(load)) {}

Module::Module(const Driver& driver, Translation translation)
    : driver_(driver), translation_(std::move(translation)) {
  const gantry_manifest& full = translation_.program.manifest->full();
  const gantry_compiler_factory* compiler = translation_.compiler;
  for (std::uint32_t i = 0; i < full.kernel_count; ++i) {
    const gantry_kernel_info* info = full.kernels[i];
    KernelCode& code =
        add_kernel(i, [this, i](const gantry_facts& facts) { return load_kernel(i, facts); });
    // A bundle's code serves every launch, so that nothing is compiled.
    if (compiler != nullptr && compiler->useful_facts != nullptr && translation_.binaries.empty()) {
      code.useful_facts = compiler->useful_facts(compiler->self, info);
    }
  }
}

Module::Module(const Driver& driver, const gantry_kernel_info& info, gantry_host_function function)
    : driver_(driver) {
  if (driver.native().load_function == nullptr) {
    Driver::refuse_ability(driver.backend(), "run a function of the host's as a kernel");
  }
  const gantry_kernel_info* const kernels[] = {&info};
  translation_.program.manifest = std::make_shared<Manifest>(
      gantry_manifest{sizeof(gantry_manifest), 1, kernels}, /*is_native=*/true);
  add_kernel(0, [this, function](const gantry_facts&) {
    gantry_loaded_kernel loaded{.struct_size = sizeof loaded};
    call_plugin(driver_.native().load_function, driver_.handle(), function,
                translation_.program.manifest->full().kernels[0], &loaded);
    return loaded;
  });
}

KernelCode& Module::add_kernel(std::uint32_t index, const Variants::Load& load) {
  const auto& manifest = translation_.program.manifest;
  const std::shared_ptr<const gantry_kernel_info> info(manifest, manifest->full().kernels[index]);
  const gantry_kernel_info& visible = *manifest->visible().kernels[index];
  const auto load_and_name = [trace = driver_.trace(), info, load](const gantry_facts& facts) {
    const gantry_loaded_kernel loaded = load(facts);
    if (trace != nullptr) attempt([&] { trace->add_kernel(loaded.handle, info); });
    return loaded;
  };
  return kernels_.try_emplace(info->name, driver_, *this, info, visible, load_and_name)
      .first->second;
}

KernelCode& Module::kernel(std::string_view name) {
  const auto found = kernels_.find(name);
  if (found == kernels_.end()) {
    std::vector<std::string> names;
    names.reserve(kernels_.size());
    for (const auto& [known, code] : kernels_) names.emplace_back(known);
    throw Error(GANTRY_ERROR_NOT_FOUND,
                fmt::format("{} has no kernel '{}'{}", translation_.name, name,
                            names.empty() ? ", nor any other" : support::suggestion(name, names)));
  }
  check_features(*found->second.info, driver_);
  return found->second;
}

gantry_loaded_kernel Module::load_kernel(std::uint32_t index, const gantry_facts& facts) const {
  if (translation_.compiler != nullptr) return load_portable(driver_, translation_, index, facts);
  const BuiltProgram& program = translation_.program;
  const auto load =
      driver_.native().load != nullptr ? driver_.native().load : driver_.device().load;
  const gantry_kernel_info* kernel = program.manifest->full().kernels[index];
  const Trace::Time start = Trace::now();
  gantry_loaded_kernel loaded{.struct_size = sizeof loaded};
  const gantry_bytes code{program.code.data(), program.code.size()};
  on_large_stack([&] { call_plugin(load, driver_.handle(), code, kernel, &loaded); });
  attempt([&] {
    driver_.journal().note_build(GANTRY_LOG_DEBUG, start, fmt::format("load {}", kernel->name),
                                 "native code, on " + driver_.label());
  });
  return loaded;
}

}  // namespace gantry::core
