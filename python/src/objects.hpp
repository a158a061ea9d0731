// What the module's objects hold. The GIL guards them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "convert.hpp"
#include "gantry/runtime.hpp"
#include "timeline.hpp"

namespace gantry::python {

// A reference to the Python object of a T.
template <typename T>
class Ref {
 public:
  Ref(nb::pointer_and_handle<T> self) : object_(nb::borrow(self.h)), value_(self.p) {}
  explicit Ref(T&& value) : object_(nb::cast(std::move(value))), value_(nb::inst_ptr<T>(object_)) {}

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }
  const nb::object& object() const { return object_; }

 private:
  nb::object object_;
  T* value_;
};

template <typename T>
using Self = nb::pointer_and_handle<T>;

// The T in `object`, or null. T's class is final.
template <typename T>
T* instance_of(nb::handle object) {
  static const nb::handle type = nb::type<T>();
  return object.type().is(type) && nb::inst_ready(object) ? nb::inst_ptr<T>(object) : nullptr;
}

// nanobind would otherwise try to compile a copy constructor for a class with a container.
struct MoveOnly {
  MoveOnly() = default;
  MoveOnly(MoveOnly&&) = default;
};

// The memory that a device can share with other libraries.
enum class Sharing { None, Host, Cuda };

struct DeviceObject : MoveOnly {
  DeviceObject(Runtime owner, Device opened);
  DeviceObject(DeviceObject&&) = default;
  ~DeviceObject();

  std::shared_ptr<Timeline> add_timeline(Stream stream, nb::object owner = {});
  std::vector<std::shared_ptr<Timeline>> timelines() const;
  bool is_brief() const;
  void outlast_long_work() const;
  // Settles the streams that a wait for an event or an array has left with nothing to do.
  void notice_ended_work() const;

  struct Operation {
    std::size_t output_count;
    std::shared_ptr<Pace> pace;
  };

  Held<Runtime> runtime;
  Held<Device> device;
  Sharing sharing;
  std::vector<std::weak_ptr<Timeline>> all_timelines;
  std::shared_ptr<Timeline> default_timeline;
  std::map<std::string, Operation, std::less<>> operations;  // Filled on first use.
  nb::object operations_class;
  std::shared_ptr<Lent> printf_receiver;
};

using DeviceRef = Ref<DeviceObject>;
using DeviceHint = As<"gantry.Device">;

struct RuntimeObject : MoveOnly {
  explicit RuntimeObject(Runtime made) : runtime(std::move(made)) {}

  // One object for each device.
  DeviceRef object_for(const Device& device);

  Held<Runtime> runtime;
  std::map<gantry_device*, DeviceRef> devices;
};

struct StreamObject {
  DeviceRef device;
  std::shared_ptr<Timeline> timeline;
};

using StreamHint = As<"gantry.Stream">;

struct EventObject {
  StreamObject origin;
  Held<Event> event;
};

// Ctrl-C ends the wait.
void wait_for_event(const EventObject& event);

// What an array has in common with its views.
struct Storage {
  explicit Storage(DeviceRef owner) : device(std::move(owner)) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  DeviceRef device;
  // The contents are being made on a stream, which other streams and the host must wait for.
  std::shared_ptr<const EventObject> ready;
  bool is_read_only = false;
  bool is_lent_on_gpu = false;  // Another library may have work queued on it.
};

struct ArrayObject {
  // `buffer` is declared first so that the storage's destructor finds it still allocated.
  Held<Buffer> buffer;
  std::shared_ptr<Storage> storage;
  Shape shape;
  Element element;
};

struct ImageObject {
  nb::object pixels;
  std::optional<gantry_channel_order> order;
  bool is_normalized;
};

struct KernelObject {
  vectorcallfunc vectorcall;  // First, where the type looks for it.
  DeviceRef device;
  Held<Kernel> kernel;
  // Those that callers see. A Python function has as many again, for the sizes of the others.
  std::span<const gantry_parameter* const> parameters;
  bool is_python_function;
  std::shared_ptr<Pace> pace;
};

KernelObject make_kernel(DeviceRef device, Kernel kernel, bool is_python_function = false);

}  // namespace gantry::python
