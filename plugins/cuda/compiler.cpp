#include "compiler.hpp"

#include <utility>

#include "dialect.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/serialize.hpp"
#include "nvrtc.hpp"

namespace gantry::cuda {
namespace {

ir::GpuTarget gpu_target() {
  return {.builtins = &ir::portable_builtins(),
          .is_native = has_builtin,
          .max_static_local_memory = std::uint64_t{48} * 1024,
          .holds_constants = [](const ir::Module& /*prepared*/) { return true; },
          .saturates_f32_to_i32 = true};
}

std::vector<std::string> nvrtc_options(const Target& target, bool relaxed_math) {
  std::vector<std::string> options{"--disable-warnings"};
  if (target.nvrtc_major >= 13) options.emplace_back("--minimal");  // It compiles sooner.
  if (relaxed_math) {
    // Not --use_fast_math, whose `pow` refuses the negative bases that OpenCL still allows.
    options.insert(options.end(), {"--ftz=true", "--prec-div=false", "--prec-sqrt=false"});
  } else {
    options.emplace_back("--fmad=false");
  }
  return options;
}

}  // namespace

std::uint32_t Compiler::useful_facts(const gantry_kernel_info& kernel) const noexcept {
  return ir::facts_useful_on_gpu(kernel);
}

std::string Compiler::compile(const gantry_compile_request& request) const {
  const Nvrtc nvrtc = Nvrtc::open(Target::parse(request.target));
  ir::GpuKernel kernel = ir::lower_for_gpu(ir::deserialize(sdk::view_of(request.ir)),
                                           *request.kernel, *request.facts, gpu_target());
  std::string code =
      nvrtc
          .compile(print_source(kernel), ir::entry_name(request.kernel->name) + ".cu",
                   nvrtc_options(nvrtc.target(), kernel.module.relaxed_math))
          .code;
  return ir::pack({.interface = std::move(kernel.interface), .code = std::move(code)});
}

}  // namespace gantry::cuda
