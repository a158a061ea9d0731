// Memory that is shared out among work-items, so that an address tells which one it belongs to.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "fusion/footprint.hpp"
#include "gantry/ir/builder.hpp"

namespace gantry::fusion {

using IdBox = std::array<Interval, 3>;

IdBox ids_of(const gantry_range& range);
// Holds every work-item of `range` that makes one of the accesses.
IdBox ids_making(std::span<const Access* const> accesses, const gantry_range& range);

// The work-item that an address belongs to, as values in the kernel that made the address.
struct Owner {
  std::array<ir::Value, 3> ids{};
  std::optional<ir::Value> exists;  // None if it always does.
};

// Each work-item of a box has one cell, at an affine address, and no two cells overlap.
class Cells {
 public:
  // Those that hold all of the accesses, if there are such.
  static std::optional<Cells> holding(std::span<const Access* const> accesses, const IdBox& ids);

  // Whether memory is cut into equal tiles, small enough to be private, each with one cell at most.
  // The rest of this class needs that.
  bool are_tiled() const;
  std::uint32_t tile_size() const;
  double count() const;
  // The one along which cells are neighbours. None if there is one cell.
  std::optional<std::uint32_t> closest_axis() const;
  // From the first cell to the last.
  Interval bytes() const;
  // Where one of the accesses that it was made of falls in its cell.
  Sum place_in_cell(const Access& access) const;
  // Where any access falls in its tile, if that is always the same.
  std::optional<std::uint32_t> place_in_tile(const Sum& offset) const;
  // The largest number that divides a tile's size and the place in a tile of any such offset.
  Wide alignment_in_tile(const Sum& offset) const;

  struct Location {
    std::optional<Owner> owner;  // None if there never is one.
    Sum place;                   // In the tile.
  };
  // Emits the division of an offset into ids, for a valid access to memory of `memory_size` bytes.
  Location locate(ir::Builder& builder, const Sum& offset, const Guards& guards,
                  std::uint64_t memory_size) const;

 private:
  struct Axis {
    std::uint32_t axis;
    Wide stride;
  };

  IdBox ids_{};
  std::vector<Axis> axes_;  // Those with several ids, by the size of their strides.
  Sum start_;               // Of a work-item's cell.
  Wide origin_ = 0;         // The lowest start.
  Wide size_ = 0;
};

ir::Value emit(ir::Builder& builder, const Sum& sum, ir::Type type);

}  // namespace gantry::fusion
