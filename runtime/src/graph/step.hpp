// A graph's steps as they were recorded, with their present arguments.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernel/program.hpp"
#include "memory/buffer.hpp"
#include "operation/plan_cache.hpp"

namespace gantry::core {

// An argument that has been checked, and owns what it names. Numbers have become bytes.
struct Value {
  static Value of_buffer(Buffer& buffer) { return {.buffer = Ref(buffer)}; }
  static Value of_bytes(const void* data, std::size_t size) {
    return {.kind = GANTRY_ARGUMENT_BYTES, .bytes = {static_cast<const char*>(data), size}};
  }

  Block* block() const { return buffer ? buffer->block() : nullptr; }
  std::uint64_t size() const { return buffer ? buffer->bytes() : local_size + bytes.size(); }
  // Whether a plan that was made with this one suits the other, if it overlaps the same buffers.
  bool has_shape_of(const Value& other) const;

  gantry_argument_kind kind = GANTRY_ARGUMENT_BUFFER;
  Ref<Buffer> buffer{};  // Also an image's.
  std::string bytes{};   // Also a sampler's.
  std::uint64_t local_size = 0;
  gantry_image image{};
  gantry_sampler sampler{};
};

struct Argument {
  // What the present plan has made of it.
  struct Planned {
    std::int32_t memory = -1;
    std::uint64_t offset = 0;  // Within that memory.
    bool is_written = false;
    bool is_relied_on = false;
    bool has_changed = false;
    Ref<Buffer> placed{};                // The memory that stands in for a temporary.
    std::vector<std::uint32_t> users{};  // The final work that takes it.
  };

  Buffer* buffer() const { return (planned.placed ? planned.placed : value.buffer).get(); }

  Value value;
  std::uint32_t step = 0;
  bool varies = false;
  Planned planned{};
  std::string name{};  // The host's for its buffer, if any.
};

// Arguments as a launch of `kernel` takes them. It points into them.
class LaunchArguments {
 public:
  LaunchArguments(const KernelCode& kernel, std::size_t count);
  void add(const Argument& argument);

  std::span<gantry_argument> get() { return arguments_; }

 private:
  const KernelCode& kernel_;
  std::vector<gantry_argument> arguments_;
  std::vector<gantry_image> images_;
};

// Its functions throw what the stream's would.
struct Step {
  enum class Kind { Launch, Operation, Copy, Fill };

  struct Operation {
    OperationRequest request;
    std::shared_ptr<const Plan> fusable;  // One that is to be preferred if it can be fused.
    std::shared_ptr<const Plan> usual;    // Asked for only when it is needed.
  };

  static Step launch(Device& device, Kernel& kernel, const gantry_range& range, bool round_up,
                     std::span<const gantry_argument> given);
  static Step run(PlanCache& plans, std::string_view name, std::span<const gantry_array> operands,
                  std::span<const gantry_operation_setting> settings, bool may_fuse);
  static Step copy(Buffer& destination, Buffer& source);
  static Step fill(Device& device, Buffer& buffer, const gantry_argument& value);

  // What argument `index` would be with `given` in its place. Whether the ends of a copy overlap is
  // left for later, so that they can be swapped.
  Value checked_value(Device& device, std::size_t index, const gantry_argument& given) const;

  Kind kind;
  std::vector<Argument> arguments{};
  Ref<Kernel> kernel{};
  gantry_range range{};
  bool round_up = false;
  std::unique_ptr<Operation> operation{};
  std::string name{};  // The host's, if any.
};

}  // namespace gantry::core
