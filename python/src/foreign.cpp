#include "foreign.hpp"

#include "dlpack.hpp"

namespace gantry::python {
namespace {

// The dtype of a format of the struct module's, if that is one number in the host's byte order.
std::optional<gantry_dtype> dtype_of_format(const Py_buffer& view) {
  std::string_view format = view.format != nullptr ? view.format : "B";
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  const auto is_one_of = [&](std::string_view codes) {
    return format.size() == 1 && codes.find(format[0]) != std::string_view::npos;
  };
  const auto of_kind = [&](dlpack::Kind kind) { return dlpack::dtype_with(kind, view.itemsize); };
  if (is_one_of("efd")) return of_kind(dlpack::Kind::Float);
  if (is_one_of("bhilqn")) return of_kind(dlpack::Kind::Int);
  if (is_one_of("BHILQNc")) return of_kind(dlpack::Kind::UInt);
  if (is_one_of("?")) return of_kind(dlpack::Kind::Bool);
  if (format == "Zf" || format == "Zd") return of_kind(dlpack::Kind::Complex);
  return std::nullopt;
}

Foreign from_buffer(nb::object owner, const Py_buffer& view, Element element) {
  return {.owner = std::move(owner),
          .data = view.buf,
          .shape = Shape(view.shape, view.shape + view.ndim),
          .element = std::move(element),
          .flaw = PyBuffer_IsContiguous(&view, 'C') != 0 ? nullptr : kStridedFlaw,
          .is_read_only = view.readonly != 0};
}

// For records and foreign byte orders, whose formats NumPy has read already.
Foreign view_through_numpy(nb::handle value) {
  static constinit const Import as_array{"numpy", "asarray"};
  const nb::object array = as_array(value);
  const nb::object dtype = array.attr("dtype");
  const bool is_native = dtype.attr("isnative").is(Py_True);
  Element element = Element::from(is_native ? dtype : dtype.attr("newbyteorder")("="));
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  Foreign foreign = from_buffer(array, view, std::move(element));
  if (!is_native) foreign.flaw = "is not in the host's byte order";
  return foreign;
}

}  // namespace

bool Foreign::is_array(nb::handle value) {
  return PyObject_CheckBuffer(value.ptr()) != 0 || dlpack::is_producer(value);
}

Foreign Foreign::view(nb::handle value, const StreamObject* consumer) {
  if (PyObject_CheckBuffer(value.ptr()) != 0) {
    const nb::object memory = nb::steal(PyMemoryView_FromObject(value.ptr()));
    if (memory) {
      const Py_buffer& view = *PyMemoryView_GET_BUFFER(memory.ptr());
      const auto dtype = dtype_of_format(view);
      return dtype ? from_buffer(memory, view, {*dtype}) : view_through_numpy(value);
    }
    PyErr_Clear();
    if (nb::hasattr(value, "__array_struct__")) return view_through_numpy(value);
  }
  if (dlpack::is_producer(value)) return dlpack::consume(value, consumer);
  refuse("expected an array, but got %s", Py_TYPE(value.ptr())->tp_name);
}

Foreign Foreign::values_of(nb::handle value, nb::handle dtype) {
  static constinit const Import dense{"gantry._numpy", "dense"};
  if (is_array(value) && !dlpack::is_on_gpu(value)) {
    Foreign foreign = view(value);
    const bool is_as_wanted =
        dtype.is_none() || (foreign.element.dtype != GANTRY_DTYPE_NONE &&
                            foreign.element.dtype == Element::from(dtype).dtype);
    if (foreign.flaw == nullptr && is_as_wanted) return foreign;
  }
  return view(
      dense(value, dtype.is_none() ? nb::borrow(dtype) : Element::from(dtype).numpy_dtype()));
}

}  // namespace gantry::python
