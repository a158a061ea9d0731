// Graph.
#include "arrays.hpp"
#include "bindings.hpp"
#include "gantry/graph.hpp"
#include "reports.hpp"
#include "work.hpp"

namespace gantry::python {
namespace {

struct GraphObject : MoveOnly {
  // What a step does with its arguments, for when one is changed.
  struct Step {
    nb::object kernel{};
    std::size_t output_count = 1;  // Of a step with no kernel.
  };

  GraphObject(DeviceRef owner, Graph made) : device(std::move(owner)), graph(std::move(made)) {}

  std::size_t add(Step step, const Call& call) {
    weight += call.weight();
    steps.push_back(std::move(step));
    return steps.size() - 1;
  }

  DeviceRef device;
  Held<Graph> graph;
  std::vector<Step> steps;
  std::shared_ptr<Pace> pace = std::make_shared<Pace>();
  unsigned weight = 0;
  unsigned heaviest_change = 0;
};

ArrayObject add_temporary(const GraphObject& self, const ShapeLike& sizes, const DTypeLike& dtype,
                          const nb::str& name, const ValueLike& initial) {
  Shape shape = shape_from(sizes);
  Element element = Element::from(dtype);
  Call call(self.device, "temporary");
  const gantry_argument value = call.argument(initial);
  const gantry_argument* const fill = initial.is_none() ? nullptr : &value;
  const std::uint64_t count = element.units(count_of(shape));
  Buffer buffer = unlocked([&, text = text_from(name)] {
    return detail::make<Buffer>(gantry_graph_add_temporary, self.graph.handle(), text.c_str(),
                                element.dtype, count, fill);
  });
  return make_array(self.device, std::move(buffer), std::move(shape), std::move(element));
}

std::size_t record_launch(GraphObject& self, Self<KernelObject> kernel, const nb::args& arguments,
                          const SizesLike& global_size, const SizesLike& local_size,
                          const SizesLike& offset, bool round_up) {
  if (kernel.p->is_python_function) refuse("a Python function cannot be a step of a graph");
  Call call(self.device, kernel.p->kernel.info().name);
  Launch(call, *kernel.p, {global_size, local_size, offset, round_up}, items_of(arguments))
      .submit(gantry_graph_launch, self.graph.handle());
  return self.add({.kernel = nb::borrow(kernel.h)}, call);
}

As<"typing.Any"> record_run(GraphObject& self, const nb::str& operation, const nb::args& operands,
                            const nb::kwargs& options) {
  const std::string name = text_from(operation);
  Call call(self.device, name.c_str());
  const Run converted(call, *self.device, name, operands, options);
  converted.submit(gantry_graph_run, self.graph.handle());
  self.add({.output_count = converted.operation().output_count}, call);
  return converted.outputs_among(operands);
}

std::size_t record_copy(GraphObject& self, Self<ArrayObject> destination,
                        Self<ArrayObject> source) {
  Call call(self.device, "copy");
  const ArrayObject& to = call.array(destination.h, Access::Write, "destination");
  const ArrayObject& from = call.array(source.h, Access::Read, "source");
  check_shapes_agree(to.shape, from.shape);
  unlocked([&] { self.graph.copy(to.buffer, from.buffer); });
  return self.add({}, call);
}

std::size_t record_fill(GraphObject& self, Self<ArrayObject> array, const ValueLike& value) {
  Call call(self.device, "fill");
  gantry_buffer* const buffer = call.array(array.h, Access::Write, "array").buffer.handle();
  const gantry_argument converted = call.argument(value);
  check(unlocked([&] { return gantry_graph_fill(self.graph.handle(), buffer, &converted); }));
  return self.add({}, call);
}

// The runtime refuses a step or an index that is out of range.
void set_argument(GraphObject& self, std::size_t step, std::size_t index,
                  const As<"gantry.hints.Argument">& value) {
  const GraphObject::Step known = step < self.steps.size() ? self.steps[step] : GraphObject::Step{};
  const gantry_parameter* parameter = nullptr;
  Call call(self.device, "set_argument");
  if (known.kernel) {
    const auto parameters = nb::inst_ptr<KernelObject>(known.kernel)->parameters;
    if (index < parameters.size()) parameter = parameters[index];
  } else if (index < known.output_count) {
    call.array(value, Access::Write, "value");
  }
  const gantry_argument converted = call.argument(value, parameter);
  check(unlocked(
      [&] { return gantry_graph_set_argument(self.graph.handle(), step, index, &converted); }));
  self.heaviest_change = std::max(self.heaviest_change, call.weight());
}

void replace_array(const GraphObject& self, const ArrayObject& array,
                   Self<ArrayObject> replacement) {
  Call call(self.device, "replace");
  call.array(replacement.h, array.storage->is_read_only ? Access::Read : Access::Write,
             "replacement");
  check_shapes_agree(array.shape, replacement.p->shape);
  unlocked([&] { self.graph.replace(array.buffer, replacement.p->buffer); });
}

StreamHint replay_graph(const GraphObject& self, const StreamHint& stream) {
  Call call(self.device, stream, "replay");
  unlocked([&] { call.stream().replay(self.graph); });
  call.target().timeline->forecast().add(self.pace, self.weight + self.heaviest_change);
  return stream.is_none() ? nb::cast(call.target()) : nb::borrow(stream);
}

}  // namespace

void bind_graph(nb::module_& module) {
  nb::class_<GraphObject>(
      module, "Graph", nb::is_final(),
      "Work that is recorded once, fused, and replayed many times.\n\n"
      "Steps are numbered from 0 as they are recorded, and len() gives the next number.")
      .def(
          "__init__",
          [](GraphObject* self, Self<DeviceObject> device, bool fuse) {
            new (self) GraphObject(device, Graph(device.p->device, {.fuse = fuse}));
          },
          "device"_a, nb::kw_only(), "fuse"_a = true)
      .def_prop_ro("device",
                   [](const GraphObject& self) -> DeviceHint { return self.device.object(); })
      .def("temporary", add_temporary, "shape"_a, "dtype"_a = "float32", nb::kw_only(),
           "name"_a = "", "initial"_a = nb::none(),
           "An array for this graph's steps alone, which fusion may remove.\n\n"
           "With `initial` it starts filled so, and keeps its contents from replay to replay.")
      .def("launch", record_launch, "kernel"_a, "arguments"_a, "global_size"_a,
           "local_size"_a = nb::none(), "offset"_a = nb::none(), "round_up"_a = false,
           "Records a launch, and returns the step's number.")
      .def("run", record_run, "operation"_a, "operands"_a, "options"_a,
           "Records a named operation, and returns its output.")
      .def_prop_ro(
          "ops", [](Self<GraphObject> self) { return operations_of(*self.p->device, self.h); },
          "The operations as methods: graph.ops.fft(spectrum, signal).")
      .def("copy", record_copy, "destination"_a, "source"_a,
           "Records a copy, and returns the step's number.")
      .def("fill", record_fill, "array"_a, "value"_a,
           "Records a fill, and returns the step's number.")
      .def(
          "name_step",
          [](const GraphObject& self, std::size_t step, const nb::str& name,
             const Strings& array_names) {
            unlocked([&, text = text_from(name), names = texts_from(array_names)] {
              self.graph.name_step(step, text, names);
            });
          },
          "step"_a, "name"_a, "array_names"_a = nb::none(),
          "Says what messages call a step, and its first arguments.")
      .def("__len__", [](const GraphObject& self) { return self.steps.size(); })
      .def(
          "clear",
          [](GraphObject& self) {
            unlocked([&] { self.graph.clear(); });
            const auto dropped = std::exchange(self.steps, {});
          },
          "Drops the steps. The temporaries stay.")
      .def("set_argument", set_argument, "step"_a, "index"_a, "value"_a.none(),
           "Changes one argument of a step for later replays.")
      .def("replace", replace_array, "array"_a, "replacement"_a,
           "Puts another array, of the same dtype and size, wherever a step names this one or a "
           "view of it.")
      .def(
          "prepare", [](const GraphObject& self) { unlocked([&] { self.graph.prepare(); }); },
          "Fuses, compiles and allocates now what the next replay would.")
      .def(
          "summary",
          [](const GraphObject& self) {
            return summary_report(unlocked([&] { return self.graph.summary(); }));
          },
          "Prepares the graph, and says what was fused, and why not otherwise.")
      .def("replay", replay_graph, "stream"_a = nb::none(),
           "Queues the steps, with their present arguments, and returns the stream.")
      .def("__repr__", [](const GraphObject& self) {
        return nb::str("<gantry.Graph of {} steps>").format(self.steps.size());
      });
}

}  // namespace gantry::python
