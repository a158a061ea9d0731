// Which bytes of its buffers a launch may touch, which it is sure to write, and what it costs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "fusion/indices.hpp"

namespace gantry::fusion {

// A load, store or atomic on a buffer.
struct Access {
  std::size_t position = 0;  // Among all of the kernel's memory accesses, in the order of its text.
  std::uint32_t parameter = 0;
  bool reads = false;
  bool writes = false;
  bool is_plain = false;  // Neither atomic nor volatile.
  bool is_in_loop = false;
  ir::Type scalar = ir::Type::I8;
  std::uint32_t size = 0;
  std::optional<Sum> offset;  // In bytes, from the start of the parameter's memory.
  Guards guards;              // They hold whenever it happens.
  // How often a work-item is expected to make it. None if a loop of unknown length holds it.
  std::optional<double> count;

  Basis basis() const { return (offset ? offset->basis : 0) | guards.basis(); }
};

// Bytes that a work-item writes exactly when the guards hold: by one store, or one in each arm of a
// branch. The offset names a Symbol::Kind::Trip for each loop round it.
struct Write {
  std::uint32_t parameter = 0;
  Sum offset;
  std::uint32_t size = 0;
  Guards guards;
  // Ids that a loop's trips stand for: `for (i = id; i < n; i += id_count)` visits each i once.
  std::vector<Symbol> spent_ids;
  std::vector<std::size_t> stores;  // Their positions, in order.
  Basis basis = 0;
};

struct Footprint {
  std::vector<Access> accesses;  // In order.
  std::vector<Write> writes;
  double cost = 0;  // Of one work-item, in simple instructions.
};

// Every access to a buffer has a known root. `starts` has where each parameter lies in its memory.
Footprint find_footprint(const ir::Function& kernel, const Indices& indices,
                         std::span<const std::uint64_t> starts);

}  // namespace gantry::fusion
