// A graph's work, ready to replay: chosen, given memory, and bound in segments.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "graph/placement.hpp"
#include "graph/planner.hpp"
#include "graph/segment.hpp"

namespace gantry::core {

class Schedule {
 public:
  Schedule(Device& device, std::unique_ptr<ChosenWork> chosen);

  const ChosenWork& chosen() const { return *chosen_; }
  std::uint64_t temporary_bytes() const { return placement_.bytes(); }

  // The argument has a new value, of the same shape, which fusion did not rely on.
  void note_change(Argument& argument);
  // Binds again what has changed. If that cannot be done, returns false, and is of no further use.
  bool update();
  void queue_on(Stream& stream);

 private:
  // A segment or, if that is null, one piece of work that is not plain.
  struct Stage {
    std::uint32_t first;
    std::unique_ptr<Segment> segment;
  };

  void rebind(std::uint32_t index);

  std::unique_ptr<ChosenWork> chosen_;
  Placement placement_;
  std::vector<Stage> stages_;
  std::vector<Argument*> changed_;
};

}  // namespace gantry::core
