// A graph: its steps, and the schedule that was last made of them. See gantry/c/graph.h.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gantry/c/graph.h"
#include "graph/schedule.hpp"

namespace gantry::core {

class Graph final : public gantry_graph, public Object {
 public:
  static constexpr std::size_t kMostSteps = 250'000;

  // `flags` is a set of gantry_graph_flag.
  Graph(Device& device, std::uint32_t flags, Transcript* transcript = nullptr);

  Device& device() const { return *device_; }
  PlanCache& plans() const { return *policy_.fuser.plans; }
  bool may_fuse() const { return policy_.why_not.empty(); }

  Ref<Buffer> add_temporary(std::string name, gantry_dtype dtype, std::uint64_t count,
                            const gantry_argument* initial);
  void add(Step step);
  std::size_t step_count() const;
  void name_step(std::size_t step, std::string_view name,
                 std::span<const char* const> buffer_names);
  void clear();

  void set_argument(std::size_t step, std::size_t index, const gantry_argument& given);
  void replace(const Buffer& buffer, Buffer& replacement);

  void prepare();
  gantry_graph_summary summarize();
  void replay(Stream& stream);

 private:
  Argument& argument_at(std::size_t step, std::size_t index);
  Step& step_at(std::size_t step);
  void check_owned(const Value& value) const;
  Value checked_value(const Argument& argument, const gantry_argument& given) const;
  void exchange(Argument& argument, Value& value);
  Schedule& schedule();
  void drop_schedule();

  Ref<Device> device_;
  Ref<Object> transcript_;  // Null, or the owner of the plans.
  const FusionPolicy policy_;
  const std::shared_ptr<const void> identity_ = std::make_shared<char>();

  // Guards the rest. Users' buffers are released outside it, since that may call the host.
  mutable ForkSafeMutex mutex_;
  std::deque<Step> steps_;
  std::set<std::pair<const Block*, Argument*>> by_block_;
  // Those of the last two schedules, so that going back and forth between two compiles nothing.
  std::vector<std::shared_ptr<Module>> fused_modules_;
  std::vector<std::shared_ptr<Module>> earlier_modules_;
  std::unique_ptr<Schedule> schedule_;
  Use last_replay_;
};

}  // namespace gantry::core
