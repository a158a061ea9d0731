#include <fmt/core.h>

#include <cstring>

#include "fusion/rewrites.hpp"

namespace gantry::fusion {
namespace {

// One buffer that the producer writes.
struct Output {
  Region region;
  Cells cells;
  std::vector<Slot> readers;
  // The bytes that repeat wherever the producer writes nothing. Empty if it writes all of it.
  std::string background;
};

// What the region holds wherever the producer leaves it alone, if that is known.
std::optional<std::string> find_background(const Schedule& schedule, Slot slot,
                                           const Argument& output, Reliance& reliance) {
  const Region& region = output.region;
  const auto [writer, is_sure] = schedule.last_writer(region, slot);
  if (!is_sure) return std::nullopt;
  if (writer) {
    const Step& fill = schedule[*writer];
    if (!fill.is_fill || !overwrites(fill, region, reliance)) return std::nullopt;
    const std::string_view pattern = fill.arguments[1].value;
    if (pattern.empty() || fill.arguments[0].region.bytes.low % std::ssize(pattern) != 0) {
      return std::nullopt;
    }
    reliance.insert(fill.arguments[1].origin);
    return std::string(pattern);
  }
  const gantry_graph_memory& memory = schedule.memory_of(region);
  if (memory.lifetime == GANTRY_LIFETIME_REPLAY) return std::string(1, '\0');
  if (memory.pattern_size == 0 || !output.coverage.is_fixed ||
      schedule.is_written_between(region, slot, schedule.size())) {
    return std::nullopt;
  }
  reliance.insert(output.coverage_reliance.begin(), output.coverage_reliance.end());
  return std::string(memory.pattern, memory.pattern + memory.pattern_size);
}

// The shortest distance at which the bytes repeat.
Wide period_of(const std::string& pattern) {
  return pattern.empty() ? 1 : (pattern + pattern).find(pattern, 1);
}

// Whether every tile starts at the same place in the pattern.
bool suits_tiles(const std::string& pattern, const Cells& cells) {
  const Wide period = period_of(pattern);
  return cells.tile_size() % period == 0 && cells.bytes().low % period == 0;
}

class ProducerInliner {
 public:
  ProducerInliner(Schedule& schedule, Slot slot)
      : schedule_(schedule), slot_(slot), producer_(schedule[slot]) {}

  Refusal run() {
    if (producer_.uses_groups) return "it uses work-groups";
    for (const Access& access : producer_.footprint.accesses) {
      if (!access.is_plain) return "it has atomic or volatile accesses";
    }
    for (const Argument& argument : producer_.arguments) {
      if (auto refusal = argument.writes() ? add_output(argument) : std::nullopt) return refusal;
    }
    if (readers_.empty()) return "nothing reads what it writes";
    for (const Slot reader : readers_) {
      if (auto refusal = check_reader(reader)) return refusal;
    }
    if (!pays()) return "working its values out again would cost more than loading them";
    for (const Slot reader : readers_) schedule_.put(reader, inline_into(schedule_[reader]));
    schedule_.remove(slot_);
    return std::nullopt;
  }

 private:
  Refusal add_output(const Argument& argument) {
    const Region& region = argument.region;
    const std::string name = schedule_.name_of(region);
    const auto stores = producer_.accesses_to(region);
    const auto is_own = [&](const Access* access) {
      return !access->reads && &producer_.arguments[access->parameter] == &argument;
    };
    if (!std::ranges::all_of(stores, is_own)) return fmt::format("it also reads {}", name);
    const auto readers = schedule_.readers_of(region, slot_, reliance_);
    if (!readers) {
      const bool is_outside = schedule_.memory_of(region).lifetime == GANTRY_LIFETIME_OUTSIDE;
      return fmt::format(fmt::runtime(is_outside ? "{} is not a temporary" : "{} is needed later"),
                         name);
    }
    const auto cells = Cells::holding(stores, ids_making(stores, producer_.range));
    if (!cells || !cells->are_tiled()) {
      return fmt::format("an index of {} does not tell which work-item writes there", name);
    }
    Output output{region, *cells, *readers};
    if (!overwrites(producer_, region, reliance_)) {
      output.background = find_background(schedule_, slot_, argument, reliance_).value_or("");
      if (output.background.empty() || !suits_tiles(output.background, *cells)) {
        return fmt::format("it may not write all of {}", name);
      }
    }
    readers_.insert(readers->begin(), readers->end());
    outputs_.push_back(std::move(output));
    return std::nullopt;
  }

  // How many tiles a load touches. None if it may straddle two at a place that is not fixed.
  static std::optional<std::uint32_t> tile_count(const Access& load, const Output& output) {
    const Cells& cells = output.cells;
    if (!load.offset || !load.is_plain) return std::nullopt;
    if (const auto place = cells.place_in_tile(*load.offset)) {
      if (*place % ir::byte_size(load.scalar) != 0) return std::nullopt;
      return (*place + load.size + cells.tile_size() - 1) / cells.tile_size();
    }
    // Outside the cells such a place is not worked out, so the background must be alike at each.
    const Wide alignment = cells.alignment_in_tile(*load.offset);
    if (alignment % load.size != 0 || alignment % period_of(output.background) != 0)
      return std::nullopt;
    return 1;
  }

  Refusal check_reader(Slot slot) {
    const Step& reader = schedule_[slot];
    const std::string name = schedule_.name_of(reader);
    if (!reader.code) return fmt::format("{} {}", name, reader.obstacle);
    for (const Argument& argument : producer_.arguments) {
      if (argument.access != 0 && argument.region.memory >= 0 &&
          (reader.writes(argument.region) ||
           schedule_.is_written_between(argument.region, slot_, slot))) {
        return fmt::format("{} changes meanwhile", schedule_.name_of(argument.region));
      }
    }
    std::size_t copies = 0;
    double cost = 0;
    for (const Output& output : outputs_) {
      if (std::ranges::count(output.readers, slot) == 0) continue;
      for (const Access* load : reader.accesses_to(output.region)) {
        const auto tiles = tile_count(*load, output);
        if (!tiles || reader.kernel().parameters[load->parameter].opaque != GANTRY_OPAQUE_NONE ||
            !output.region.bytes.contains(reader.arguments[load->parameter].region.bytes)) {
          return fmt::format("{} does not read {} element by element", name,
                             schedule_.name_of(output.region));
        }
        copies += *tiles;
        cost += *tiles * added_cost(*load, output);
      }
    }
    time_inlined_ +=
        schedule_.machine().time_to_compute(cost * reader.item_count(), reader.item_count());
    return Splice::refusal_for(producer_, reader, copies);
  }

  // Of one work-item, among those that make neighbouring elements of the output.
  double cost_of_making(const Output& output) const {
    const auto axis = output.cells.closest_axis();
    return producer_.footprint.cost +
           (axis ? cost_of_scattered_loads(producer_.footprint, *axis) : 0);
  }

  // For each work-item of the reader, and each tile that the load touches.
  double added_cost(const Access& load, const Output& output) const {
    const double cost_of_load = 1 + (output.cells.tile_size() / 4.0);
    return load.count.value_or(kGuessedTrips * kGuessedTrips) *
           (cost_of_making(output) - cost_of_load);
  }

  bool pays() const {
    double bytes = 0;
    for (const Output& output : outputs_) {
      bytes += output.cells.count() * output.cells.tile_size() *
               static_cast<double>(1 + output.readers.size());
    }
    // Each reader but one now reads the producer's inputs once more.
    for (const Argument& input : producer_.arguments) {
      if (input.reads())
        bytes -= static_cast<double>(input.region.bytes.count() * (readers_.size() - 1));
    }
    const double items = producer_.item_count();
    return time_inlined_ <=
           schedule_.machine().time_apart(bytes) +
               schedule_.machine().time_to_compute(items * cost_of_making(outputs_.front()), items);
  }

  // The producer's work-item, writing that one output to its tile and nothing else anywhere.
  Splice::Part add_producer(Splice& splice, const Output& output) const {
    std::vector<Region> all;
    all.reserve(outputs_.size());
    for (const Output& each : outputs_) all.push_back(each.region);
    return splice.add(
        producer_, all,
        [&](ir::Builder& builder, const Access& store, ir::Instruction instruction,
            ir::Value tile) {
          if (producer_.arguments[store.parameter].region != output.region) return;
          const ir::Value place = emit(builder, output.cells.place_in_cell(store), ir::Type::I64);
          Splice::store_privately(builder, std::move(instruction), builder.offset(tile, place));
        });
  }

  static void paint_background(ir::Builder& builder, ir::Value tile, const Output& output,
                               ir::Type scalar) {
    const std::uint32_t size = output.cells.tile_size();
    const ir::Type type =
        ir::integer_type(size % ir::byte_size(scalar) == 0 ? ir::bit_width(scalar) : 8);
    std::string bytes;
    while (bytes.size() < size) bytes += output.background;
    for (std::uint32_t place = 0; place < size; place += ir::byte_size(type)) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &bytes[place], ir::byte_size(type));
      const ir::Value address = builder.offset(tile, builder.constant(ir::Type::I64, place));
      Splice::store_privately(builder,
                              {.op = ir::Op::Store,
                               .operands = {address, builder.constant(type, bits)},
                               .location = builder.location()},
                              address);
    }
  }

  void emit_load(ir::Builder& builder, const Access& load, ir::Instruction instruction,
                 const Output& output, Splice::Part part) const {
    const std::uint32_t tile_size = output.cells.tile_size();
    const std::uint32_t count = tile_count(load, output).value_or(1);
    const Sum offset = load.offset.value_or(Sum{});
    const ir::Value tiles = Splice::new_tile(builder, std::uint64_t{count} * tile_size);
    Sum place = Sum::of(output.cells.place_in_tile(offset).value_or(0));
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint64_t start = std::uint64_t{i} * tile_size;
      const ir::Value tile = builder.offset(tiles, builder.constant(ir::Type::I64, start));
      auto location = output.cells.locate(builder, offset + start, load.guards,
                                          schedule_.memory_of(output.region).size);
      if (!output.background.empty()) paint_background(builder, tile, output, load.scalar);
      if (!location.owner) continue;
      if (output.background.empty()) location.owner->exists.reset();
      if (i == 0) place = location.place;
      Splice::call(builder, part, tile, *location.owner);
    }
    Splice::load_privately(builder, std::move(instruction),
                           builder.offset(tiles, emit(builder, place, ir::Type::I64)));
  }

  Step inline_into(const Step& reader) const {
    Splice splice;
    splice.rely_on(reliance_);
    std::vector<Region> regions;
    std::vector<std::pair<const Output*, Splice::Part>> sources;
    for (const Output& output : outputs_) {
      if (!reader.reads(output.region)) continue;
      regions.push_back(output.region);
      sources.emplace_back(&output, add_producer(splice, output));
    }
    const auto edit = [&](ir::Builder& builder, const Access& load, ir::Instruction instruction,
                          ir::Value) {
      const auto [output, part] = *std::ranges::find_if(sources, [&](const auto& source) {
        return source.first->region.overlaps(reader.arguments[load.parameter].region);
      });
      emit_load(builder, load, std::move(instruction), *output, part);
    };
    const Splice::Part part = splice.add(reader, regions, edit);
    return std::move(splice).finish(reader.range, part);
  }

  Schedule& schedule_;
  Slot slot_;
  const Step& producer_;
  std::vector<Output> outputs_;
  std::set<Slot> readers_;
  Reliance reliance_;
  double time_inlined_ = 0;
};

}  // namespace

Refusal inline_producer(Schedule& schedule, Slot producer) {
  return ProducerInliner(schedule, producer).run();
}

}  // namespace gantry::fusion
