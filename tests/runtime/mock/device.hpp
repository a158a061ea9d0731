// A device that behaves as a discrete GPU does: the host cannot reach its memory, its queues run on
// their own threads, transfers block, and it survives neither a fork nor its own exit handler.
// It aborts the process when the runtime breaks the contract of gantry/plugin/device.h.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "gantry/sdk.hpp"
#include "mock/control.hpp"

namespace gantry::mock {

using Clock = std::chrono::steady_clock;

inline Control& control() { return sdk::detail::immortal<Control>(); }

inline void demand(bool condition, const char* breach) {
  if (condition) return;
  fmt::print(stderr, "mock backend: {}\n", breach);
  std::abort();
}

// The first call starts the driver.
inline void enter_driver() {
  static std::atomic<bool> has_exited = false;
  static const pid_t process = (std::atexit([] { has_exited = true; }), getpid());
  demand(!has_exited, "called after its exit handler");
  demand(process == getpid(), "called in a forked child");
}

// Something that is counted while it lives, and that must not be destroyed while it is needed.
struct Counted {
  explicit Counted(std::atomic<int>& census) : live(census) {
    enter_driver();
    ++live;
  }
  ~Counted() {
    enter_driver();
    demand(users == 0, "an object was destroyed while in use");
    --live;
  }

  std::shared_ptr<void> use() {
    ++users;
    return {nullptr, [this](void*) { --users; }};
  }

  std::atomic<int>& live;
  std::atomic<int> users = 0;
};

inline std::shared_ptr<HostObject> retain(HostObject* object) {
  ++object->references;
  return {object, [](HostObject* released) { --released->references; }};
}

struct Allocation : Counted {
  Allocation(Counted& device, std::byte* start)
      : Counted(control().live.allocations), owner(device.use()), memory(start) {}

  std::shared_ptr<void> owner;
  std::byte* memory;
  std::shared_ptr<void> keeps;
};

struct Kernel : Counted {
  Kernel(Counted& device, std::string_view text)
      : Counted(control().live.kernels), owner(device.use()), code(text) {}
  static std::uint32_t max_group_size() { return control().script.max_group_size; }

  std::shared_ptr<void> owner;
  std::string code;
};

class Queue : public Counted {
 public:
  struct Point {
    std::optional<Clock::time_point> time;
    std::optional<Error> failure;
  };

  struct Mark : Counted {
    explicit Mark(Queue& of) : Counted(control().live.marks), queue(of), owner(of.use()) {}

    bool reached(bool wait) {
      enter_driver();
      std::unique_lock lock(queue.mutex_);
      if (wait) queue.changed_.wait(lock, [&] { return point->time.has_value(); });
      if (point->failure) throw Error(*point->failure);
      return point->time.has_value();
    }
    double seconds_since(const Mark& start) const {
      return std::chrono::duration<double>(*point->time - *start.point->time).count();
    }

    Queue& queue;
    std::shared_ptr<void> owner;
    std::shared_ptr<Point> point = std::make_shared<Point>();
  };

  explicit Queue(Counted& device) : Counted(control().live.queues), owner_(device.use()) {}
  ~Queue() {
    demand(done_ == added_, "a busy queue was destroyed");
    add(nullptr);
    thread_.join();
  }

  void submit(std::span<const gantry_command> commands) {
    enter_driver();
    demand(!is_submitting_.exchange(true), "two threads submitted to one queue at once");
    for (const gantry_command& command : commands) sdk::dispatch(command, *this);
    is_submitting_ = false;
  }
  void finish() {
    enter_driver();
    const auto lock = catch_up();
    if (failure_) throw Error(*std::exchange(failure_, std::nullopt));
  }
  std::unique_ptr<Mark> mark(bool /*timed*/) {
    auto made = std::make_unique<Mark>(*this);
    add([this, point = made->point] {
      const std::lock_guard lock(mutex_);
      *point = {Clock::now(), failure_};
    });
    return made;
  }

  void launch(const gantry_launch_command& command) {
    if (control().script.drops_launches) return;
    auto& kernel = *static_cast<Kernel*>(command.kernel);
    Launch seen{kernel.code, command.range, {}};
    Uses uses{kernel.use()};
    for (const auto& [region, value] : std::span(command.arguments, command.argument_count)) {
      const auto* bytes = static_cast<const char*>(value);
      seen.arguments.push_back(
          {reach(region, uses), region.size, bytes ? std::string(bytes, region.size) : ""});
    }
    add([seen, uses, run = control().script.on_launch] {
      if (run) run(seen);
    });
  }
  void copy(const gantry_copy_command& command) {
    Uses uses;
    std::byte* const to = reach(command.destination, uses);
    std::byte* const from = reach(command.source, uses);
    add([to, from, uses, size = command.source.size, run = control().script.on_copy] {
      if (run) run();
      std::memcpy(to, from, size);
    });
  }
  void upload(const gantry_transfer_command& command) {
    Uses uses;
    catch_up();
    std::memcpy(reach(command.region, uses), command.host, command.region.size);
  }
  void download(const gantry_transfer_command& command) {
    Uses uses;
    catch_up();
    std::memcpy(command.host, reach(command.region, uses), command.region.size);
  }
  void fill(const gantry_fill_command& command) {
    Uses uses;
    std::byte* const start = reach(command.region, uses);
    add([command, start, uses] {
      for (std::uint64_t done = 0; done < command.region.size; done += command.pattern_size) {
        std::memcpy(start + done, command.pattern, command.pattern_size);
      }
    });
  }

  std::uint64_t added() const { return added_; }

  std::shared_ptr<HostObject> adopted;

 private:
  using Uses = std::vector<std::shared_ptr<void>>;

  static std::byte* reach(const gantry_region& region, Uses& uses) {
    if (region.allocation == nullptr) return nullptr;
    demand(region.size != 0, "a region of no size");
    auto& allocation = *static_cast<Allocation*>(region.allocation);
    uses.push_back(allocation.use());
    return allocation.memory + region.offset;
  }

  // A null task ends the thread.
  void add(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    ++added_;
    changed_.notify_all();
  }

  std::unique_lock<std::mutex> catch_up() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&, goal = added_.load()] { return done_ >= goal; });
    return lock;
  }

  void work() {
    std::unique_lock lock(mutex_);
    for (;; ++done_, changed_.notify_all()) {
      changed_.wait(lock, [&] { return !tasks_.empty(); });
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      if (!task) return;
      lock.unlock();
      std::optional<Error> failure;
      try {
        std::exchange(task, nullptr)();
      } catch (const Error& error) {
        failure = error;
      }
      lock.lock();
      if (!failure_) failure_ = failure;
    }
  }

  std::shared_ptr<void> owner_;
  std::atomic<bool> is_submitting_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::atomic<std::uint64_t> added_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::optional<Error> failure_;
  std::thread thread_{[this] { work(); }};
};

struct Sequence : Counted {
  explicit Sequence(Counted& device) : Counted(control().live.sequences), owner(device.use()) {}

  static void replay(Queue& queue, const sdk::Replay& now) {
    control().script.on_replay({now.changed.begin(), now.changed.end()});
    queue.submit(now.commands);
  }

  std::shared_ptr<void> owner;
};

class Device : public Counted {
 public:
  static constexpr std::array<const char*, 2> kDeviceHandles{"context", nullptr};
  // "length" is how many tasks the queue has had.
  static constexpr std::array<const char*, 3> kQueueHandles{"queue", "length", nullptr};
  static constexpr std::array<const char*, 2> kAllocationHandles{"memory", nullptr};
  static constexpr std::array<gantry_native_language, 1> kLanguages{{{"mock-assembly", ".masm"}}};

  Device() : Counted(control().live.devices) {}

  const std::string& target() const { return target_; }

  gantry_allocation allocate(gantry_memory_kind kind, std::uint64_t size) {
    demand(size != 0 && size <= kMaxAllocation, "an allocation outside the limits");
    if (control().script.on_allocate) control().script.on_allocate(kind);
    auto* memory = static_cast<std::byte*>(std::aligned_alloc(128, (size + 127) / 128 * 128));
    auto* allocation = new Allocation(*this, memory);
    allocation->keeps = {memory, std::free};
    return {allocation, kind == GANTRY_MEMORY_PINNED ? memory : nullptr};
  }
  static void deallocate(void* handle) { delete static_cast<Allocation*>(handle); }
  std::unique_ptr<Queue> create_queue() { return std::make_unique<Queue>(*this); }
  std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& /*info*/) {
    return std::make_unique<Kernel>(*this, code);
  }
  std::unique_ptr<Sequence> prepare(std::span<const gantry_command> /*commands*/) {
    return control().script.on_replay ? std::make_unique<Sequence>(*this) : nullptr;
  }

  std::uint64_t native(std::string_view /*name*/, bool retain) const {
    if (retain) ++adopted->references;
    return to_native(adopted.get());
  }
  static std::uint64_t native(Queue& queue, std::string_view name, bool /*retain*/) {
    return name == "length" ? queue.added() : to_native(queue.adopted.get());
  }
  static std::uint64_t native(void* allocation, std::string_view /*name*/, bool /*retain*/) {
    return to_native(static_cast<Allocation*>(allocation)->memory);
  }
  std::unique_ptr<Queue> adopt_queue(sdk::NativeHandles handles) {
    auto queue = create_queue();
    queue->adopted = retain(handles.required<HostObject*>("queue"));
    return queue;
  }
  gantry_wrapped wrap(sdk::NativeHandles handles, std::uint64_t /*size*/) {
    auto* object = handles.required<HostObject*>("memory");
    auto* allocation = new Allocation(*this, object->memory);
    allocation->keeps = retain(object);
    return {{allocation, nullptr}, to_native(object->memory)};
  }
  static void unwrap(void* handle) noexcept { deallocate(handle); }

  static void build(std::string_view language, const gantry_source& source,
                    sdk::ProgramOutput output) {
    output.program(fmt::format("{}: {}", language, sdk::view_of(source.text)),
                   *control().script.manifest);
  }

  std::shared_ptr<HostObject> adopted;

 private:
  std::string target_ = "mock";
};

}  // namespace gantry::mock
