// Configs, backend strings, targets and jobs.
#include "gantry/target.hpp"
#include "reader.hpp"

namespace gantry::fuzz {
namespace {

constexpr const char* kFullConfig = R"(
backend: [cuda, cpu]
require: {kind: gpu, features: [fp64], memory: 2GiB}
plugin_dirs: [default]
backends:
  cuda: &first {device_id: 0}
  vulkan: {<<: *first}
  cpu: {num_threads: "${THREADS:-4}", isa: avx2}
memory: {step_size: 1KiB, cache_limit: 25%}
cache: {dir: ~/cache, max_size: 1.5GiB}
ops: {fft: portable}
trace: {file: trace.json, max_size: 64MiB}
checked: true
use_environment: false
)";

void check_printing(const Config& config) {
  const std::string yaml = config.to_yaml();
  require("a config's YAML gives it back", [&] { return Config().set_yaml(yaml) == config; });
  require("a config's string gives it back",
          [&] { return Config::from_string(config.to_string()) == config; });
}

}  // namespace

Reader config_reader(const Site& /*site*/) {
  const Config full = Config().set_yaml(kFullConfig);
  return {{kFullConfig, full.to_yaml(), full.to_string(), Config::for_backend("cpu").to_yaml()},
          [](const std::string& text) { check_printing(Config().set_yaml(text)); }};
}

Reader backend_reader(const Site& site) {
  Reader reader{{"auto", "cuda:device=1,zero_copy=true;opencl:device=local_rank;cpu:threads=2"},
                [](const std::string& text) { check_printing(Config().set_backend(text)); }};
  for (const BackendReport& backend : site.runtime.backends()) {
    reader.seeds.push_back(Config::for_backend(backend.name).to_string());
  }
  return reader;
}

Reader target_reader(const Site& site) {
  return {{Target::host(site.runtime).to_string(), "host-checked-strict_float", "arm-64-linux",
           "x86-64-linux-avx2-fma-tune_znver3", "cuda-cuda_capability_86", "vulkan-opencl"},
          [&](const std::string& text) {
            const Target target(site.runtime, text);
            require("a target's string gives it back",
                    [&] { return Target(site.runtime, target.to_string()) == target; });
          }};
}

Reader job_reader(const Site& site) {
  for (const std::string& job : Site::jobs()) site.prepare_job(job);
  return {Site::jobs(), [&](const std::string& text) {
            if (!text.starts_with(GANTRY_BUNDLE_SIGNATURE)) site.prepare_job(text);
          }};
}

}  // namespace gantry::fuzz
