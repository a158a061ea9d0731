// Stream and Event.
#include "arrays.hpp"
#include "bindings.hpp"
#include "work.hpp"

namespace gantry::python {
namespace {

using StreamSelf = Self<StreamObject>;

StreamHint same_stream(StreamSelf self) { return nb::borrow(self.h); }

StreamHint queue_upload(StreamSelf self, Self<ArrayObject> destination,
                        const As<"gantry.hints.Data">& data) {
  Call call(self.p->device, self.h, "upload");
  const ArrayObject& array = call.array(destination.h, Access::Write, "destination");
  const Foreign source = Foreign::values_of(data, dtype_for_list(array, data));
  check_shapes_agree(array.shape, source.shape);
  check(unlocked([&] {
    return gantry_stream_upload(call.stream().handle(), array.buffer.handle(), source.host_array());
  }));
  self.p->timeline->keep(source.owner, source.bytes());
  return same_stream(self);
}

StreamHint queue_download(StreamSelf self, Self<ArrayObject> source, const ArrayLike& host) {
  Call call(self.p->device, self.h, "download");
  const ArrayObject& array = call.array(source.h, Access::Read, "source");
  const Foreign destination = Foreign::view(host);
  check_destination(destination, array);
  check(unlocked([&] {
    return gantry_stream_download(call.stream().handle(), array.buffer.handle(),
                                  destination.host_array());
  }));
  self.p->timeline->keep(destination.owner, destination.bytes());
  return same_stream(self);
}

StreamHint queue_copy(StreamSelf self, const ArrayLike& destination, const ArrayLike& source) {
  Call call(self.p->device, self.h, "copy");
  const ArrayObject& to = call.array(destination, Access::Write, "destination");
  const ArrayObject& from = call.array(source, Access::Read, "source");
  check_shapes_agree(to.shape, from.shape);
  unlocked([&] { call.stream().copy(to.buffer, from.buffer); });
  call.end();
  return same_stream(self);
}

StreamHint queue_callback(
    StreamSelf self,
    const As<"collections.abc.Callable[[gantry.Error | None], object]">& callback) {
  if (PyCallable_Check(callback.ptr()) == 0) refuse("%.80R is not callable", callback.ptr());
  auto step = [lease = std::make_unique<InterpreterLease>(),
               lent = lend(callback)](const Error* failure) {
    const nb::gil_scoped_acquire gil;
    try {
      nb::handle(lent.get())(failure != nullptr ? exception_for(*failure) : nb::none());
    } catch (const nb::python_error& raised) {
      throw Error(GANTRY_ERROR_DEVICE, std::string("a host callback failed: ") + raised.what());
    }
  };
  unlocked([&] { self.p->timeline->stream().call(std::move(step)); });
  self.p->timeline->forecast().add_unknown();
  return same_stream(self);
}

StreamHint queue_wait(StreamSelf self, const As<"gantry.Event | gantry.Stream">& awaited) {
  const Stream& stream = self.p->timeline->stream();
  if (const auto* event = instance_of<EventObject>(awaited)) {
    unlocked([&] { stream.wait_for(event->event); });
  } else if (const auto* other = instance_of<StreamObject>(awaited)) {
    unlocked([&] { stream.wait_for(other->timeline->stream()); });
  } else {
    refuse("wait_for takes an Event or a Stream, not %s", Py_TYPE(awaited.ptr())->tp_name);
  }
  // The runtime keeps that stream open, so its timeline stays too.
  self.p->timeline->keep(awaited, 0);
  self.p->timeline->forecast().add_unknown();
  return same_stream(self);
}

void bind_stream_work(nb::class_<StreamObject>& stream) {
  stream
      .def(
          "launch",
          [](StreamSelf self, const KernelObject& kernel, const nb::args& arguments,
             const SizesLike& global_size, const SizesLike& local_size, const SizesLike& offset,
             bool round_up) {
            launch(kernel, self.h, {global_size, local_size, offset, round_up},
                   items_of(arguments));
            return same_stream(self);
          },
          "kernel"_a, "arguments"_a, "global_size"_a, "local_size"_a = nb::none(),
          "offset"_a = nb::none(), "round_up"_a = false,
          "The same as calling the kernel with this stream.")
      .def(
          "dry_run",
          [](StreamSelf self, const KernelObject& kernel, const nb::args& arguments,
             const SizesLike& global_size, const SizesLike& local_size, const SizesLike& offset,
             bool round_up) {
            Call call(kernel.device, self.h, kernel.kernel.info().name);
            Launch(call, kernel, {global_size, local_size, offset, round_up}, items_of(arguments))
                .submit(gantry_stream_launch, call.stream().handle(), GANTRY_LAUNCH_DRY_RUN);
            return same_stream(self);
          },
          "kernel"_a, "arguments"_a, "global_size"_a, "local_size"_a = nb::none(),
          "offset"_a = nb::none(), "round_up"_a = false,
          "Fails as the launch would, and generates its code, but does not run it.")
      .def(
          "run",
          [](StreamSelf self, const nb::str& operation, const nb::args& operands,
             const nb::kwargs& options) -> As<"typing.Any"> {
            return run(self.p->device, self.h, operation, operands, options);
          },
          "operation"_a, "operands"_a, "options"_a,
          "Queues a named operation, outputs first, and returns its output.")
      .def_prop_ro(
          "ops", [](StreamSelf self) { return operations_of(*self.p->device, self.h); },
          "The operations as methods: stream.ops.fft(spectrum, signal).")
      .def(
          "replay",
          [](StreamSelf self, const As<"gantry.Graph">& graph) {
            graph.attr("replay")(self.h);
            return same_stream(self);
          },
          "graph"_a, "Queues the graph's steps, with their present arguments.")
      .def("call", queue_callback, "callback"_a,
           "Has `callback(failure)` called on a thread of Gantry's, after the work so far, even if "
           "that failed.\n\n"
           "Later work waits for it, and the next wait reports what it raises.");
}

void bind_stream_memory(nb::class_<StreamObject>& stream) {
  stream
      .def(
          "empty",
          [](const StreamObject& self, const ShapeLike& shape, const DTypeLike& dtype) {
            return allocate_in_order(self, shape_from(shape), Element::from(dtype));
          },
          "shape"_a, "dtype"_a = "float32",
          "A new array, which may reuse memory that this stream's earlier work still needs.")
      .def("upload", queue_upload, "destination"_a, "source"_a,
           "Queues a copy from the host. The source is kept alive, and must not change until the "
           "copy ends.")
      .def("download", queue_download, "source"_a, "destination"_a,
           "Queues a copy into a contiguous host array, which is kept alive.")
      .def("copy", queue_copy, "destination"_a, "source"_a,
           "Queues a copy between arrays, which may be on any devices.")
      .def(
          "fill",
          [](StreamSelf self, Self<ArrayObject> array, const ValueLike& value) {
            fill(array, value, self.h);
            return same_stream(self);
          },
          "array"_a, "value"_a, "Queues the setting of every element.");
}

void bind_event(nb::module_& module) {
  nb::class_<EventObject>(module, "Event", nb::is_final(),
                          "Stands for the work that was queued before it.")
      .def("wait", wait_for_event, "Waits for that work, and raises its failure.")
      .def(
          "query",
          [](const EventObject& self) { return unlocked([&] { return self.event.query(); }); },
          "Whether that work has ended.")
      .def(
          "seconds_since",
          [](const EventObject& self, const EventObject& start) {
            wait_for_event(self);
            return unlocked([&] { return self.event.seconds_since(start.event); });
          },
          "start"_a, "Waits for two timed events, and gives the device's time between them.");
}

}  // namespace

void bind_stream(nb::module_& module) {
  nb::class_<StreamObject> stream(
      module, "Stream", nb::is_final(),
      "Runs work in order. The methods that queue work do not wait, and return the stream.");
  stream
      .def_prop_ro("device",
                   [](const StreamObject& self) -> DeviceHint { return self.device.object(); })
      .def(
          "wait", [](const StreamObject& self) { self.timeline->wait(); },
          "Waits for all that is queued, and raises the first failure since the last wait.")
      .def(
          "query", [](const StreamObject& self) { return self.timeline->query(); },
          "Whether all that is queued has ended.")
      .def(
          "record",
          [](const StreamObject& self, bool timed) {
            const Stream& own = self.timeline->stream();
            return EventObject{self,
                               unlocked([&] { return timed ? own.record_timed() : own.record(); })};
          },
          nb::kw_only(), "timed"_a = false, "An event for the work so far.")
      .def("wait_for", queue_wait, "awaited"_a,
           "Holds later work until an event, or another stream's work so far, has ended.")
      .def(
          "native",
          [](const StreamObject& self, const nb::str& name, bool retain) {
            self.timeline->forecast().add_unknown();
            return unlocked([&, text = text_from(name)] {
              return self.timeline->stream().native(text, retain);
            });
          },
          "name"_a, nb::kw_only(), "retain"_a = false,
          "Submits all that is queued, and gives a handle of the backend's own API, such as "
          "'queue'.")
      .def(
          "__eq__",
          [](const StreamObject& self, nb::handle other) {
            const auto* const same_kind = instance_of<StreamObject>(other);
            return same_kind != nullptr && same_kind->timeline == self.timeline;
          },
          nb::arg().none())
      .def("__hash__", [](const StreamObject& self) { return to_native(self.timeline.get()); })
      .def("__repr__", [](const StreamObject& self) {
        return nb::str("<gantry.Stream {}on {}>")
            .format(self.timeline == self.device->default_timeline ? "(default) " : "",
                    to_str(self.device->device.backend()));
      });
  bind_stream_work(stream);
  bind_stream_memory(stream);
  bind_event(module);
}

}  // namespace gantry::python
