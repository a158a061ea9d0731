#include "programs.hpp"

#include <fmt/core.h>

#include "context.hpp"
#include "gantry/support/suggest.hpp"

namespace gantry::jobs {
namespace {

std::string define_text(const DefineSpec& define, const JobSpec& job, const Scope& params) {
  if (!define.value) return define.name;
  const auto param = params.find(*define.value);
  if (param == params.end()) return define.name + '=' + *define.value;
  if (job.bundled_sizes && job.bundled_sizes->at(param->first) != param->second) {
    throw Error(
        GANTRY_ERROR_CONFIG,
        fmt::format(
            "{0}: the param '{1}' is in 'defines', and the bundle was compiled with {1} = {2}",
            job.path, param->first, job.bundled_sizes->at(param->first).to_string()));
  }
  // A real param stays real at a whole value, or 1 / GAMMA would become an integer division.
  const auto& [name, number] = *param;
  return define.name + '=' +
         (job.real_params.contains(name) ? number.to_real_string() : number.to_string());
}

}  // namespace

void ProgramSet::build(const Toolchain& tools, const Scope& params) {
  for (std::size_t i = 0; i < built_.size(); ++i) {
    const ProgramSpec& spec = job_.programs[i];
    BuildOptions options{.include_dirs = spec.include_dirs, .flags = spec.options};
    for (const DefineSpec& define : spec.defines)
      options.defines.push_back(define_text(define, job_, params));
    if (built_[i].program && built_[i].defines == options.defines) continue;
    program_of_kernel_.clear();
    Program program = at_node(spec.node, [&] { return tools.build(job_, i, options); });
    built_[i] = {std::move(program), std::move(options.defines)};
  }
  if (program_of_kernel_.empty()) index_kernels();
}

void ProgramSet::index_kernels() {
  std::map<std::string, std::size_t> index;
  for (std::size_t i = 0; i < built_.size(); ++i) {
    for (const std::string& name : built_[i].program.kernel_names()) {
      const auto [first, is_new] = index.emplace(name, i);
      if (is_new) continue;
      job_.programs[i].node.fail(fmt::format("the kernel '{}' is in both '{}' and '{}'", name,
                                             job_.programs[first->second].file,
                                             job_.programs[i].file));
    }
  }
  program_of_kernel_ = std::move(index);
}

Kernel ProgramSet::kernel(const yaml::Node& name) const {
  const std::string& text = name.as_string();
  const auto found = program_of_kernel_.find(text);
  if (found == program_of_kernel_.end()) {
    name.fail(fmt::format("no program of the job has a kernel '{}'{}", text,
                          support::suggestion(text, keys_of(program_of_kernel_))));
  }
  return at_node(name, [&] { return built_[found->second].program.kernel(text); });
}

std::vector<std::string> ProgramSet::warnings() const {
  std::vector<std::string> all;
  for (const Built& built : built_) {
    for (std::string& warning : built.program.warnings()) all.push_back(std::move(warning));
  }
  return all;
}

}  // namespace gantry::jobs
