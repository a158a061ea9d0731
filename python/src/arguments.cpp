// The values of a call.
#include <algorithm>

#include "call.hpp"
#include "gantry/image_names.hpp"
#include "gantry/support/image_shape.hpp"

namespace gantry::python {
namespace {

const char* name_for(const gantry_parameter* parameter) {
  return parameter != nullptr && parameter->name != nullptr ? parameter->name : "value";
}

// Nothing is known of what a native kernel does with a parameter of unknown kind.
Access access_of(const gantry_parameter* parameter) {
  if (parameter == nullptr) return Access::Read;
  const bool writes =
      parameter->kind == GANTRY_PARAMETER_UNKNOWN || (parameter->access & GANTRY_ACCESS_WRITE) != 0;
  return writes ? Access::Write : Access::Read;
}

// A NumPy scalar exports a buffer too, but is no sequence.
bool is_memory_for(nb::handle value, const gantry_parameter* parameter) {
  if (parameter == nullptr || parameter->kind == GANTRY_PARAMETER_VALUE) return false;
  if (PyObject_CheckBuffer(value.ptr()) == 0) return true;
  if (parameter->kind == GANTRY_PARAMETER_UNKNOWN && PyBytes_Check(value.ptr())) return false;
  return PySequence_Check(value.ptr()) != 0;
}

gantry_argument real_argument(double value) {
  return {.kind = GANTRY_ARGUMENT_REAL, .real = value};
}

gantry_argument buffer_argument(gantry_buffer* buffer) {
  return {.kind = GANTRY_ARGUMENT_BUFFER, .buffer = buffer};
}

}  // namespace

gantry_argument Call::argument(nb::handle value, const gantry_parameter* parameter) {
  if (PyFloat_CheckExact(value.ptr())) return real_argument(PyFloat_AS_DOUBLE(value.ptr()));
  if (PyLong_Check(value.ptr())) return integer_argument(value);
  const bool is_image = parameter != nullptr && image_axes(parameter->opaque) != 0;
  if (instance_of<ArrayObject>(value) == nullptr || is_image)
    return other_argument(value, parameter);
  return buffer_argument(array(value, access_of(parameter), name_for(parameter)).buffer.handle());
}

gantry_argument Call::other_argument(nb::handle value, const gantry_parameter* parameter) {
  if (value.is_none()) return buffer_argument(nullptr);
  if (const auto* local = instance_of<Local>(value)) return detail::to_argument(*local);
  if (const auto* sampler = instance_of<Sampler>(value)) return detail::to_argument(*sampler);
  const auto* image = instance_of<ImageObject>(value);
  if (parameter != nullptr && image_axes(parameter->opaque) != 0) {
    return image_argument(image != nullptr ? *image : ImageObject{nb::borrow(value)}, *parameter);
  }
  if (image != nullptr) refuse_argument(name_for(parameter), "is not an image parameter");
  if (!Foreign::is_array(value)) {
    auto& numbers = keep(std::vector<gantry_argument>());
    add_numbers(value, numbers, name_for(parameter), 0);
    if (numbers.size() == 1 && PySequence_Check(value.ptr()) == 0) return numbers[0];
    return {.kind = GANTRY_ARGUMENT_LIST, .size = numbers.size(), .items = numbers.data()};
  }
  if (!is_memory_for(value, parameter)) return data_argument(value);
  return buffer_argument(array(value, access_of(parameter), name_for(parameter)).buffer.handle());
}

gantry_argument Call::image_argument(const ImageObject& image, const gantry_parameter& parameter) {
  const char* const name = name_for(&parameter);
  const ArrayObject& pixels = array(image.pixels, access_of(&parameter), name);
  const std::size_t axes = image_axes(parameter.opaque);
  const auto shape = support::image_shape(pixels.shape, axes);
  if (!shape || (image.order && channel_count(*image.order) != shape->channels)) {
    refuse(
        "%s: '%s' takes an array with %zu axes and then, perhaps, the 1 to 4 channels of its "
        "order, not one of shape %R",
        subject_, name, axes, to_tuple(pixels.shape).ptr());
  }
  auto& converted = keep(gantry_image{
      pixels.buffer.handle(), {}, image.order.value_or(shape->usual_order), image.is_normalized});
  std::ranges::copy(shape->size, converted.size);
  return {.kind = GANTRY_ARGUMENT_IMAGE, .image = &converted};
}

// A NumPy scalar or array by value, a record, or bytes.
gantry_argument Call::data_argument(nb::handle value) {
  const Foreign& given = keep(Foreign::values_of(value));
  const gantry_dtype dtype = given.element.dtype;
  if (dtype == GANTRY_DTYPE_NONE || PyBytes_Check(value.ptr()) || PyByteArray_Check(value.ptr())) {
    return detail::data_argument(GANTRY_ARGUMENT_BYTES, GANTRY_DTYPE_NONE, given.data,
                                 given.bytes());
  }
  if (given.shape.empty() && dtype <= GANTRY_DTYPE_UINT64)
    integer_argument(nb::int_(value));  // To weigh it.
  return detail::data_argument(GANTRY_ARGUMENT_ARRAY, dtype, given.data, count_of(given.shape));
}

gantry_argument Call::integer_argument(nb::handle value) {
  int overflow = 0;
  const std::int64_t integer = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow == 0) {
    weigh(static_cast<std::uint64_t>(integer));
    return {.kind = GANTRY_ARGUMENT_INTEGER, .integer = integer};
  }
  weigh(UINT64_MAX);
  const std::uint64_t large = PyLong_AsUnsignedLongLong(value.ptr());
  if (PyErr_Occurred() == nullptr)
    return {.kind = GANTRY_ARGUMENT_UNSIGNED, .unsigned_integer = large};
  PyErr_Clear();
  refuse("%s: an integer does not fit 64 bits", subject_);
}

// Flattens nested lists, as the scalars of a struct are listed.
void Call::add_numbers(nb::handle value, std::vector<gantry_argument>& numbers, const char* name,
                       int depth) {
  constexpr int kDeepest = 32;
  constexpr std::size_t kMostNumbers = 1 << 16;
  if (depth > kDeepest || numbers.size() > kMostNumbers)
    refuse_argument(name, "is too large a list");
  PyObject* const object = value.ptr();
  if (PySequence_Check(object) != 0 && !PyUnicode_Check(object)) {
    for (const nb::handle item : value) add_numbers(item, numbers, name, depth + 1);
  } else if (PyIndex_Check(object) != 0) {
    numbers.push_back(integer_argument(nb::int_(value)));
  } else if (PyNumber_Check(object) != 0) {
    const Py_complex number = PyComplex_AsCComplex(object);
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    numbers.push_back(real_argument(number.real));
    if (!PyFloat_Check(object) && nb::hasattr(value, "__complex__"))
      numbers.push_back(real_argument(number.imag));
  } else {
    refuse_argument(name, "cannot be given a ", Py_TYPE(object)->tp_name);
  }
}

}  // namespace gantry::python
