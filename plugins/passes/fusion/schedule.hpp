// The steps in their order, and what each may see of the others' writes.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fusion/cost.hpp"
#include "fusion/step.hpp"

namespace gantry::fusion {

// A place in the order. Each starts with the request's step of that number, and may fall empty.
using Slot = std::size_t;

class Schedule {
 public:
  explicit Schedule(const gantry_fusion_request& request);

  Slot size() const { return steps_.size(); }
  bool has(Slot slot) const { return !steps_[slot].originals.empty(); }
  const Step& operator[](Slot slot) const { return steps_[slot]; }
  void put(Slot slot, Step step);
  void remove(Slot slot) { put(slot, {}); }
  // `place` is one of the two, as meeting_place gives it.
  void replace_pair(Slot first, Slot second, Slot place, Step step) {
    remove(place == first ? second : first);
    put(place, std::move(step));
  }

  const gantry_graph_memory& memory_of(const Region& region) const {
    return *request_.memories[region.memory];
  }
  bool is_used(std::int32_t memory) const { return !users_[memory].all.empty(); }
  const Machine& machine() const { return machine_; }
  // For messages.
  std::string name_of(const Region& region) const;
  std::string name_of(const Step& step) const;
  std::string full_name_of(const Step& step) const;

  // Searches give up after this many steps, and assume the worst, so that the time stays linear.
  static constexpr int kLongestSearch = 128;

  struct Writer {
    std::optional<Slot> slot;
    bool is_sure = true;
  };
  Writer last_writer(const Region& region, Slot before) const;
  // Whether a step strictly between the two slots writes it.
  bool is_written_between(const Region& region, Slot first, Slot last) const;
  // Whether the step in `from` may pass all those between there and `to`.
  bool can_move(Slot from, Slot to) const;
  // Where one step that does the work of these two may stand.
  std::optional<Slot> meeting_place(Slot first, Slot second) const;

  // The later steps that read what `slot` writes in the region, if nothing else can see that and
  // they see nothing newer. The caller sees to it that the step itself reads nothing there.
  std::optional<std::vector<Slot>> readers_of(const Region& region, Slot slot,
                                              Reliance& reliance) const;
  // Whether a replay reads nothing there that it has not written itself.
  bool is_written_before_read(std::int32_t memory, Reliance& reliance) const;

 private:
  struct Users {
    std::set<Slot> all;
    std::set<Slot> writers;
  };

  bool is_touched_between(const std::set<Slot>& users, const Region& region, Slot first, Slot last,
                          bool counts_reads) const;

  const gantry_fusion_request& request_;
  Machine machine_;
  std::vector<Step> steps_;
  std::vector<Users> users_;  // Of each memory.
};

// Whether the step is sure to write all of the region.
bool overwrites(const Step& step, const Region& region, Reliance& reliance);

}  // namespace gantry::fusion
