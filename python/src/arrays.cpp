#include "arrays.hpp"

#include "call.hpp"
#include "dlpack.hpp"

namespace gantry::python {
namespace {

// Reading waits for all the work on a buffer's memory, and a byte is the least that can be read.
void read_a_byte(const Buffer& buffer) {
  std::array<std::byte, 1> byte{};
  if (buffer.bytes() != 0) buffer.reinterpret().view(0, 1).read(byte);
}

void outlast_long_uses(const ArrayObject& array) {
  wait_until_ready(*array.storage);
  const DeviceObject& device = *array.storage->device;
  if (device.is_brief()) return;
  device.notice_ended_work();
  if (device.is_brief()) return;
  wait_interruptibly([buffer = Buffer(array.buffer)] { read_a_byte(buffer); });
  device.notice_ended_work();
}

ArrayObject copy_on_device(const DeviceRef& device, nb::handle data, gantry_memory_kind kind) {
  Call call(device, nb::none(), "array");
  const ArrayObject& source = call.array(data, Access::Read, "data");
  // A stream follows only its own work, and this may have been written on any.
  if (instance_of<ArrayObject>(data) != nullptr) wait_for_uses(source);
  ArrayObject copy = allocate(device, source.shape, source.element, kind);
  unlocked([&] { call.stream().copy(copy.buffer, source.buffer); });
  make_ready_on(call.target(), copy);
  call.end();
  // The source may change as soon as this returns.
  wait_until_ready(*copy.storage);
  return copy;
}

}  // namespace

ArrayObject make_array(const DeviceRef& device, Buffer buffer, Shape shape, Element element) {
  return {std::move(buffer), std::make_shared<Storage>(device), std::move(shape),
          std::move(element)};
}

ArrayObject allocate(const DeviceRef& device, Shape shape, Element element,
                     gantry_memory_kind kind) {
  const std::uint64_t count = element.units(count_of(shape));
  Buffer buffer = unlocked([&] { return device->device.allocate(element.dtype, count, kind); });
  return make_array(device, std::move(buffer), std::move(shape), std::move(element));
}

ArrayObject allocate_in_order(const StreamObject& stream, Shape shape, Element element) {
  const std::uint64_t count = element.units(count_of(shape));
  Buffer buffer =
      unlocked([&] { return stream.timeline->stream().allocate(element.dtype, count); });
  return make_array(stream.device, std::move(buffer), std::move(shape), std::move(element));
}

ArrayObject copy_to(const DeviceRef& device, nb::handle data, nb::handle dtype,
                    gantry_memory_kind kind) {
  if (dtype.is_none() && (instance_of<ArrayObject>(data) != nullptr ||
                          (device->sharing == Sharing::Cuda && dlpack::is_on_gpu(data)))) {
    return copy_on_device(device, data, kind);
  }
  const Foreign source = Foreign::values_of(data, dtype);
  ArrayObject array = allocate(device, source.shape, source.element, kind);
  check(unlocked([&] { return gantry_buffer_write(array.buffer.handle(), source.host_array()); }));
  return array;
}

const char* obstacle_to_sharing(const DeviceObject& device, const Foreign& foreign) {
  if (foreign.flaw != nullptr) return foreign.flaw;
  if (!foreign.is_aligned()) return "is not aligned to the size of its elements";
  if (foreign.is_on_gpu || device.sharing == Sharing::Host) return nullptr;
  return "is in host memory, which this device does not share";
}

ArrayObject share(const DeviceRef& device, const Foreign& foreign) {
  const std::uint64_t count = foreign.element.units(count_of(foreign.shape));
  if (count == 0)
    return allocate(device, foreign.shape, foreign.element);  // It may have no address.
  Lent owner = lend(foreign.owner);
  Buffer buffer = unlocked([&] {
    return device->device.wrap({{"pointer", foreign.data}}, foreign.element.dtype, count,
                               std::move(owner));
  });
  ArrayObject array = make_array(device, std::move(buffer), foreign.shape, foreign.element);
  array.storage->is_read_only = foreign.is_read_only;
  return array;
}

void make_ready_on(const StreamObject& stream, ArrayObject& array) {
  Event event = unlocked([&] { return stream.timeline->stream().record(); });
  array.storage->ready = std::make_shared<EventObject>(EventObject{stream, std::move(event)});
}

void wait_until_ready(Storage& storage) {
  const auto ready = storage.ready;
  if (!ready) return;
  wait_for_event(*ready);
  storage.ready.reset();
}

void follow_ready(Timeline& timeline, Storage& storage) {
  if (storage.ready->origin.timeline.get() == &timeline) return;
  const auto ready = storage.ready;
  if (unlocked([&] { return ready->event.query(); })) return storage.ready.reset();
  unlocked([&] { timeline.stream().wait_for(ready->event); });
  timeline.forecast().add_unknown();
}

bool is_host_visible(const ArrayObject& array) {
  return array.buffer.kind() != GANTRY_MEMORY_DEVICE ||
         array.storage->device->sharing == Sharing::Host;
}

void check_writable(const ArrayObject& array) {
  if (array.storage->is_read_only) refuse("the array is read-only");
}

void check_shapes_agree(const Shape& destination, const Shape& source) {
  if (destination == source || destination.size() <= 1 || source.size() <= 1) return;
  refuse("cannot copy an array of shape %R into one of shape %R; reshape one if that is meant",
         to_tuple(source).ptr(), to_tuple(destination).ptr());
}

void check_destination(const Foreign& destination, const ArrayObject& source) {
  if (const char* obstacle = destination.obstacle_to_writing())
    refuse("the destination %s", obstacle);
  check_shapes_agree(destination.shape, source.shape);
}

nb::object dtype_for_list(const ArrayObject& array, nb::handle data) {
  if (Foreign::is_array(data) || nb::hasattr(data, "__array__")) return nb::none();
  static constinit const Import check_whole{"gantry._numpy", "check_whole"};
  nb::object dtype = array.element.numpy_dtype();
  check_whole(data, dtype);
  return dtype;
}

void fill(Self<ArrayObject> array, nb::handle value, nb::handle stream) {
  Call call(array.p->storage->device, stream, "fill");
  gantry_buffer* const buffer = call.array(array.h, Access::Write, "array").buffer.handle();
  const gantry_argument converted = call.argument(value);
  check(unlocked([&] { return gantry_stream_fill(call.stream().handle(), buffer, &converted); }));
}

void wait_for_uses(const ArrayObject& array) {
  outlast_long_uses(array);
  unlocked([&] { read_a_byte(array.buffer); });
}

void read_into(const ArrayObject& array, const Foreign& destination) {
  check_destination(destination, array);
  outlast_long_uses(array);
  check(unlocked(
      [&] { return gantry_buffer_read(array.buffer.handle(), destination.host_array()); }));
}

void write_from(const ArrayObject& array, const Foreign& source) {
  check_writable(array);
  check_shapes_agree(array.shape, source.shape);
  outlast_long_uses(array);
  check(unlocked([&] { return gantry_buffer_write(array.buffer.handle(), source.host_array()); }));
}

nb::object to_numpy(const ArrayObject& array) {
  static constinit const Import empty{"numpy", "empty"};
  nb::object result = empty(to_tuple(array.shape), array.element.numpy_dtype());
  read_into(array, Foreign::view(result));
  return result;
}

}  // namespace gantry::python
