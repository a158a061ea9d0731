// Where readers work: a scratch folder with a program and arrays, and a device that runs nothing.
#pragma once

#include <string>
#include <vector>

#include "common/scratch.hpp"
#include "gantry/gantry.hpp"
#include "gantry/transcript.hpp"

namespace gantry::fuzz {

class Site {
 public:
  Site();

  // Its disk cache is in that part of the folder.
  Runtime runtime_caching_in(const std::string& name) const;
  // Each works in the folder.
  static std::vector<std::string> jobs();
  // Reads a job or a job's bundle, and plans its steps.
  void prepare_job(const std::string& bytes) const;

  test::ScratchFolder folder;
  std::string program = folder.path("k.cl");
  Runtime runtime = runtime_caching_in("cache");
  // A stand-in for the processor. It checks all work, but loads no code and has no memory.
  Device device = Transcript::start(runtime, "host").at(0).device();
};

}  // namespace gantry::fuzz
