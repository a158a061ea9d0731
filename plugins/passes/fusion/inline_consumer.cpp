#include <fmt/core.h>

#include "fusion/rewrites.hpp"

namespace gantry::fusion {
namespace {

// The producer's only argument in the region, if it is only written, and each byte once at most.
const Argument* plain_output(const Step& producer, const Region& region) {
  const auto accesses = producer.accesses_to(region);
  const auto is_plain_store = [&](const Access* access) {
    return access->is_plain && !access->reads && access->parameter == accesses.front()->parameter;
  };
  if (accesses.empty() || !std::ranges::all_of(accesses, is_plain_store)) return nullptr;
  const Argument& output = producer.arguments[accesses.front()->parameter];
  return output.coverage.is_once ? &output : nullptr;
}

bool is_of_whole_tiles(const Access& store, const Cells& cells) {
  return store.offset && cells.place_in_tile(*store.offset) == 0 &&
         store.size % cells.tile_size() == 0;
}

bool pays(const Machine& machine, const Step& producer, const Step& consumer, const Cells& cells) {
  const double work = consumer.item_count() * consumer.footprint.cost;
  return machine.time_to_compute(work, producer.item_count()) <=
         machine.time_to_compute(work, consumer.item_count()) +
             machine.time_apart(2 * cells.count() * cells.tile_size());
}

// The consumer's work-item, with its cell in a tile. What it writes there goes to memory too.
Splice::Part add_consumer(Splice& splice, const Step& consumer, const Region& region,
                          const Cells& cells) {
  return splice.add(
      consumer, {&region, 1},
      [&](ir::Builder& builder, const Access& access, ir::Instruction instruction, ir::Value tile) {
        const ir::Value address =
            builder.offset(tile, emit(builder, cells.place_in_cell(access), ir::Type::I64));
        if (access.reads) {
          Splice::load_privately(builder, std::move(instruction), address);
        } else {
          Splice::store_privately(builder, instruction, address);
          builder.insert(std::move(instruction));
        }
      });
}

}  // namespace

Refusal inline_consumer(Schedule& schedule, Slot producer_slot, Slot consumer_slot) {
  const Step& producer = schedule[producer_slot];
  const Step& consumer = schedule[consumer_slot];
  if (consumer.uses_groups) return "it uses work-groups";
  const std::vector<Region> shared = shared_regions(producer, consumer);
  if (shared.size() != 1) return "they share more than one buffer that is written";
  const Region region = shared.front();
  const std::string name = schedule.name_of(region);

  const auto cells = Cells::holding(consumer.accesses_to(region), ids_of(consumer.range));
  if (!cells || !cells->are_tiled() || reads_through_cache(consumer, region)) {
    return fmt::format("its work-items do not each have an element of {} to themselves", name);
  }
  const Argument* output = plain_output(producer, region);
  if (output == nullptr || !output->coverage.bytes.contains(cells->bytes())) {
    return fmt::format("each element of {} may not be written exactly once", name);
  }
  std::size_t copies = 0;
  for (const Access* store : producer.accesses_to(region)) {
    if (!is_of_whole_tiles(*store, *cells)) {
      return fmt::format("{} is written in other pieces than it is read", name);
    }
    copies += store->size / cells->tile_size();
  }
  if (auto refusal = Splice::refusal_for(consumer, producer, copies)) return refusal;
  if (!pays(schedule.machine(), producer, consumer, *cells)) {
    return "too few work-items would be left to do its work";
  }
  const auto slot = schedule.meeting_place(producer_slot, consumer_slot);
  if (!slot) return "a step between them must stay there";

  Splice splice;
  splice.rely_on(output->coverage_reliance);
  // Where the consumer is sure to replace them, the producer's values need not reach memory.
  Reliance reliance;
  const bool is_replaced = overwrites(consumer, region, reliance);
  splice.rely_on(std::move(reliance));
  const Splice::Part consumer_part = add_consumer(splice, consumer, region, *cells);
  const auto edit = [&](ir::Builder& builder, const Access& store, ir::Instruction instruction,
                        ir::Value) {
    const ir::Value tiles = Splice::new_tile(builder, store.size);
    Splice::store_privately(builder, instruction, tiles);
    if (!is_replaced) builder.insert(std::move(instruction));
    for (std::uint32_t start = 0; start < store.size; start += cells->tile_size()) {
      const auto location = cells->locate(builder, store.offset.value_or(Sum{}) + start,
                                          store.guards, schedule.memory_of(region).size);
      if (!location.owner) continue;
      const ir::Value tile = builder.offset(tiles, builder.constant(ir::Type::I64, start));
      Splice::call(builder, consumer_part, tile, *location.owner);
    }
  };
  const Splice::Part part = splice.add(producer, {&region, 1}, edit);
  Step fused = std::move(splice).finish(producer.range, part);
  schedule.replace_pair(producer_slot, consumer_slot, *slot, std::move(fused));
  forward_stores(schedule, *slot, shared);
  return std::nullopt;
}

}  // namespace gantry::fusion
