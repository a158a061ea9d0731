// Python functions as kernels. A host function is told where its arguments are but not their
// sizes, so a launch passes those as further arguments.
#include <cstring>

#include "bindings.hpp"
#include "reports.hpp"

namespace gantry::python {
namespace {

struct Declared {
  std::string type_name;
  std::string name;
  gantry_parameter_kind kind = GANTRY_PARAMETER_VALUE;
  gantry_dtype dtype = GANTRY_DTYPE_UINT64;
  bool is_written = false;
};

Declared parse_parameter(const std::string& text, std::size_t index) {
  std::string_view type = text;
  const auto take_prefix = [&](std::string_view word) {
    const bool is_there = type.starts_with(word);
    if (is_there) type.remove_prefix(word.size());
    return is_there;
  };
  Declared declared{text, "argument" + std::to_string(index)};
  if (type.ends_with('*')) {
    type.remove_suffix(1);
    declared.kind = take_prefix("local ") ? GANTRY_PARAMETER_LOCAL : GANTRY_PARAMETER_GLOBAL;
    declared.is_written = !take_prefix("const ");
  }
  declared.dtype = enum_from(kDtypeNames, to_str(type), "dtype");
  return declared;
}

class PythonFunction {
 public:
  PythonFunction(nb::handle function, std::vector<Declared> parameters)
      : function_(lend(function)), parameters_(std::move(parameters)) {}

  static gantry_status call(void* self, void* const* arguments, const WorkGroup* group,
                            const gantry_sink* error) {
    return sdk::guard(error, [&] {
      const InterpreterLease lease;
      const nb::gil_scoped_acquire gil;
      try {
        static_cast<const PythonFunction*>(self)->apply(arguments, *group);
      } catch (const nb::python_error& raised) {
        throw Error(GANTRY_ERROR_DEVICE, raised.what());
      }
    });
  }

 private:
  void apply(void* const* arguments, const WorkGroup& group) const {
    static constinit const Import from_buffer{"numpy", "frombuffer"};
    nb::list values;
    for (std::size_t i = 0; const Declared& parameter : parameters_) {
      const bool is_value = parameter.kind == GANTRY_PARAMETER_VALUE;
      std::uint64_t bytes = size_of(parameter.dtype);
      if (!is_value) std::memcpy(&bytes, arguments[parameters_.size() + i], sizeof bytes);
      const nb::object array =
          from_buffer(memory_view(arguments[i++], bytes, parameter.is_written),
                      Element{parameter.dtype}.numpy_dtype(), bytes / size_of(parameter.dtype));
      values.append(is_value ? nb::object(array[0]) : array);
    }
    const auto axes = [&](const std::uint64_t* sizes) {
      return to_tuple({sizes, sizes + group.range->dimensions});
    };
    nb::handle(function_.get())(
        report("WorkGroup", axes(group.id), axes(group.begin), axes(group.end)), *values);
  }

  static nb::object memory_view(void* data, std::uint64_t bytes, bool is_writable) {
    if (data == nullptr) return nb::bytes("");
    return nb::steal(PyMemoryView_FromMemory(static_cast<char*>(data),
                                             static_cast<Py_ssize_t>(bytes),
                                             is_writable ? PyBUF_WRITE : PyBUF_READ));
  }

  Lent function_;
  std::vector<Declared> parameters_;
};

// The result points into `declared` and `field`.
gantry_parameter to_parameter(const Declared& declared, gantry_field& field) {
  const gantry_dtype scalar = scalar_of(declared.dtype);
  field = {0, scalar == declared.dtype ? 1U : 2U, scalar};
  const bool is_value = declared.kind == GANTRY_PARAMETER_VALUE;
  return {
      .struct_size = sizeof(gantry_parameter),
      .kind = declared.kind,
      .name = declared.name.c_str(),
      .type_name = declared.type_name.c_str(),
      .dtype = scalar,
      .vector_width = field.count,
      .size = static_cast<std::uint32_t>(size_of(declared.dtype)),
      .alignment = static_cast<std::uint32_t>(size_of(scalar)),
      .access = GANTRY_ACCESS_READ | (declared.is_written ? std::uint32_t{GANTRY_ACCESS_WRITE} : 0),
      .field_count = is_value ? 1U : 0U,
      .fields = &field};
}

}  // namespace

KernelObject build_python_function(const DeviceRef& device, nb::handle function,
                                   nb::handle parameters) {
  if (PyCallable_Check(function.ptr()) == 0) refuse("%.80R is not callable", function.ptr());
  std::vector<Declared> declared;
  for (const std::string& text : texts_from(parameters))
    declared.push_back(parse_parameter(text, declared.size()));
  auto callee = std::make_unique<PythonFunction>(function, declared);
  declared.resize(2 * declared.size(), {"uint64", "size"});

  std::vector<gantry_field> fields(declared.size());
  std::vector<gantry_parameter> described(declared.size());
  std::vector<const gantry_parameter*> pointers(declared.size());
  for (std::size_t i = 0; i < declared.size(); ++i) {
    described[i] = to_parameter(declared[i], fields[i]);
    pointers[i] = &described[i];
  }
  const std::string name = text_from(nb::getattr(function, "__name__", nb::str("function")));
  const gantry_kernel_info info{.struct_size = sizeof info,
                                .name = name.c_str(),
                                .parameter_count = static_cast<std::uint32_t>(pointers.size()),
                                .parameters = pointers.data()};
  Kernel kernel = unlocked([&] {
    return detail::make<Kernel>(gantry_device_build_function, device->device.handle(), &info,
                                gantry_host_function{PythonFunction::call, callee.get()},
                                gantry_release{sdk::detail::destroy<PythonFunction>, callee.get()});
  });
  std::ignore = callee.release();
  return make_kernel(device, std::move(kernel), true);
}

}  // namespace gantry::python
