#include "convert.hpp"

#include "gantry/support/suggest.hpp"

namespace gantry::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

}  // namespace

nb::str to_str(std::string_view text) {
  const char* const start = text.data();
  return nb::borrow<nb::str>(
      checked(PyUnicode_DecodeUTF8(start, std::ssize(text), "backslashreplace")));
}

nb::object to_str_or_none(const char* text) {
  if (text == nullptr) return nb::none();
  return to_str(text);
}

nb::object to_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return list;
}

std::string_view bytes_from(nb::handle text) {
  PyObject* const object = text.ptr();
  if (PyBytes_Check(object)) {
    return {PyBytes_AS_STRING(object), static_cast<std::size_t>(PyBytes_GET_SIZE(object))};
  }
  if (!PyUnicode_Check(object))
    refuse("expected str or bytes, but got %s", Py_TYPE(object)->tp_name);
  Py_ssize_t size = 0;
  const char* const data = PyUnicode_AsUTF8AndSize(object, &size);
  if (data == nullptr) throw nb::python_error();
  return {data, static_cast<std::size_t>(size)};
}

std::string text_from(nb::handle text) {
  const std::string_view bytes = bytes_from(text);
  if (bytes.find('\0') != std::string_view::npos)
    refuse("%.80R holds a null character", text.ptr());
  return std::string(bytes);
}

std::string path_from(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), &encoded) == 0) throw nb::python_error();
  return text_from(nb::steal(encoded));
}

std::string setting_from(nb::handle value) {
  if (PyBool_Check(value.ptr())) return value.is(Py_True) ? "true" : "false";
  if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr())) return text_from(nb::str(value));
  std::string list;
  for (const nb::handle item : value) list += (list.empty() ? "" : ",") + text_from(nb::str(item));
  return list;
}

std::vector<std::string> texts_from(nb::handle list, std::string (*convert)(nb::handle)) {
  if (list.is_none()) return {};
  if (PyUnicode_Check(list.ptr()) || nb::hasattr(list, "__fspath__")) return {convert(list)};
  std::vector<std::string> texts;
  for (const nb::handle item : list) texts.push_back(convert(item));
  return texts;
}

std::uint64_t size_from(nb::handle number, const char* what) {
  const nb::object whole = nb::steal(PyNumber_Index(number.ptr()));
  const std::uint64_t size = whole ? PyLong_AsUnsignedLongLong(whole.ptr()) : UINT64_MAX;
  if (size == UINT64_MAX && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    refuse("%s takes whole numbers from 0 to 2^64 - 1, not %.80R", what, number.ptr());
  }
  return size;
}

Shape shape_from(nb::handle shape) {
  if (PySequence_Check(shape.ptr()) == 0) return {size_from(shape, "a shape")};
  Shape sizes;
  for (const nb::handle size : shape) sizes.push_back(size_from(size, "a shape"));
  return sizes;
}

nb::object to_tuple(const Shape& shape) {
  nb::object tuple = checked(PyTuple_New(std::ssize(shape)));
  for (Py_ssize_t axis = 0; const std::uint64_t size : shape) {
    PyTuple_SET_ITEM(tuple.ptr(), axis++, nb::int_(size).release().ptr());
  }
  return tuple;
}

std::uint64_t count_of(const Shape& shape) {
  std::uint64_t count = 1;
  for (const std::uint64_t size : shape) count = saturating_product(count, size);
  return count;
}

NativeHandles::NativeHandles(nb::handle mapping) : names_(texts_from(mapping)) {
  for (const std::string& name : names_) {
    handles_.emplace_back(name.c_str(), size_from(mapping[name.c_str()], "a native handle"));
  }
}

void define_enum(nb::handle module, const char* name, const char* doc,
                 const std::vector<std::string>& values) {
  static constinit const Import str_enum{"enum", "StrEnum"};
  nb::dict members;
  for (const std::string& value : values) {
    members[to_str(value).attr("upper")().attr("replace")(" ", "_")] = to_str(value);
  }
  const nb::object type = str_enum(name, members, nb::arg("module") = module.attr("__name__"));
  type.attr("__doc__") = doc;
  module.attr(name) = type;
}

nb::object enum_member(const char* type, std::string_view value) {
  return nb::module_::import_("gantry._core").attr(type)(to_str(value));
}

void refuse_name(nb::handle value, const char* what, const std::vector<std::string>& names) {
  refuse("unknown %s %.80R%s", what, value.ptr(),
         support::suggestion(text_from(nb::str(value)), names).c_str());
}

Element Element::from(nb::handle dtype) {
  if (PyUnicode_Check(dtype.ptr())) {
    if (const auto named = value_named(kDtypeNames, bytes_from(dtype))) return {*named};
  }
  static constinit const Import describe{"gantry._numpy", "describe"};
  const nb::object described = describe(dtype);
  if (PyUnicode_Check(described.ptr())) return {enum_from(kDtypeNames, described, "dtype")};
  return {GANTRY_DTYPE_NONE, described, size_from(described.attr("itemsize"), "a record's size")};
}

std::uint64_t Element::units(std::uint64_t count) const {
  return record ? saturating_product(count, record_size) : count;
}

nb::object Element::numpy_dtype() const {
  if (record) return record;
  static constinit const Import make{"numpy", "dtype"};
  static constinit std::array<PyObject*, kDtypeNames.size() + 1> made{};
  if (made[dtype] == nullptr) {
    made[dtype] = make(to_str(dtype == GANTRY_DTYPE_NONE ? "V1" : name_of(dtype))).release().ptr();
  }
  return nb::borrow(made[dtype]);
}

}  // namespace gantry::python
