#include "kernel/compile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "cache/build_id.hpp"
#include "failure.hpp"
#include "gantry/sdk/boundary.hpp"
#include "kernel/compiler_call.hpp"
#include "registry/call.hpp"
#include "store/archive.hpp"
#include "store/manifest_bytes.hpp"
#include "store/seal.hpp"

namespace gantry::core {
namespace {

gantry_loaded_kernel load_code(const Driver& driver, std::string_view code,
                               const gantry_kernel_info& kernel) {
  gantry_loaded_kernel loaded{.struct_size = sizeof loaded};
  on_large_stack([&] {
    call_plugin(driver.device().load, driver.handle(), sdk::bytes_of(code), &kernel, &loaded);
  });
  return loaded;
}

// What is best to cache: the driver's own binary, if the backend gives one.
std::string code_to_keep(const Driver& driver, const gantry_loaded_kernel& loaded,
                         std::string compiled) {
  if (driver.device().save == nullptr) return compiled;
  std::string saved;
  const auto save = [&] {
    saved = text_from_plugin(driver.device().save, driver.handle(), loaded.handle);
  };
  attempt([&] { on_large_stack(save); });
  return saved.empty() ? compiled : saved;
}

}  // namespace

std::string compile_code(const gantry_compiler_factory& compiler, std::string_view ir,
                         const gantry_kernel_info& kernel, const char* target,
                         const gantry_facts& facts) {
  const gantry_compile_request request{sizeof request, sdk::bytes_of(ir), &kernel, target, &facts};
  return text_from_compiler(compiler.compile, compiler.self, &request);
}

CacheKey code_identity(const gantry_compiler_factory& compiler, const Driver& driver,
                       const BuiltProgram& program) {
  const std::vector builds{build_id_of(compiler.compile), build_id_of(driver.device().load)};
  if (!compiler.is_cacheable || std::ranges::count(builds, "") != 0) return {};
  const gantry_device_info& device = driver.info();
  return digest_of(encode("code", builds, compiler.backend, driver.target(), device.name,
                          device.driver_version, device.toolkit_version, program.code,
                          encode_manifest(*program.manifest)));
}

CacheKey code_key(const CacheKey& identity, const gantry_kernel_info& kernel,
                  const gantry_facts& facts) {
  if (identity.empty()) return {};
  const std::size_t local_count =
      (facts.known & GANTRY_FACT_LOCAL_ARGUMENT_SIZES) == 0
          ? 0
          : std::ranges::count(parameters_of(kernel), GANTRY_PARAMETER_LOCAL,
                               &gantry_parameter::kind);
  return digest_of(encode(identity, kernel.name, facts.known, facts.local_size,
                          std::span(facts.local_argument_sizes, local_count)));
}

gantry_loaded_kernel load_portable(const Driver& driver, const Translation& translation,
                                   std::uint32_t kernel_index, const gantry_facts& facts) {
  const gantry_kernel_info& kernel = *translation.program.manifest->full().kernels[kernel_index];
  // Code that was made earlier may be refused, by another driver or plugin. The IR still serves.
  gantry_loaded_kernel loaded{};
  const Trace::Time start = Trace::now();
  const auto try_to_load = [&](std::string_view code, std::string_view origin) {
    auto refusal = failure_of([&] { loaded = load_code(driver, code, kernel); });
    if (refusal) {
      driver.log(GANTRY_LOG_WARNING, fmt::format("it refused the code of kernel '{}' from {}: {}",
                                                 kernel.name, origin, refusal->what()));
    } else {
      attempt([&] {
        driver.journal().note_build(GANTRY_LOG_DEBUG, start, fmt::format("load {}", kernel.name),
                                    fmt::format("from {}, on {}", origin, driver.label()));
      });
    }
    return refusal;
  };
  std::optional<std::string> bundled;
  if (!translation.binaries.empty()) bundled = translation.binaries[kernel_index];
  if (translation.kept_code)
    bundled = translation.kept_code(translation.program.code, kernel, facts);
  if (bundled) {
    const std::optional<Error> refusal = try_to_load(*bundled, "its bundle");
    if (!refusal) return loaded;
    if (driver.info().no_compiler_reason != nullptr) throw Error(*refusal);
  }
  const CacheKey key = code_key(translation.code_identity, kernel, facts);
  const std::optional<std::string> cached = translation.cache->find(key);
  if (cached && !try_to_load(*cached, "the disk cache")) return loaded;

  std::string code =
      compile_code(*translation.compiler, translation.program.code, kernel, driver.target(), facts);
  loaded = load_code(driver, code, kernel);
  attempt([&] {  // The kernel would be lost with an error.
    if (!key.empty()) translation.cache->store(key, code_to_keep(driver, loaded, std::move(code)));
    driver.journal().note_build(GANTRY_LOG_INFO, start, fmt::format("compile {}", kernel.name),
                                fmt::format("for {}; {}", driver.label(), why_not_cached(key)));
  });
  return loaded;
}

}  // namespace gantry::core
