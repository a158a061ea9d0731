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

struct Forwarding {
  std::set<const Access*> private_loads;
  std::set<const Access*> needless_stores;
};

void plan_cluster(const Cluster& cluster, const Step& step, Forwarding& plan) {
  std::optional<std::size_t> last_load;  // From memory.
  for (const Access* load : cluster.accesses) {
    if (!load->reads) continue;
    const auto is_before = [&](const Write& write) { return write.stores.back() < load->position; };
    if (is_covered(*load, step, is_before)) {
      plan.private_loads.insert(load);
    } else {
      last_load = std::max(last_load.value_or(0), load->is_in_loop ? SIZE_MAX : load->position);
    }
  }
  for (const Access* store : cluster.accesses) {
    const auto is_after = [&](const Write& write) {
      return write.stores.front() > store->position;
    };
    if (store->writes && store->position > last_load && is_covered(*store, step, is_after)) {
      plan.needless_stores.insert(store);
    }
  }
}

}  // namespace

void forward_stores(Schedule& schedule, Slot slot, const Region& shared) {
  const Step& step = schedule[slot];
  const Region region = with_overlapping_views(step, shared);
  const auto clusters = find_clusters(step, region);
  if (!clusters) return;
  Forwarding plan;
  for (const Cluster& cluster : *clusters) plan_cluster(cluster, step, plan);
  if (plan.private_loads.empty() && plan.needless_stores.empty()) return;

  // One tile holds the clusters, one after another.
  std::map<const Access*, Wide> places;
  Wide tile_size = 0;
  for (const Cluster& cluster : *clusters) {
    for (const Access* access : cluster.accesses) {
      places[access] = tile_size + access->offset.value_or(Sum{}).constant - cluster.bytes.low;
    }
    tile_size += ceil_divide(cluster.bytes.count(), 16) * 16;
  }
  Splice splice;
  for (const Write& write : step.footprint.writes) {
    if (step.arguments[write.parameter].region.overlaps(region)) {
      splice.rely_on(step.reliance_of(write.basis));
    }
  }
  const auto edit = [&](ir::Builder& builder, const Access& access, ir::Instruction instruction,
                        ir::Value tile) {
    const ir::Value address =
        builder.offset(tile, emit(builder, Sum::of(places[&access]), ir::Type::I64));
    if (access.writes) Splice::store_privately(builder, instruction, address);
    if (plan.private_loads.contains(&access)) {
      Splice::load_privately(builder, std::move(instruction), address);
    } else if (!plan.needless_stores.contains(&access)) {
      builder.insert(std::move(instruction));
    }
  };
  const Splice::Part part = splice.add(step, {&region, 1}, edit);
  schedule.put(slot, std::move(splice).finish(step.range, [&](ir::Builder& builder) {
    Splice::call(builder, part, Splice::new_tile(builder, static_cast<std::uint64_t>(tile_size)));
  }));
}

void drop_unread_stores(Schedule& schedule, Slot slot, const Region& region) {
  const Step& step = schedule[slot];
  const auto accesses = step.accesses_to(region);
  const auto is_plain_store_inside = [&](const Access* access) {
    return access->is_plain && !access->reads &&
           region.bytes.contains(step.arguments[access->parameter].region.bytes);
  };
  if (accesses.empty() || !std::ranges::all_of(accesses, is_plain_store_inside)) return;
  Reliance reliance;
  const auto readers = schedule.readers_of(region, slot, reliance);
  if (!readers || !readers->empty()) return;

  Splice splice;
  splice.rely_on(std::move(reliance));
  const Splice::Part part = splice.add(step, {&region, 1}, [](auto&&...) {});
  schedule.put(slot, std::move(splice).finish(step.range, part));
}

}  // namespace gantry::fusion
