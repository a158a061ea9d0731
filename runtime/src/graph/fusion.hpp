// Asks the fusion plugin to rewrite a graph's work; see gantry/plugin/fusion.h.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/memories.hpp"

namespace gantry::core {

// A plugin that fuses programs, and the compiler that takes them to one device.
struct Fuser {
  // The first two are null if there is no such pair.
  static Fuser find(Device& device, Transcript* transcript);

  const gantry_fusion_factory* fusion = nullptr;
  const gantry_compiler_factory* compiler = nullptr;
  PlanCache* plans = nullptr;  // Where the graph's operations and fused programs come from.
};

// What a plugin answered. Numbers of steps are indices of the work that it was given.
struct Rewriting {
  struct Fused {
    std::vector<std::uint32_t> steps;
    std::shared_ptr<Module> module;
    std::string failure;  // Why it cannot run on the device, if it cannot.
  };

  std::vector<Work> work;  // Of no use if anything fused has a failure.
  std::vector<Fused> fused;
  std::vector<Argument*> relied_on;
  std::vector<std::uint32_t> shortened;  // Memories.
  std::string explanation;
};

// `names` has one for each of `work`. The plugin is not shown the code of those that
// `is_left_alone` marks. Throws if it fails, or its answer is malformed.
Rewriting fuse(Device& device, const Fuser& fuser, std::span<const Work> work,
               const Memories& memories, std::span<const std::string> names,
               const std::vector<bool>& is_left_alone);

}  // namespace gantry::core
