#include <map>
#include <set>

#include "fusion/rewrites.hpp"

namespace gantry::fusion {
namespace {

// Accesses at the same multiples of the ids whose bytes overlap, directly or through others.
struct Cluster {
  Interval bytes;  // Without the ids' share.
  std::vector<const Access*> accesses;
};

Interval fixed_bytes(const Sum& offset, std::uint32_t size) {
  return {offset.constant, offset.constant + size - 1};
}

// The region, with the views that overlap it, those that overlap them, and so on.
Region with_overlapping_views(const Step& step, Region region) {
  for (Region before; before != region;) {
    before = region;
    for (const Argument& argument : step.arguments) {
      if (argument.region.overlaps(region)) region.bytes = region.bytes | argument.region.bytes;
    }
  }
  return region;
}

// None unless each cluster belongs to one work-item, and to no other cluster.
std::optional<std::vector<Cluster>> find_clusters(const Step& step, const Region& region) {
  std::vector<const Access*> accesses = step.accesses_to(region);
  for (const Access* access : accesses) {
    if (!access->offset || !std::ranges::all_of(access->offset->terms, is_global_id) ||
        access->offset->terms != accesses.front()->offset.value_or(Sum{}).terms) {
      return std::nullopt;
    }
  }
  const auto bytes_of = [](const Access* access) {
    return fixed_bytes(access->offset.value_or(Sum{}), access->size);
  };
  std::ranges::stable_sort(accesses, {},
                           [&](const Access* access) { return bytes_of(access).low; });
  std::vector<Cluster> clusters;
  for (const Access* access : accesses) {
    if (clusters.empty() || clusters.back().bytes.high < bytes_of(access).low) {
      clusters.push_back({.bytes = bytes_of(access)});
    }
    clusters.back().bytes = clusters.back().bytes | bytes_of(access);
    clusters.back().accesses.push_back(access);
  }
  // Either they share one cell, as the channels of a pixel do, or each has a plane to itself.
  const IdBox ids = ids_making(accesses, step.range);
  if (Cells::holding(accesses, ids)) return clusters;
  std::optional<Wide> last_end;
  for (const Cluster& cluster : clusters) {
    const auto plane = Cells::holding(cluster.accesses, ids);
    if (!plane || plane->bytes().low <= last_end) return std::nullopt;
    last_end = plane->bytes().high;
  }
  return clusters;
}

// Whether each time that the access is made, those of the step's writes that `counts` cover it.
template <typename Counts>
bool is_covered(const Access& access, const Step& step, Counts counts) {
  const Sum offset = access.offset.value_or(Sum{});
  ByteSet written;
  for (const Write& write : step.footprint.writes) {
    const bool is_here = step.arguments[write.parameter].region.memory ==
                             step.arguments[access.parameter].region.memory &&
                         write.offset.terms == offset.terms;
    if (is_here && counts(write) && access.guards.imply(write.guards)) {
      written.add(fixed_bytes(write.offset, write.size));
    }
  }
  return written.contains(fixed_bytes(offset, access.size));
}

// Decides what becomes of a step's accesses, region by region, and then rewrites it once.
class Forwarder {
 public:
  Forwarder(const Schedule& schedule, Slot slot)
      : schedule_(schedule), slot_(slot), step_(schedule[slot]) {}

  void forward_in(const Region& shared) {
    const Region region = with_overlapping_views(step_, shared);
    if (std::ranges::count(regions_, region) != 0) return;
    const auto clusters = find_clusters(step_, region);
    if (!clusters) return;
    const std::size_t before = change_count();
    for (const Cluster& cluster : *clusters) plan_cluster(cluster);
    if (change_count() == before) return;
    regions_.push_back(region);
    for (const Write& write : step_.footprint.writes) {
      if (step_.arguments[write.parameter].region.overlaps(region)) {
        splice_.rely_on(step_.reliance_of(write.basis));
      }
    }
  }

  // Call it once all forwarding is planned, which leaves fewer loads.
  void drop_unread_stores(const Region& region) {
    std::vector<const Access*> left = step_.accesses_to(region);
    std::erase_if(left, [&](const Access* access) {
      return private_loads_.contains(access) || needless_stores_.contains(access);
    });
    const auto is_plain_store_inside = [&](const Access* access) {
      return access->is_plain && !access->reads &&
             region.bytes.contains(step_.arguments[access->parameter].region.bytes);
    };
    if (left.empty() || !std::ranges::all_of(left, is_plain_store_inside)) return;
    Reliance reliance;
    const auto readers = schedule_.readers_of(region, slot_, reliance);
    if (!readers || !readers->empty()) return;
    needless_stores_.insert(left.begin(), left.end());
    regions_.push_back(region);
    splice_.rely_on(std::move(reliance));
  }

  // None if nothing changes.
  std::optional<Step> rewrite() && {
    if (regions_.empty()) return std::nullopt;
    const auto edit = [&](ir::Builder& builder, const Access& access, ir::Instruction instruction,
                          ir::Value tile) {
      const auto address = [&] {
        return builder.offset(tile, emit(builder, Sum::of(places_.at(&access)), ir::Type::I64));
      };
      if (access.writes && places_.contains(&access)) {
        Splice::store_privately(builder, instruction, address());
      }
      if (private_loads_.contains(&access)) {
        Splice::load_privately(builder, std::move(instruction), address());
      } else if (!needless_stores_.contains(&access)) {
        builder.insert(std::move(instruction));
      }
    };
    const Splice::Part part = splice_.add(step_, regions_, edit);
    const auto tile_size = static_cast<std::uint64_t>(std::max<Wide>(tile_size_, 1));
    return std::move(splice_).finish(step_.range, [&](ir::Builder& builder) {
      Splice::call(builder, part, Splice::new_tile(builder, tile_size));
    });
  }

 private:
  std::size_t change_count() const { return private_loads_.size() + needless_stores_.size(); }

  void plan_cluster(const Cluster& cluster) {
    std::optional<std::size_t> last_load;  // From memory.
    bool needs_room = false;
    for (const Access* load : cluster.accesses) {
      if (!load->reads) continue;
      const auto is_before = [&](const Write& it) { return it.stores.back() < load->position; };
      if (is_covered(*load, step_, is_before)) {
        private_loads_.insert(load);
        needs_room = true;
      } else {
        last_load = std::max(last_load.value_or(0), load->is_in_loop ? SIZE_MAX : load->position);
      }
    }
    for (const Access* store : cluster.accesses) {
      const auto is_after = [&](const Write& it) { return it.stores.front() > store->position; };
      if (store->writes && store->position > last_load && is_covered(*store, step_, is_after)) {
        needless_stores_.insert(store);
      }
    }
    if (needs_room) place_in_tile(cluster);
  }

  // One tile holds the clusters, one after another.
  void place_in_tile(const Cluster& cluster) {
    for (const Access* access : cluster.accesses) {
      places_[access] = tile_size_ + access->offset.value_or(Sum{}).constant - cluster.bytes.low;
    }
    tile_size_ += ceil_divide(cluster.bytes.count(), 16) * 16;
  }

  const Schedule& schedule_;
  Slot slot_;
  const Step& step_;
  Splice splice_;
  std::vector<Region> regions_;  // Those in which some access changes.
  std::set<const Access*> private_loads_;
  std::set<const Access*> needless_stores_;
  std::map<const Access*, Wide> places_;
  Wide tile_size_ = 0;
};

}  // namespace

void forward_stores(Schedule& schedule, Slot slot, std::span<const Region> shared) {
  Forwarder forwarder(schedule, slot);
  for (const Region& region : shared) forwarder.forward_in(region);
  for (const Region& region : shared) forwarder.drop_unread_stores(region);
  if (auto step = std::move(forwarder).rewrite()) schedule.put(slot, *std::move(step));
}

}  // namespace gantry::fusion
