// A job's programs on its device, and their kernels by name.
#ifndef GANTRY_JOBS_PROGRAMS_HPP
#define GANTRY_JOBS_PROGRAMS_HPP

#include "spec.hpp"
#include "toolchain.hpp"

namespace gantry::jobs {

// The JobSpec must outlive this.
class ProgramSet {
 public:
  explicit ProgramSet(const JobSpec& job) : job_(job), built_(job.programs.size()) {}

  // Builds the programs that are new, or whose defines `params` changes.
  void build(const Toolchain& tools, const Scope& params);

  // Fails at `name` if no program has such a kernel.
  Kernel kernel(const yaml::Node& name) const;
  std::vector<std::string> warnings() const;

 private:
  struct Built {
    Program program;
    std::vector<std::string> defines;
  };

  void index_kernels();

  const JobSpec& job_;
  std::vector<Built> built_;
  std::map<std::string, std::size_t> program_of_kernel_;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_PROGRAMS_HPP
