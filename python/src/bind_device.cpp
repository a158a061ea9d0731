// Device.
#include "arrays.hpp"
#include "bindings.hpp"
#include "dlpack.hpp"
#include "reports.hpp"
#include "work.hpp"

namespace gantry::python {
namespace {

using DeviceSelf = Self<DeviceObject>;

gantry_memory_kind memory_from(nb::handle kind) {
  return enum_from(kMemoryKindNames, kind, "kind of memory");
}

ArrayObject filled(const DeviceRef& device, ArrayObject array, const gantry_argument* value) {
  const StreamObject stream{device, device->default_timeline};
  const std::byte zero{};
  const gantry_argument zeros = detail::to_argument(Bytes{{&zero, 1}});
  check(unlocked([&] {
    return gantry_stream_fill(stream.timeline->stream().handle(), array.buffer.handle(),
                              value != nullptr ? value : &zeros);
  }));
  make_ready_on(stream, array);
  return array;
}

ArrayObject empty_array(DeviceSelf self, const ShapeLike& shape, const DTypeLike& dtype,
                        const MemoryLike& memory) {
  return allocate(self, shape_from(shape), Element::from(dtype), memory_from(memory));
}

ArrayObject full_array(DeviceSelf self, const ShapeLike& shape, const ValueLike& value,
                       const DTypeLike& dtype, const MemoryLike& memory) {
  const DeviceRef device(self);
  Call call(device, nb::none(), "full");
  const gantry_argument converted = call.argument(value);
  return filled(device, empty_array(self, shape, dtype, memory), &converted);
}

ArrayObject empty_like(DeviceSelf self, const ArrayLike& other, const DTypeLike& dtype) {
  if (const ArrayObject* own = instance_of<ArrayObject>(other)) {
    return allocate(self, own->shape, dtype.is_none() ? own->element : Element::from(dtype));
  }
  const StreamObject stream{self, self.p->default_timeline};
  const Foreign foreign = Foreign::view(other, &stream);
  return allocate(self, foreign.shape, dtype.is_none() ? foreign.element : Element::from(dtype));
}

ArrayObject from_dlpack(DeviceSelf self, const ArrayLike& other, const StreamHint& stream,
                        const As<"bool">& copy) {
  const DeviceRef device(self);
  const StreamObject consumer = Call(device, stream, "from_dlpack").target();
  const ArrayObject* const own = instance_of<ArrayObject>(other);
  if (copy.is(Py_True)) return copy_to(device, other, nb::none());
  if (own != nullptr && &*own->storage->device == self.p)
    return {Buffer(own->buffer), own->storage, own->shape, own->element};
  if (self.p->sharing != Sharing::Cuda && dlpack::is_on_gpu(other) && copy.is_none()) {
    return copy_to(device, other, nb::none());
  }
  const Foreign foreign = Foreign::view(other, &consumer);
  if (const char* obstacle = obstacle_to_sharing(*device, foreign)) {
    if (!copy.is_none() || foreign.is_on_gpu) refuse("cannot share an array that %s", obstacle);
    return copy_to(device, other, nb::none());
  }
  ArrayObject array = share(device, foreign);
  if (foreign.is_on_gpu) make_ready_on(consumer, array);
  return array;
}

ArrayObject wrap_memory(DeviceSelf self, const HandlesLike& handles, const ShapeLike& sizes,
                        const DTypeLike& dtype, nb::handle owner) {
  const NativeHandles native(handles);
  Shape shape = shape_from(sizes);
  Element element = Element::from(dtype);
  const std::uint64_t count = element.units(count_of(shape));
  Buffer buffer = unlocked([&, lent = lend(owner)] {
    return self.p->device.wrap(native.get(), element.dtype, count, lent);
  });
  return make_array(self, std::move(buffer), std::move(shape), std::move(element));
}

// The queries let each stream end its loans.
void synchronize(const DeviceObject& self) {
  self.outlast_long_work();
  gantry_error* const failure =
      unlocked([&] { return gantry_device_synchronize(self.device.handle()); });
  const std::unique_ptr<gantry_error, void (*)(gantry_error*)> owner(failure, gantry_error_destroy);
  for (const auto& timeline : self.timelines()) timeline->query();
  if (failure != nullptr) throw Error(gantry_error_status(failure), gantry_error_message(failure));
}

void redirect_printf(DeviceObject& self,
                     const As<"collections.abc.Callable[[str], object]">& receiver) {
  auto next = receiver.is_none() ? nullptr : std::make_shared<Lent>(lend(receiver));
  const gantry_sink sink{next.get(), [](void* context, const void* data, std::size_t size) {
                           post_call(*static_cast<const Lent*>(context),
                                     [text = std::string(static_cast<const char*>(data), size)] {
                                       return nb::make_tuple(to_str(text));
                                     });
                         }};
  check(gantry_device_redirect_printf(self.device.handle(), next ? &sink : nullptr));
  self.printf_receiver = std::move(next);
}

void bind_device_arrays(nb::class_<DeviceObject>& device) {
  device
      .def(
          "array",
          [](DeviceSelf self, const As<"gantry.hints.Data">& data, const DTypeLike& dtype,
             const MemoryLike& memory) { return copy_to(self, data, dtype, memory_from(memory)); },
          "data"_a, "dtype"_a = nb::none(), nb::kw_only(), "memory"_a = "device",
          "A new array with a copy of `data`, which may change as soon as this returns.\n\n"
          "It takes what NumPy does, in any layout and byte order, and arrays on a GPU.")
      .def("empty", empty_array, "shape"_a, "dtype"_a = "float32", nb::kw_only(),
           "memory"_a = "device", "A new array with undefined contents.")
      .def(
          "zeros",
          [](DeviceSelf self, const ShapeLike& shape, const DTypeLike& dtype,
             const MemoryLike& memory) {
            return filled(self, empty_array(self, shape, dtype, memory), nullptr);
          },
          "shape"_a, "dtype"_a = "float32", nb::kw_only(), "memory"_a = "device",
          "A new array of zeros.")
      .def("full", full_array, "shape"_a, "value"_a, "dtype"_a = "float32", nb::kw_only(),
           "memory"_a = "device", "A new array of one value, which must fit the dtype.")
      .def("empty_like", empty_like, "other"_a, "dtype"_a = nb::none(),
           "As empty, with another array's shape and, by default, its dtype.")
      .def(
          "zeros_like",
          [](DeviceSelf self, const ArrayLike& other, const DTypeLike& dtype) {
            return filled(self, empty_like(self, other, dtype), nullptr);
          },
          "other"_a, "dtype"_a = nb::none(), "The same, filled with zeros.")
      .def("from_dlpack", from_dlpack, "other"_a, nb::kw_only(), "stream"_a = nb::none(),
           "copy"_a = nb::none(),
           "An array of another library's memory, which it keeps alive.\n\n"
           "The cpu backend shares host memory, and the cuda backend its GPU's. What cannot be "
           "shared\n"
           "is copied, or refused if `copy` is false. The library's queued work comes before "
           "`stream`'s.")
      .def("wrap", wrap_memory, "handles"_a, "shape"_a, "dtype"_a, nb::kw_only(),
           "owner"_a = nb::none(),
           "An array of memory that is given as native handles. `owner` is kept until its work has "
           "ended.");
}

void bind_device_pool(nb::class_<DeviceObject>& device) {
  device
      .def(
          "memory_statistics",
          [](const DeviceObject& self, const MemoryLike& memory) -> As<"gantry.MemoryStatistics"> {
            const gantry_memory_statistics pool =
                self.device.memory_statistics(memory_from(memory));
            return report("MemoryStatistics", pool.held_bytes, pool.held_buffers, pool.used_bytes,
                          pool.used_buffers, pool.requests, pool.reuses);
          },
          "memory"_a = "device", "What the pool holds of one kind of memory.")
      .def(
          "memory_report",
          [](const DeviceObject& self) { return to_str(self.device.memory_report()); },
          "A table of the pool's blocks.")
      .def(
          "collect", [](const DeviceObject& self) { unlocked([&] { self.device.collect(); }); },
          "Frees the cached memory that no queued work uses.")
      .def_prop_rw(
          "step_size", [](const DeviceObject& self) { return self.device.step_size(); },
          [](const DeviceObject& self, std::uint64_t bytes) {
            unlocked([&] { self.device.set_step_size(bytes); });
          },
          "Allocations are rounded up to a multiple of this many bytes.")
      .def_prop_rw(
          "cache_limit", [](const DeviceObject& self) { return self.device.cache_limit(); },
          [](const DeviceObject& self, std::uint64_t bytes) {
            unlocked([&] { self.device.set_cache_limit(bytes); });
          },
          "The most bytes that the pool keeps for reuse.");
}

void bind_device_programs(nb::class_<DeviceObject>& device) {
  device
      .def(
          "build",
          [](DeviceSelf self, const BytesLike& source, const DefinesLike& defines,
             const PathsLike& include_dirs, const Strings& flags, const As<"str">& language,
             const PathLike& name) -> As<"gantry.Program"> {
            const BuildOptions options = build_options_from(defines, include_dirs, flags, language);
            const std::string_view text = bytes_from(source);
            const std::string label = path_from(name);
            return program_object(
                self, unlocked([&] { return self.p->device.build(text, options, label); }));
          },
          "source"_a, nb::kw_only(), "defines"_a = nb::none(), "include_dirs"_a = nb::none(),
          "flags"_a = nb::none(), "language"_a = nb::none(), "name"_a = "<source>",
          "Reads and checks OpenCL C, source in the backend's own `language`, or a bundle's "
          "bytes.\n\n"
          "`defines` maps macros to their values. `name` is for messages.")
      .def(
          "build_file",
          [](DeviceSelf self, const PathLike& path, const DefinesLike& defines,
             const PathsLike& include_dirs, const Strings& flags,
             const As<"str">& language) -> As<"gantry.Program"> {
            const BuildOptions options = build_options_from(defines, include_dirs, flags, language);
            const std::string file = path_from(path);
            return program_object(
                self, unlocked([&] { return self.p->device.build_file(file, options); }));
          },
          "path"_a, nb::kw_only(), "defines"_a = nb::none(), "include_dirs"_a = nb::none(),
          "flags"_a = nb::none(), "language"_a = nb::none(),
          "The same for a file, whose extension gives its language.")
      .def(
          "build_function",
          [](DeviceSelf self, const As<"collections.abc.Callable[..., object]">& function,
             const Strings& parameters) {
            return build_python_function(self, function, parameters);
          },
          "function"_a, "parameters"_a,
          "A kernel for the CPU that calls `function(group, *arguments)` for each WorkGroup.\n\n"
          "Parameters are spelled 'float32', 'float32*', 'const float32*' or 'local float32*'. "
          "Pointers\n"
          "arrive as flat NumPy arrays, which must not outlive the call. The function must not use "
          "Gantry.\n"
          "A launch waits for it.")
      .def("redirect_printf", redirect_printf, "receiver"_a.none(),
           "Sends what kernels print to `receiver`, such as sys.stdout.write, when a wait finds "
           "it.\n\n"
           "None restores the process's standard output.");
}

nb::str serving_version(DeviceSelf self, const nb::str& operation, const nb::args& operands,
                        const nb::kwargs& options) {
  const DeviceRef device(self);
  const std::string name = text_from(operation);
  Call call(device, nb::none(), name.c_str());
  const char* version = nullptr;
  const auto ask = [&](auto... request) {
    return gantry_device_serving_version(request..., &version);
  };
  Run(call, *device, name, operands, options).submit(ask, device->device.handle());
  return to_str(version);
}

void bind_device_operations(nb::class_<DeviceObject>& device) {
  device
      .def(
          "operations", [](const DeviceObject& self) -> As<"list[gantry.OperationInfo]"> {
            return to_reports(unlocked([&] { return list_operations(self.device); }));
          },
          "Each operation, and its versions in the order they are asked here. Opens the libraries "
          "that they need.")
      .def("serving_version", serving_version, "operation"_a, "operands"_a, "options"_a,
           "The version that would serve this request of run(), which is checked but not run.");
}

void bind_device_streams(nb::class_<DeviceObject>& device) {
  device
      .def(
          "stream", [](DeviceSelf self) { return StreamObject{self, self.p->default_timeline}; },
          "The default stream, which work goes to unless it names another.")
      .def(
          "create_stream",
          [](DeviceSelf self) {
            return StreamObject{
                self,
                self.p->add_timeline(unlocked([&] { return self.p->device.create_stream(); }))};
          },
          "A new stream.")
      .def(
          "adopt_stream",
          [](DeviceSelf self, const HandlesLike& handles, nb::handle owner) {
            const NativeHandles native(handles);
            Stream stream = unlocked([&] { return self.p->device.adopt_stream(native.get()); });
            return StreamObject{self, self.p->add_timeline(std::move(stream), nb::borrow(owner))};
          },
          "handles"_a, nb::kw_only(), "owner"_a = nb::none(),
          "Makes a stream of the host's own queue, given as native handles. It keeps `owner` "
          "alive.")
      .def("synchronize", synchronize, "Waits for every stream, and raises the first failure.")
      .def(
          "reset",
          [](const DeviceObject& self) {
            self.outlast_long_work();
            unlocked([&] { self.device.reset(); });
          },
          "Waits, forgets failures, and frees all that is cached. Live objects stay valid.")
      .def(
          "run",
          [](DeviceSelf self, const nb::str& operation, const nb::args& operands,
             const StreamHint& stream, const nb::kwargs& options) -> As<"typing.Any"> {
            return run(self, stream, operation, operands, options);
          },
          "operation"_a, "operands"_a, "stream"_a = nb::none(), "options"_a,
          "Queues a named operation, outputs first, and returns its output.")
      .def_prop_ro(
          "ops", [](DeviceSelf self) { return operations_of(*self.p, self.h); },
          "The operations as methods: device.ops.fft(spectrum, signal).")
      .def(
          "graph", [](DeviceSelf self, bool fuse) -> As<"gantry.Graph"> {
            static constinit const Import graph{"gantry._core", "Graph"};
            return graph(self.h, nb::arg("fuse") = fuse);
          },
          nb::kw_only(), "fuse"_a = true, "A new, empty graph.");
}

}  // namespace

void bind_device(nb::module_& module) {
  nb::class_<DeviceObject> device(module, "Device", nb::is_final(),
                                  "An open device. Runtime.device() gives one.");
  device
      .def_prop_ro("backend",
                   [](const DeviceObject& self) { return to_str(self.device.backend()); })
      .def_prop_ro("name", [](const DeviceObject& self) { return to_str(self.device.name()); })
      .def_prop_ro(
          "info", [](const DeviceObject& self) -> As<"gantry.DeviceInfo"> {
            return to_report(self.device.info());
          },
          "What was known when it was opened.")
      .def(
          "supports",
          [](const DeviceObject& self, const As<"gantry.Feature | str">& feature) {
            return self.device.supports(enum_from(kFeatureNames, feature, "feature"));
          },
          "feature"_a)
      .def(
          "describe",
          [](const DeviceObject& self, bool verbose) {
            return to_str(self.device.describe(verbose));
          },
          "verbose"_a = false, "One line or, if `verbose`, a line for each property.")
      .def(
          "native",
          [](const DeviceObject& self, const nb::str& name, bool retain) {
            return unlocked(
                [&, text = text_from(name)] { return self.device.native(text, retain); });
          },
          "name"_a, nb::kw_only(), "retain"_a = false,
          "A handle of the backend's own API, such as 'context'. With `retain`, the caller owns a "
          "reference.")
      .def("__repr__", [](const DeviceObject& self) {
        return nb::str("<gantry.Device {}: {}>")
            .format(to_str(self.device.backend()), to_str(self.device.name()));
      });
  bind_device_arrays(device);
  bind_device_pool(device);
  bind_device_programs(device);
  bind_device_operations(device);
  bind_device_streams(device);
}

}  // namespace gantry::python
