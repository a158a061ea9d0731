// What a backend opens: devices, queues, marks and kernels. gantry/plugin/device.h has the
// contracts. No class derives from anything, so a call through a table lands in the method itself.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "gantry/plugin/device.h"
#include "gantry/sdk/boundary.hpp"

namespace gantry::sdk {

// The class that a std::unique_ptr owns.
template <typename Pointer>
using Owned = typename Pointer::element_type;

template <typename T>
concept Mark = requires(T& mark, T& start, bool wait) {
  { mark.reached(wait) } -> std::same_as<bool>;
  { mark.seconds_since(start) } -> std::convertible_to<double>;
};

template <typename T>
concept Queue = requires(T& queue, std::span<const gantry_command> commands, bool timed) {
  queue.submit(commands);
  queue.finish();
  requires Mark<Owned<decltype(queue.mark(timed))>>;
};

// gantry_launch_command::kernel points to one of these.
template <typename T>
concept Kernel = requires(T& kernel) {
  { kernel.max_group_size() } -> std::convertible_to<std::uint32_t>;
};

// See gantry_replay.
struct Replay {
  std::span<const gantry_command> commands;
  std::span<const std::uint32_t> changed;
};

// `target` returns a reference to a string that the device keeps. `deallocate` must not throw.
// May also have `static constexpr std::uint32_t kTraits`, a set of gantry_trait;
// `std::string save(const Kernel&)`; `static std::uint64_t address(void* allocation) noexcept`; and
// `std::unique_ptr<Sequence> prepare(std::span<const gantry_command>)`, where a Sequence has
// `void replay(Queue&, const Replay&)`.
template <typename T>
concept Device = requires(T& device, gantry_memory_kind kind, std::uint64_t size, void* handle,
                          std::string_view code, const gantry_kernel_info& info) {
  { device.target() } -> std::same_as<const std::string&>;
  { device.allocate(kind, size) } -> std::same_as<gantry_allocation>;
  device.deallocate(handle);
  requires Queue<Owned<decltype(device.create_queue())>>;
  requires Kernel<Owned<decltype(device.load(code, info))>>;
};

class DeviceList {
 public:
  explicit DeviceList(const gantry_device_sink& sink) : sink_(sink) {}

  // Sets `struct_size`. The runtime copies the strings.
  void add(gantry_device_info info) const {
    info.struct_size = sizeof info;
    sink_.add(sink_.context, &info);
  }

 private:
  const gantry_device_sink& sink_;
};

// Calls the method of `handler` that has the command's name.
template <typename Handler>
void dispatch(const gantry_command& command, Handler& handler) {
  switch (command.kind) {
    case GANTRY_COMMAND_LAUNCH: return handler.launch(*command.launch);
    case GANTRY_COMMAND_COPY: return handler.copy(*command.copy);
    case GANTRY_COMMAND_UPLOAD: return handler.upload(*command.transfer);
    case GANTRY_COMMAND_DOWNLOAD: return handler.download(*command.transfer);
    case GANTRY_COMMAND_FILL: return handler.fill(*command.fill);
  }
  throw Error(GANTRY_ERROR_UNSUPPORTED, "the plugin is too old to know this kind of command");
}

namespace detail {

template <Queue Q>
struct QueueTable {
  using M = Owned<decltype(std::declval<Q&>().mark(true))>;

  static gantry_status submit(void* queue, const gantry_command* commands, size_t count,
                              const gantry_sink* error) {
    return guard(error, [&] { as<Q>(queue).submit(std::span(commands, count)); });
  }
  static gantry_status finish(void* queue, const gantry_sink* error) {
    return guard(error, [&] { as<Q>(queue).finish(); });
  }
  static gantry_status mark(void* queue, bool timed, void** made, const gantry_sink* error) {
    return guard(error, [&] { *made = as<Q>(queue).mark(timed).release(); });
  }
  static gantry_status check_mark(void* point, bool wait, bool* reached, const gantry_sink* error) {
    return guard(error, [&] { *reached = as<M>(point).reached(wait); });
  }
  static gantry_status seconds_between(void* start, void* end, double* seconds,
                                       const gantry_sink* error) {
    return guard(error, [&] { *seconds = as<M>(end).seconds_since(as<M>(start)); });
  }

  static constexpr gantry_queue_table kTable{.struct_size = sizeof(gantry_queue_table),
                                             .submit = submit,
                                             .finish = finish,
                                             .mark = mark,
                                             .check_mark = check_mark,
                                             .seconds_between = seconds_between,
                                             .destroy_mark = destroy<M>,
                                             .destroy = destroy<Q>};
};

template <Device D>
constexpr std::uint32_t traits_of() {
  if constexpr (requires { D::kTraits; }) return D::kTraits;
  return 0;
}

template <typename D, typename Q>
struct SequenceFunctions {
  // NOLINTNEXTLINE(readability-identifier-naming): they stand in for functions.
  static constexpr std::nullptr_t prepare = nullptr, replay = nullptr, discard = nullptr;
};

template <typename D, typename Q>
  requires requires { &D::prepare; }
struct SequenceFunctions<D, Q> {
  using S = Owned<decltype(std::declval<D&>().prepare(std::span<const gantry_command>{}))>;

  static gantry_status prepare(void* device, const gantry_command* commands, size_t count,
                               void** sequence, const gantry_sink* error) {
    return guard(error,
                 [&] { *sequence = as<D>(device).prepare(std::span(commands, count)).release(); });
  }
  static gantry_status replay(void* sequence, void* queue, const gantry_replay* now,
                              const gantry_sink* error) {
    const Replay typed{{now->commands, now->command_count}, {now->changed, now->changed_count}};
    return guard(error, [&] { as<S>(sequence).replay(as<Q>(queue), typed); });
  }
  static void discard(void* sequence) noexcept { destroy<S>(sequence); }
};

template <Device D>
struct DeviceTable {
  using Q = Owned<decltype(std::declval<D&>().create_queue())>;
  using K = Owned<decltype(std::declval<D&>().load(std::string_view{}, gantry_kernel_info{}))>;

  static const char* target(void* device) noexcept { return as<D>(device).target().c_str(); }
  static gantry_status allocate(void* device, gantry_memory_kind kind, uint64_t size,
                                gantry_allocation* allocation, const gantry_sink* error) {
    return guard(error, [&] { *allocation = as<D>(device).allocate(kind, size); });
  }
  static void deallocate(void* device, void* handle) noexcept { as<D>(device).deallocate(handle); }
  static gantry_status create_queue(void* device, void** queue, const gantry_sink* error) {
    return guard(error, [&] { *queue = as<D>(device).create_queue().release(); });
  }
  static gantry_status load(void* device, gantry_bytes code, const gantry_kernel_info* info,
                            gantry_loaded_kernel* loaded, const gantry_sink* error) {
    return guard(error, [&] { hand_over(as<D>(device).load(view_of(code), *info), *loaded); });
  }
  static void hand_over(std::unique_ptr<K> kernel, gantry_loaded_kernel& loaded) {
    loaded.max_group_size = kernel->max_group_size();
    loaded.handle = kernel.release();
  }
  static void unload(void* /*device*/, void* kernel) noexcept { destroy<K>(kernel); }
  static constexpr decltype(gantry_device_table::save) save_if_any() {
    if constexpr (requires { &D::save; }) {
      return [](void* device, void* kernel, const gantry_sink* code, const gantry_sink* error) {
        return guard(error, [&] { write(*code, as<D>(device).save(as<K>(kernel))); });
      };
    }
    return nullptr;
  }
  static constexpr decltype(gantry_device_table::address) address_if_any() {
    if constexpr (requires { &D::address; }) return &D::address;
    return nullptr;
  }

  static constexpr gantry_device_table kTable{.struct_size = sizeof(gantry_device_table),
                                              .queue = &QueueTable<Q>::kTable,
                                              .target = target,
                                              .allocate = allocate,
                                              .deallocate = deallocate,
                                              .create_queue = create_queue,
                                              .load = load,
                                              .unload = unload,
                                              .close = destroy<D>,
                                              .traits = traits_of<D>(),
                                              .save = save_if_any(),
                                              .prepare = SequenceFunctions<D, Q>::prepare,
                                              .replay = SequenceFunctions<D, Q>::replay,
                                              .discard = SequenceFunctions<D, Q>::discard,
                                              .address = address_if_any()};
};

}  // namespace detail
}  // namespace gantry::sdk
