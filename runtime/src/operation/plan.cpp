#include "operation/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>
#include <memory_resource>
#include <utility>

#include "launch/binding.hpp"
#include "launch/launch.hpp"
#include "operation/settled_plan.hpp"
#include "registry/call.hpp"

namespace gantry::core {

std::span<const gantry_argument> Plan::Launch::arguments_for(std::span<Buffer* const> buffers,
                                                             Scratch& scratch) const {
  const auto given = scratch.take<gantry_argument>(arguments.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto& [buffer, size, value] = arguments[i];
    if (buffer >= 0) {
      given[i] = {.kind = GANTRY_ARGUMENT_BUFFER, .buffer = buffers[buffer]};
    } else {
      given[i] = {.kind = value.empty() ? GANTRY_ARGUMENT_LOCAL : GANTRY_ARGUMENT_BYTES,
                  .size = size,
                  .data = value.data()};
    }
  }
  return given;
}

struct Plan::Call final : Resource {
  Call(const Driver& owner, const char* operation, const gantry_opaque_call& call)
      : driver(owner), name(operation), table(call) {}
  ~Call() override {
    if (table.destroy != nullptr && driver.may_destroy(table.state)) table.destroy(table.state);
  }

  void enqueue(void* queue, const gantry_region* buffers) const {
    call_plugin(table.enqueue, table.state, driver.handle(), queue, buffers);
  }

  const Driver& driver;
  const char* name;
  gantry_opaque_call table;
};

// The context of an answer's sink.
struct Plan::Collector {
  static std::int32_t temporary(void* context, std::uint64_t size) noexcept {
    auto& self = *static_cast<Collector*>(context);
    const std::size_t index = self.plan.operand_count_ + self.plan.temporaries_.size();
    self.failure.catch_from([&] { self.plan.temporaries_.push_back(size); });
    return static_cast<std::int32_t>(index);
  }
  static void launch(void* context, const gantry_plan_launch* step) noexcept {
    auto& self = *static_cast<Collector*>(context);
    self.failure.catch_from([&] { self.plan.add_launch(read_sized(step), self.build); });
  }
  static void call(void* context, const gantry_opaque_call* step) noexcept {
    auto& self = *static_cast<Collector*>(context);
    self.failure.catch_from([&] {
      Call given(self.device.driver(), self.plan.version_.factory.name, read_sized(step));
      auto owned = std::make_unique<Call>(given.driver, given.name, given.table);
      given.table.destroy = nullptr;  // Until here, a lack of memory would have ended its state.
      self.plan.steps_.emplace_back(self.device.graveyard().share(std::move(owned)));
    });
  }

  static void prefer_if_fused(void* context) noexcept {
    static_cast<Collector*>(context)->plan.is_preferred_if_fused_ = true;
  }

  Plan& plan;
  Device& device;
  const Build& build;
  DeferredFailure failure{};
};

Plan::Plan(Device& device, const Operation& version, const gantry_operation_request& request,
           const Build& build)
    : version_(version), operand_count_(request.operand_count) {
  Collector collector{*this, device, build};
  const gantry_answer_sink sink{sizeof sink,       &collector,      Collector::temporary,
                                Collector::launch, Collector::call, Collector::prefer_if_fused};
  call_plugin(version.factory.answer, version.factory.self, &request, &sink);
  collector.failure.rethrow();
}

Plan::~Plan() { delete settled_.load(); }

gantry_program_source source_of(const gantry_plan_launch& step) {
  if (step.kernel == nullptr || step.source.data == nullptr) {
    throw Error(GANTRY_ERROR_INTERNAL, "its plan has a launch with no kernel or no source");
  }
  return {sizeof(gantry_program_source),
          "<operation>",
          step.source.data,
          step.source.size,
          step.language,
          step.options};
}

void Plan::add_launch(const gantry_plan_launch& step, const Build& build) {
  Launch added{.module = build(source_of(step)), .range = step.range};
  added.kernel = &added.module->kernel(step.kernel);
  for (const auto& [buffer, size, value] : std::span(step.arguments, step.argument_count)) {
    if (std::cmp_greater_equal(buffer, operand_count_ + temporaries_.size())) {
      throw Error(GANTRY_ERROR_INTERNAL,
                  fmt::format("its plan names buffer {}, which it lacks", buffer));
    }
    const bool has_value = buffer < 0 && value != nullptr;
    added.arguments.push_back(
        {buffer, size, has_value ? std::string(static_cast<const char*>(value), size) : ""});
  }
  steps_.emplace_back(std::move(added));
}

bool Plan::needs_copy(std::span<Buffer* const> operands, std::size_t index) const {
  const Buffer& operand = *operands[index];
  const std::size_t outputs = version_.factory.output_count;
  for (std::size_t i = 0; i < std::min(index, outputs); ++i) {
    const Buffer& output = *operands[i];
    const Overlap shared = overlap(output, operand);
    if (shared == Overlap::Yes && index < outputs) {
      throw Error(
          GANTRY_ERROR_INVALID_ARGUMENT,
          fmt::format("operation '{}': its outputs {} and {} overlap", version_.factory.name,
                      version_.operand_names[i], version_.operand_names[index]));
    }
    if (shared == Overlap::No || index < outputs) continue;
    const bool is_in_place = shared == Overlap::Yes && output.address() == operand.address() &&
                             output.bytes() == operand.bytes();
    if (!is_in_place || !version_.factory.works_in_place) return true;
  }
  return false;
}

void Plan::run(Stream& stream, std::span<const gantry_array> operands) const {
  Scratch scratch;
  const auto buffers = scratch.take<Buffer*>(operands.size() + temporaries_.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    buffers[i] = static_cast<Buffer*>(operands[i].buffer);
    check_has_memory(buffers[i]->block());
  }
  const bool is_usual =
      SettledPlan::lie_as_usual(buffers.first(operands.size()), version_.factory.output_count);
  if (is_usual && temporaries_.empty()) return run_steps(stream, buffers, is_usual);
  run_with_added_buffers(stream, buffers, is_usual);
}

void Plan::run_with_added_buffers(Stream& stream, std::span<Buffer*> buffers, bool is_usual) const {
  std::array<std::byte, 2048> storage;
  std::pmr::monotonic_buffer_resource stack(storage.data(), storage.size());
  std::pmr::list<Buffer> added(&stack);
  const auto add_buffer = [&](std::uint64_t size) {
    return &added.emplace_back(stream.device(), GANTRY_MEMORY_DEVICE, GANTRY_DTYPE_NONE, size,
                               &stream.queue());
  };
  for (std::size_t i = 0; i < operand_count_; ++i) {
    if (is_usual || !needs_copy(buffers, i)) continue;
    Buffer& given = *buffers[i];
    buffers[i] = add_buffer(given.bytes());
    stream.copy(*buffers[i], given);
  }
  std::ranges::transform(temporaries_, buffers.subspan(operand_count_).begin(), add_buffer);
  run_steps(stream, buffers, is_usual);
}

void Plan::run_steps(Stream& stream, std::span<Buffer* const> buffers, bool is_usual) const {
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const auto* const step = std::get_if<Launch>(&steps_[i]);
    if (step == nullptr) {
      run(stream, *std::get<std::shared_ptr<Call>>(steps_[i]), buffers);
    } else if (!is_usual || !settled(buffers).launch(stream, i, buffers)) {
      // The operation has seen the types, and may well move floats about as integers.
      Scratch scratch;
      launch(stream, *step->kernel, step->range, kLaunchUntyped,
             step->arguments_for(buffers, scratch));
    }
  }
}

const SettledPlan& Plan::settled(std::span<Buffer* const> buffers) const {
  const SettledPlan* known = settled_.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto made = std::make_unique<SettledPlan>(*this, buffers);
  return settled_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

void Plan::run(Stream& stream, Call& call, std::span<Buffer* const> buffers) {
  Scratch scratch;
  const auto regions = scratch.take<gantry_region>(buffers.size());
  const auto resources = scratch.take<Resource*>(buffers.size() + 1);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    stream.admit(buffers[i]->block());
    regions[i] = buffers[i]->region();
    resources[i] = buffers[i]->block();
  }
  resources.back() = &call;
  void* const queue = stream.queue().handle();
  const auto enqueue = [&](const Error*) { call.enqueue(queue, regions.data()); };
  if (stream.queue().submit_through_now(std::cref(enqueue), resources)) return;
  stream.queue().submit_through([&call, queue, kept = std::vector(regions.begin(), regions.end())](
                                    const Error*) { call.enqueue(queue, kept.data()); },
                                resources, call.name);
}

}  // namespace gantry::core
