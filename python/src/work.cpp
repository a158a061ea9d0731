#include "work.hpp"

#include "reports.hpp"

namespace gantry::python {
namespace {

bool is_given(nb::handle value) { return value && !value.is_none(); }

// Returns how many there are.
std::uint32_t read_sizes(nb::handle value, const char* what, std::uint64_t (&sizes)[3]) {
  if (PyLong_Check(value.ptr()) || PySequence_Check(value.ptr()) == 0) {
    sizes[0] = size_from(value, what);
    return 1;
  }
  const nb::tuple items(value);
  if (items.empty() || items.size() > 3)
    refuse("%s takes 1 to 3 sizes, not %zu", what, items.size());
  for (std::size_t axis = 0; PyObject * item : items_of(items))
    sizes[axis++] = size_from(item, what);
  return static_cast<std::uint32_t>(items.size());
}

gantry_range range_from(const RangeArguments& given) {
  gantry_range range{};
  range.dimensions = read_sizes(given.global_size, "global_size", range.global);
  if (is_given(given.offset)) read_sizes(given.offset, "offset", range.offset);
  if (is_given(given.local_size)) {
    std::uint64_t local[3]{};
    read_sizes(given.local_size, "local_size", local);
    for (int axis = 0; axis < 3; ++axis)
      range.local[axis] = std::min<std::uint64_t>(local[axis], UINT32_MAX);
  }
  return range;
}

std::uint64_t bytes_behind(const gantry_argument& argument) {
  return argument.kind == GANTRY_ARGUMENT_BUFFER ? gantry_buffer_bytes(argument.buffer)
                                                 : argument.size;
}

// An unknown name gets the entry of the empty one, and the runtime then refuses it.
const DeviceObject::Operation& find_operation(DeviceObject& device, const std::string& name) {
  if (device.operations.empty()) {
    for (const OperationReport& version : device.runtime.operations()) {
      device.operations.try_emplace(version.name, version.output_count, std::make_shared<Pace>());
    }
    device.operations.try_emplace("", 0, std::make_shared<Pace>());
  }
  const auto found = device.operations.find(name);
  return (found != device.operations.end() ? found : device.operations.begin())->second;
}

}  // namespace

Launch::Launch(Call& call, const KernelObject& kernel, const RangeArguments& sizes,
               std::span<PyObject* const> values)
    : kernel_(kernel.kernel.handle()),
      range_(range_from(sizes)),
      flags_(sizes.round_up ? GANTRY_LAUNCH_ROUND_UP : 0) {
  for (const std::uint64_t size : range_.global) call.weigh(size);
  const std::size_t given = values.size();
  const std::size_t count = kernel.is_python_function ? 2 * given : given;
  if (kernel.is_python_function && given != kernel.parameters.size()) {
    refuse("%s takes %zu arguments, but got %zu", kernel.kernel.info().name,
           kernel.parameters.size(), given);
  }
  if (count > few_.size()) many_.resize(count);
  arguments_ = {many_.empty() ? few_.data() : many_.data(), count};
  for (std::size_t i = 0; i < given; ++i) {
    arguments_[i] =
        call.argument(values[i], i < kernel.parameters.size() ? kernel.parameters[i] : nullptr);
  }
  for (std::size_t i = given; i < count; ++i)
    arguments_[i] = Number(bytes_behind(arguments_[i - given])).argument();
}

void launch(const KernelObject& kernel, nb::handle stream, const RangeArguments& sizes,
            std::span<PyObject* const> values) {
  Call call(kernel.device, stream, kernel.kernel.info().name);
  Launch(call, kernel, sizes, values).submit(gantry_stream_launch, call.stream().handle());
  call.end(kernel.pace);
  // It needs the GIL, so a fork, which waits for the CPU's work with the GIL, must not find it
  // queued.
  if (kernel.is_python_function) call.target().timeline->wait();
}

Run::Run(Call& call, DeviceObject& device, const std::string& name, const nb::args& operands,
         const nb::kwargs& options)
    : name_(name), operation_(find_operation(device, name)) {
  static constexpr std::uint64_t kNoAxes = 0;  // A null shape would stand for one axis.
  operands_.reserve(operands.size());
  for (const nb::handle operand : operands) {
    const bool is_output = operands_.size() < operation_.output_count;
    const ArrayObject& array = is_output ? call.array(operand, Access::Write, "output")
                                         : call.array(operand, Access::Read, "input");
    call.weigh(array.buffer.size());
    operands_.push_back({array.buffer.handle(), array.shape.empty() ? &kNoAxes : array.shape.data(),
                         static_cast<std::uint32_t>(array.shape.size())});
  }
  for (const auto [option, value] : options) {
    if (!value.is_none()) options_.emplace_back(text_from(option), setting_from(value));
  }
  for (const auto& [option, text] : options_) settings_.push_back({option.c_str(), text.c_str()});
}

nb::object Run::outputs_among(const nb::args& operands) const {
  if (operation_.output_count == 1) return nb::borrow(operands[0]);
  return nb::steal(
      PyTuple_GetSlice(operands.ptr(), 0, static_cast<Py_ssize_t>(operation_.output_count)));
}

nb::object run(const DeviceRef& device, nb::handle stream, nb::handle name,
               const nb::args& operands, const nb::kwargs& options) {
  const std::string operation = text_from(name);
  Call call(device, stream, operation.c_str());
  const Run converted(call, *device, operation, operands, options);
  converted.submit(gantry_stream_run, call.stream().handle());
  call.end(converted.operation().pace);
  return converted.outputs_among(operands);
}

As<"gantry.installed.Operations"> operations_of(DeviceObject& device, nb::handle target) {
  static constinit const Import make_class{"gantry._schemas", "operations_class"};
  if (!device.operations_class)
    device.operations_class = make_class(to_reports(device.runtime.operations()));
  return device.operations_class(target);
}

}  // namespace gantry::python
