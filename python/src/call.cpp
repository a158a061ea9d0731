// The arrays of a call.
#include "call.hpp"

#include "arrays.hpp"
#include "cuda.hpp"

namespace gantry::python {
namespace {

// Of one that is not dense, only a copy is used.
bool overlap(const Foreign& a, const Foreign& b) {
  return a.flaw == nullptr && b.flaw == nullptr &&
         to_native(a.data) < to_native(b.data) + b.bytes() &&
         to_native(b.data) < to_native(a.data) + a.bytes();
}

}  // namespace

Call::Call(const DeviceRef& device, nb::handle stream, const char* subject)
    : device_(device), subject_(subject), timeline_(&device->default_timeline) {
  if (stream.is_none()) return;
  const StreamObject* named = instance_of<StreamObject>(stream);
  if (named == nullptr) {
    refuse("%s: stream takes a gantry.Stream, not %s", subject, Py_TYPE(stream.ptr())->tp_name);
  }
  timeline_ = &named->timeline;
  is_stream_named_ = true;
}

const ArrayObject& Call::array(nb::handle value, Access access, const char* name) {
  const ArrayObject* const own = instance_of<ArrayObject>(value);
  if (own == nullptr) return admit(value, access, name);
  Storage& storage = *own->storage;
  if (access == Access::Write && storage.is_read_only) {
    refuse_argument(name, "may be written, but the array is read-only");
  }
  if (storage.ready)
    timeline_ != nullptr ? follow_ready(**timeline_, storage) : wait_until_ready(storage);
  return *own;
}

const ArrayObject& Call::admit(nb::handle value, Access access, const char* name) {
  if (!Foreign::is_array(value))
    refuse_argument(name, "takes an array, not ", Py_TYPE(value.ptr())->tp_name);
  if (timeline_ == nullptr) {
    refuse_argument(name, "takes a gantry.Array in a graph",
                    "; device.from_dlpack() and device.array() make one");
  }
  const StreamObject consumer = target();
  Foreign foreign = Foreign::view(value, &consumer);
  const bool is_written = access == Access::Write;
  if (const char* obstacle = is_written ? foreign.obstacle_to_writing() : nullptr) {
    refuse_argument(name, "may be written, but the array ", obstacle);
  }
  const char* const obstacle = obstacle_to_sharing(*device_, foreign);
  if (obstacle != nullptr && foreign.is_on_gpu) refuse_argument(name, obstacle);
  const bool is_copy = obstacle != nullptr;
  if (Guest* twin = find_twin(foreign, is_copy, access, name)) {
    twin->is_written |= is_written;
    return twin->array;
  }
  ArrayObject array = is_copy ? stage(value, foreign) : share(device_, foreign);
  guests_.push_front(
      {nb::borrow(value), std::move(foreign), std::move(array), is_copy, is_written});
  return guests_.front().array;
}

// Copies would hide from the work that two of its arguments share memory.
Call::Guest* Call::find_twin(const Foreign& foreign, bool is_copy, Access access,
                             const char* name) {
  for (Guest& guest : guests_) {
    const Foreign& other = guest.foreign;
    if (!(is_copy || guest.is_copy) || !overlap(foreign, other)) continue;
    if (foreign.data == other.data && foreign.shape == other.shape &&
        foreign.element.dtype == other.element.dtype && foreign.bytes() == other.bytes()) {
      return &guest;
    }
    if (access == Access::Write || guest.is_written) {
      refuse_argument(name, "overlaps another argument, and one of them may be written",
                      "; copy the whole with device.array() and pass slices of that");
    }
  }
  return nullptr;
}

ArrayObject Call::stage(nb::handle value, const Foreign& foreign) {
  const Foreign source = foreign.flaw == nullptr ? foreign : Foreign::values_of(value);
  ArrayObject array = allocate_in_order(target(), source.shape, source.element);
  check(unlocked([&] {
    return gantry_stream_upload(stream().handle(), array.buffer.handle(), source.host_array());
  }));
  (*timeline_)->keep(source.owner, source.bytes());
  return array;
}

void Call::see_guests_off() {
  static constinit const Import current_stream{"gantry.cuda", "_current_stream_of"};
  bool must_wait = false;
  std::uint64_t last_held = 0;
  for (const Guest& guest : guests_) {
    const Foreign& foreign = guest.foreign;
    if (guest.is_copy && guest.is_written) {
      check(unlocked([&] {
        return gantry_stream_download(stream().handle(), guest.array.buffer.handle(),
                                      foreign.host_array());
      }));
    }
    (*timeline_)->keep(foreign.owner, foreign.bytes());
    const nb::object owners = foreign.is_on_gpu ? current_stream(guest.given) : nb::none();
    if (owners.is_none()) {
      must_wait = true;
    } else if (const std::uint64_t number = size_from(owners, "a stream"); number != last_held) {
      unlocked([&] { cuda::hold_until_done(number, stream()); });
      last_held = number;
    }
  }
  // Dropped first, so that the wait is the one that gives their memory back.
  guests_.clear();
  if (must_wait && !is_stream_named_) (*timeline_)->wait();
}

void Call::refuse_argument(const char* name, const char* fault, const char* advice) const {
  refuse("%s: '%s' %s%s", subject_, name, fault, advice);
}

}  // namespace gantry::python
