#include "operation/plan.hpp"

#include <fmt/core.h>

#include <utility>

#include "launch/launch.hpp"
#include "registry/call.hpp"

namespace gantry::core {

struct Plan::Call final : Resource {
  Call(const Driver& owner, const gantry_opaque_call& call) : driver(owner), table(call) {}
  ~Call() override {
    if (table.destroy != nullptr && driver.may_destroy(table.state)) table.destroy(table.state);
  }

  const Driver& driver;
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
      auto owned = std::make_unique<Call>(self.device.driver(), read_sized(step));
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
    : operand_count_(request.operand_count) {
  Collector collector{*this, device, build};
  const gantry_answer_sink sink{sizeof sink,       &collector,      Collector::temporary,
                                Collector::launch, Collector::call, Collector::prefer_if_fused};
  call_plugin(version.factory.answer, version.factory.self, &request, &sink);
  collector.failure.rethrow();
}

void Plan::add_launch(const gantry_plan_launch& step, const Build& build) {
  if (step.kernel == nullptr || step.source.data == nullptr) {
    throw Error(GANTRY_ERROR_INTERNAL, "its plan has a launch with no kernel or no source");
  }
  Launch added{.module = build({sizeof(gantry_program_source), "<operation>", step.source.data,
                                step.source.size, step.language, step.options}),
               .range = step.range};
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

void Plan::run(Stream& stream, std::span<const gantry_array> operands) const {
  std::vector<Ref<Buffer>> buffers;
  buffers.reserve(operands.size() + temporaries_.size());
  // The operation has seen the types, and may well move floats about as integers.
  for (const gantry_array& operand : operands) {
    buffers.push_back(static_cast<Buffer*>(operand.buffer)->reinterpret(GANTRY_DTYPE_NONE));
  }
  for (const std::uint64_t size : temporaries_) {
    buffers.push_back(Ref<Buffer>::make(stream.device(), GANTRY_MEMORY_DEVICE, GANTRY_DTYPE_NONE,
                                        size, &stream.queue()));
  }
  for (const auto& step : steps_) {
    std::visit([&](const auto& which) { run(stream, which, buffers); }, step);
  }
}

void Plan::run(Stream& stream, const Launch& step, std::span<const Ref<Buffer>> buffers) {
  std::vector<gantry_argument> arguments;
  arguments.reserve(step.arguments.size());
  for (const auto& [buffer, size, value] : step.arguments) {
    if (buffer >= 0) {
      arguments.push_back({.kind = GANTRY_ARGUMENT_BUFFER, .buffer = buffers[buffer].get()});
    } else {
      arguments.push_back({.kind = value.empty() ? GANTRY_ARGUMENT_LOCAL : GANTRY_ARGUMENT_BYTES,
                           .size = size,
                           .data = value.data()});
    }
  }
  launch(stream, *step.kernel, step.range, /*flags=*/0, arguments);
}

void Plan::run(Stream& stream, const std::shared_ptr<Call>& step,
               std::span<const Ref<Buffer>> buffers) {
  std::vector<gantry_region> regions;
  std::vector<Resource*> resources{step.get()};
  for (const Ref<Buffer>& buffer : buffers) {
    stream.admit(buffer->block());
    regions.push_back(buffer->region());
    resources.push_back(buffer->block());
  }
  stream.queue().submit_through(
      [call = step.get(), queue = stream.queue().handle(),
       regions = std::move(regions)](const Error*) {
        call_plugin(call->table.enqueue, call->table.state, call->driver.handle(), queue,
                    regions.data());
      },
      resources);
}

}  // namespace gantry::core
