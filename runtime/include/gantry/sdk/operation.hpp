// Named operations. gantry/plugin/operation.h has the contracts.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "gantry/plugin/operation.h"
#include "gantry/sdk/options.hpp"

namespace gantry::sdk {

struct OperationDescription {
  const char* name = nullptr;
  const char* help = "";
  const char* backend = nullptr;           // Null: every backend.
  std::int32_t priority = 0;               // Versions with a higher one are asked first.
  std::vector<const char*> operands = {};  // Outputs first.
  std::vector<Option> options = {};
  const char* version = nullptr;  // Null: the plugin's name.
  std::uint32_t output_count = 1;
  bool works_in_place = false;  // An output may be the very same bytes as an input.
};

struct OperationRequest {
  std::span<const gantry_operand> operands;
  Options options;
  const gantry_device_info& device;
  bool is_last_resort = false;  // No other version will be asked.
};

// Collects an operation's steps, in order.
class Answer {
 public:
  explicit Answer(const gantry_answer_sink& sink) : sink_(sink) {}

  // Returns its index as a gantry_plan_argument::buffer.
  std::int32_t temporary(std::uint64_t size) const { return sink_.temporary(sink_.context, size); }

  // Sets `struct_size`.
  void launch(gantry_plan_launch step) const {
    step.struct_size = sizeof step;
    sink_.launch(sink_.context, &step);
  }

  void prefer_if_fused() const { sink_.prefer_if_fused(sink_.context); }

  // Adds an opaque call, `enqueue(D& device, Q& queue, const gantry_region* buffers)`, where D and
  // Q are the classes of this operation's backend.
  template <typename D, typename Q, std::invocable<D&, Q&, const gantry_region*> Enqueue>
  void call(Enqueue enqueue) const {
    const gantry_opaque_call step{.struct_size = sizeof(gantry_opaque_call),
                                  .state = new Enqueue(std::move(enqueue)),
                                  .enqueue = invoke<D, Q, Enqueue>,
                                  .destroy = detail::destroy<Enqueue>};
    sink_.call(sink_.context, &step);
  }

 private:
  template <typename D, typename Q, typename Enqueue>
  static gantry_status invoke(void* state, void* device, void* queue, const gantry_region* buffers,
                              const gantry_sink* error) {
    using detail::as;
    return guard(error, [&] { as<Enqueue>(state)(as<D>(device), as<Q>(queue), buffers); });
  }

  const gantry_answer_sink& sink_;
};

// Throwing GANTRY_ERROR_UNSUPPORTED or GANTRY_ERROR_UNAVAILABLE passes the request on. An optional
// `probe(const gantry_device_info&)` throws if the version can serve nothing on that device.
template <typename T>
concept Operation = requires(T& operation, const OperationRequest& request, Answer answer) {
  { operation.describe() } -> std::same_as<OperationDescription>;
  operation.answer(request, answer);
};

namespace detail {

template <Operation T>
struct OperationFactory {
  static gantry_status answer(void* self, const gantry_operation_request* request,
                              const gantry_answer_sink* sink, const gantry_sink* error) {
    return guard(error, [&] {
      const OperationRequest typed{.operands = {request->operands, request->operand_count},
                                   .options = Options(request->options),
                                   .device = *request->device,
                                   .is_last_resort = request->is_last_resort};
      as<T>(self).answer(typed, Answer(*sink));
    });
  }

  static gantry_status probe([[maybe_unused]] void* self,
                             [[maybe_unused]] const gantry_device_info* device,
                             const gantry_sink* error) {
    return guard(error, [&] {
      if constexpr (requires(T& version) { version.probe(*device); }) as<T>(self).probe(*device);
    });
  }

  T operation;
  OperationDescription description = operation.describe();
  std::vector<const char*> operands = null_terminated(description.operands);
  std::vector<const gantry_option*> schema = declarations(description.options);
  gantry_operation_factory table{.struct_size = sizeof(gantry_operation_factory),
                                 .priority = description.priority,
                                 .name = description.name,
                                 .backend = description.backend,
                                 .help = description.help,
                                 .operand_names = operands.data(),
                                 .option_count = static_cast<uint32_t>(schema.size()),
                                 .options = schema.data(),
                                 .self = &operation,
                                 .answer = answer,
                                 .version = description.version,
                                 .output_count = description.output_count,
                                 .works_in_place = description.works_in_place,
                                 .probe = probe};
};

}  // namespace detail
}  // namespace gantry::sdk
