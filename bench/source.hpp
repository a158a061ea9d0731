// The text of a benchmark's kernel, from the folder that is installed with the program.
#pragma once

#include <string>

#include "workload.hpp"

namespace gantry::bench {

class Source {
 public:
  // With `size_t_ids`, each `int x = get_..._id(` or `uint x = get_..._id(` declares a size_t.
  Source(const Benchmark& benchmark, bool size_t_ids);

  const std::string& kernel() const { return kernel_; }
  std::string opencl() const;
  // The same text behind cuda/opencl.cuh, unless cuda/ has a twin that was written by hand.
  std::string cuda() const;

 private:
  std::string read(const std::string& file) const;

  std::string kernel_;
  std::string folder_;
  bool size_t_ids_;
};

// The folder of this program, with a slash at its end.
std::string program_folder();

}  // namespace gantry::bench
