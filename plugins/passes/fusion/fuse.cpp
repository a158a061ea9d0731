#include "fusion/fuse.hpp"

#include <fmt/format.h>

#include <functional>
#include <map>

#include "fusion/rewrites.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::fusion {
namespace {

// The last writers of what a step uses, latest first.
std::set<Slot, std::greater<>> sources_of(const Schedule& schedule, Slot slot) {
  std::set<Slot, std::greater<>> sources;
  for (const Argument& argument : schedule[slot].arguments) {
    if (argument.region.memory < 0 || argument.access == 0) continue;
    if (const auto writer = schedule.last_writer(argument.region, slot).slot)
      sources.insert(*writer);
  }
  return sources;
}

bool feeds(const Step& source, const Step& step) {
  return std::ranges::any_of(source.arguments, [&](const Argument& argument) {
    return argument.writes() && step.reads(argument.region);
  });
}

class Fuser {
 public:
  explicit Fuser(const gantry_fusion_request& request) : request_(request), schedule_(request) {}

  void run() {
    for (const bool with_groups : {false, true}) {
      with_groups_ = with_groups;
      sweep_pairs(join, join_refusals_);
      sweep_producers();
      sweep_pairs(inline_consumer, consumer_refusals_);
    }
    drop_unread_fills();
  }

  void answer(const gantry_fusion_sink& sink) {
    std::set<std::string> said;
    const auto explain = [&](const std::string& line) {
      if (said.insert(line).second) sink.explain(sink.context, line.c_str());
    };
    for (Slot slot = 0; slot < schedule_.size(); ++slot) {
      if (!schedule_.has(slot)) continue;
      const Step& step = schedule_[slot];
      if (step.originals.size() == 1) {
        answer_with_original(step, sink);
      } else {
        answer_with_launch(step, sink);
        explain(describe_fused(step));
      }
      for (const Slot source : sources_of(schedule_, slot)) {
        if (!schedule_[source].is_fill && feeds(schedule_[source], step))
          explain(describe_unfused(source, slot));
      }
    }
    for (std::uint32_t memory = 0; memory < request_.memory_count; ++memory) {
      if (request_.memories[memory]->lifetime == GANTRY_LIFETIME_GRAPH &&
          schedule_.is_written_before_read(static_cast<std::int32_t>(memory), reliance_)) {
        sink.shorten_lifetime(sink.context, memory);
      }
    }
    for (const auto& [step, argument] : reliance_) sink.rely_on(sink.context, {step, argument});
  }

 private:
  using PairRefusals = std::map<std::pair<Slot, Slot>, std::string>;

  bool is_in_play(Slot slot) const {
    return schedule_[slot].code && (with_groups_ || !schedule_[slot].uses_groups);
  }

  void sweep_pairs(Refusal (*rewrite)(Schedule&, Slot, Slot), PairRefusals& refusals) {
    const auto fuses_with_a_source = [&](Slot slot) {
      return std::ranges::any_of(sources_of(schedule_, slot), [&](Slot source) {
        if (!is_in_play(source)) return false;
        const Refusal refusal = rewrite(schedule_, source, slot);
        if (refusal) refusals[{source, slot}] = *refusal;
        return !refusal;
      });
    };
    for (Slot slot = 0; slot < schedule_.size(); ++slot) {
      while (is_in_play(slot) && fuses_with_a_source(slot)) continue;
    }
  }

  void sweep_producers() {
    // In the first round, a producer that a kernel with groups reads waits for its own sources.
    std::set<Slot> waiting;
    for (Slot slot = 0; slot < schedule_.size(); ++slot) {
      if (schedule_.has(slot) && !is_in_play(slot)) waiting.merge(sources_of(schedule_, slot));
    }
    for (Slot slot = 0; slot < schedule_.size(); ++slot) {
      if (!is_in_play(slot) || (!with_groups_ && waiting.contains(slot))) continue;
      if (const Refusal refusal = inline_producer(schedule_, slot))
        producer_refusals_[slot] = *refusal;
    }
  }

  void drop_unread_fills() {
    for (Slot slot = 0; slot < schedule_.size(); ++slot) {
      if (!schedule_[slot].is_fill) continue;
      Reliance reliance;
      const auto readers =
          schedule_.readers_of(schedule_[slot].arguments[0].region, slot, reliance);
      if (!readers || !readers->empty()) continue;
      reliance_.merge(reliance);
      schedule_.remove(slot);
    }
  }

  void answer_with_original(const Step& step, const gantry_fusion_sink& sink) {
    sink.keep(sink.context, step.originals.front());
    // Other steps were fused in the belief that it makes none of the accesses that were ruled out.
    const gantry_graph_step& given = *request_.steps[step.originals.front()];
    for (std::uint32_t i = 0; i < given.argument_count; ++i) {
      if ((given.arguments[i].access & ~step.arguments[i].access) == 0) continue;
      reliance_.insert(step.reliance.begin(), step.reliance.end());
    }
  }

  void answer_with_launch(const Step& step, const gantry_fusion_sink& sink) {
    const std::string bytes = ir::serialize(*step.code);
    auto manifest = manifests_.find(bytes);
    if (manifest == manifests_.end()) {
      ir::verify(*step.code);
      manifest = manifests_.try_emplace(bytes, *step.code).first;
    }
    std::vector<gantry_argument_origin> origins;
    for (std::size_t i = 0; i < step.arguments.size(); ++i) {
      if (step.kernel().parameters[i].hidden != GANTRY_HIDDEN_NONE) break;
      origins.push_back({step.arguments[i].origin.first, step.arguments[i].origin.second});
    }
    const gantry_fused_launch launch{
        .struct_size = sizeof(gantry_fused_launch),
        .ir = sdk::bytes_of(bytes),
        .manifest = &manifest->second.get(),
        .range = step.range,
        .argument_count = static_cast<std::uint32_t>(origins.size()),
        .arguments = origins.data(),
        .step_count = static_cast<std::uint32_t>(step.originals.size()),
        .steps = step.originals.data()};
    sink.launch(sink.context, &launch);
    reliance_.insert(step.reliance.begin(), step.reliance.end());
  }

  std::string describe_fused(const Step& step) const {
    std::vector<std::string> gone;
    for (const std::uint32_t original : step.originals) {
      const gantry_graph_step& given = *request_.steps[original];
      for (const gantry_step_argument& argument :
           std::span(given.arguments, given.argument_count)) {
        if (argument.memory < 0 || schedule_.is_used(argument.memory) ||
            request_.memories[argument.memory]->lifetime == GANTRY_LIFETIME_OUTSIDE) {
          continue;
        }
        const std::string name = schedule_.name_of(Region{.memory = argument.memory});
        if (std::ranges::count(gone, name) == 0) gone.push_back(name);
      }
    }
    const std::string fused = "fused " + schedule_.full_name_of(step);
    return gone.empty() ? fused : fmt::format("{}, which removes {}", fused, fmt::join(gone, ", "));
  }

  std::string describe_unfused(Slot source, Slot slot) const {
    const std::string first = schedule_.name_of(schedule_[source]);
    const std::string second = schedule_.name_of(schedule_[slot]);
    std::string line = fmt::format("not fused: {} and {}", first, second);
    if (!schedule_[source].code)
      return fmt::format("{}: the first {}", line, schedule_[source].obstacle);
    if (!schedule_[slot].code)
      return fmt::format("{}: the second {}", line, schedule_[slot].obstacle);
    if (schedule_[source].uses_groups && schedule_[slot].uses_groups)
      return line + ": both use work-groups";
    const auto add = [&](const auto& refusals, const auto& key, std::string_view way) {
      const auto found = refusals.find(key);
      if (found != refusals.end()) line += fmt::format("\n  {}: {}", way, found->second);
    };
    add(join_refusals_, std::pair(source, slot), "not one after the other");
    add(producer_refusals_, source, "the first not at the second's loads");
    add(consumer_refusals_, std::pair(source, slot), "the second not at the first's stores");
    std::set<std::string> varying = varying_indices(schedule_[source]);
    varying.merge(varying_indices(schedule_[slot]));
    if (!varying.empty()) {
      line += fmt::format("\n  no proof rests on '{}', which may change at any run",
                          fmt::join(varying, "', '"));
    }
    return line;
  }

  const gantry_fusion_request& request_;
  Schedule schedule_;
  bool with_groups_ = false;
  PairRefusals join_refusals_;
  std::map<Slot, std::string> producer_refusals_;
  PairRefusals consumer_refusals_;
  Reliance reliance_;
  std::map<std::string, ir::Manifest> manifests_;
};

}  // namespace

void fuse(const gantry_fusion_request& request, const gantry_fusion_sink& answer) {
  Fuser fuser(request);
  fuser.run();
  fuser.answer(answer);
}

}  // namespace gantry::fusion
