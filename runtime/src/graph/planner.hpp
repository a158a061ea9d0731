// Chooses the work that a graph's steps become: which version serves each operation, and what is
// fused. Each depends on the other, and on what the device can run, so it may take a few rounds.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "graph/fusion.hpp"

namespace gantry::core {

struct FusionPolicy {
  FusionPolicy(Device& device, bool is_wanted, Transcript* transcript);

  Fuser fuser;
  std::string why_not;  // Empty if the graph may be fused.
};

// It points into the steps.
struct ChosenWork {
  Expansion expansion;
  Memories memories;
  std::vector<Work> work;
  std::vector<std::shared_ptr<Module>> fused_modules;
  std::string explanation;
};

// Clears what planning noted in the steps' arguments.
void forget_plan(std::deque<Step>& steps);

std::unique_ptr<ChosenWork> choose_work(Device& device, const FusionPolicy& policy,
                                        std::deque<Step>& steps);

}  // namespace gantry::core
