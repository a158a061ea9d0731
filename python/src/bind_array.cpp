// Array.
#include <algorithm>

#include "arrays.hpp"
#include "bindings.hpp"
#include "dlpack.hpp"

namespace gantry::python {
namespace {

using IndexLike = As<"gantry.hints.Index">;
using NumpyArray = As<"gantry.hints.NDArray">;

ArrayObject same_memory(const ArrayObject& array, Buffer buffer, Shape shape, Element element) {
  return {std::move(buffer), array.storage, std::move(shape), std::move(element)};
}

ArrayObject reshaped(const ArrayObject& array, const nb::args& given) {
  const bool is_packed = given.size() == 1 && PySequence_Check(given[0].ptr()) != 0;
  const nb::tuple sizes = is_packed ? nb::tuple(given[0]) : nb::borrow<nb::tuple>(given);
  Shape shape;
  std::optional<std::size_t> free_axis;
  for (const nb::handle size : sizes) {
    const bool is_free = !free_axis && size.equal(nb::int_(-1));
    if (is_free) free_axis = shape.size();
    shape.push_back(is_free ? 1 : size_from(size, "a shape"));
  }
  const std::uint64_t count = count_of(array.shape);
  if (free_axis && count_of(shape) != 0) shape[*free_axis] = count / count_of(shape);
  if (count_of(shape) != count)
    refuse("cannot reshape %R into %R", to_tuple(array.shape).ptr(), sizes.ptr());
  return same_memory(array, array.buffer, std::move(shape), array.element);
}

// As in NumPy, the last axis takes up a change of size.
ArrayObject viewed_as(const ArrayObject& array, Element element) {
  Shape shape = array.shape;
  if (element.size() != array.element.size()) {
    if (shape.empty()) shape = {1};
    const std::uint64_t bytes = shape.back() * array.element.size();
    if (bytes % element.size() != 0) {
      refuse("the last axis has %llu bytes, which is no multiple of the size of %S",
             static_cast<unsigned long long>(bytes), element.numpy_dtype().ptr());
    }
    shape.back() = bytes / element.size();
  }
  Buffer buffer = array.buffer.reinterpret(element.dtype);
  return same_memory(array, std::move(buffer), std::move(shape), std::move(element));
}

std::uint64_t position_from(nb::handle index, Py_ssize_t length) {
  if (PyIndex_Check(index.ptr()) == 0 || PyBool_Check(index.ptr())) {
    refuse("an array's indices are whole numbers and then perhaps a slice, not %.80R", index.ptr());
  }
  const Py_ssize_t position = PyNumber_AsSsize_t(index.ptr(), PyExc_IndexError);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (position < -length || position >= length) throw nb::index_error("the index is out of range");
  return position < 0 ? position + length : position;
}

// Whole numbers, and then perhaps a slice: all that leaves the elements contiguous.
ArrayObject indexed(const ArrayObject& array, const IndexLike& key) {
  const nb::tuple indices =
      PyTuple_Check(key.ptr()) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  Shape shape = array.shape;
  std::uint64_t start = 0;
  for (std::size_t axis = 0; const nb::handle index : indices) {
    const bool is_last = ++axis == indices.size();
    if (index.is(Py_Ellipsis) && is_last) break;
    if (shape.empty()) throw nb::index_error("too many indices for the array");
    const auto length = static_cast<Py_ssize_t>(shape[0]);
    shape.erase(shape.begin());
    if (PySlice_Check(index.ptr())) {
      const auto [first, stop, step, count] = nb::borrow<nb::slice>(index).compute(length);
      if (step != 1 || !is_last)
        refuse("an array is contiguous, so only its last index may be a slice, with no step");
      start += first * count_of(shape);
      shape.insert(shape.begin(), count);
    } else {
      start += position_from(index, length) * count_of(shape);
    }
  }
  const Element& element = array.element;
  Buffer part = array.buffer.view(element.units(start), element.units(count_of(shape)));
  return same_memory(array, std::move(part), std::move(shape), element);
}

void write_array(const ArrayObject& self, const As<"gantry.hints.Data">& data) {
  write_from(self, Foreign::values_of(data, dtype_for_list(self, data)));
}

void assign(const ArrayObject& self, const IndexLike& key, const As<"gantry.hints.Data">& data) {
  const Ref part(indexed(self, key));
  const bool is_number = PyNumber_Check(data.ptr()) != 0 && PySequence_Check(data.ptr()) == 0 &&
                         !dlpack::is_producer(data);
  if (!is_number) return write_array(*part, data);
  wait_for_uses(*part);
  fill({&*part, part.object()}, data, nb::none());
  wait_for_uses(*part);
}

NumpyArray read_array(const ArrayObject& self, const As<"gantry.hints.NDArray">& out) {
  if (out.is_none()) return to_numpy(self);
  read_into(self, Foreign::view(out));
  return nb::borrow(out);
}

// The memory itself as a NumPy array, or None if the host cannot reach it.
nb::object host_view(Self<ArrayObject> self) {
  static constinit const Import view{"gantry._numpy", "view_in_place"};
  return is_host_visible(*self.p) ? view(self.h) : nb::none();
}

NumpyArray as_numpy(Self<ArrayObject> self, const DTypeLike& dtype, const As<"bool">& copy) {
  const nb::object values = copy.is(Py_False) ? host_view(self) : to_numpy(*self.p);
  if (values.is_none()) refuse("the host cannot see this array without a copy");
  if (dtype.is_none() || values.attr("dtype").equal(dtype)) return values;
  if (copy.is(Py_False)) refuse("cannot change the dtype without a copy");
  return values.attr("astype")(dtype);
}

void bind_array_views(nb::class_<ArrayObject>& array) {
  array
      .def("reshape", reshaped, "shape"_a,
           "The same memory with another shape, in which one size may be -1.")
      .def(
          "view",
          [](const ArrayObject& self, const DTypeLike& dtype) {
            return viewed_as(self, Element::from(dtype));
          },
          "dtype"_a, "The same bytes as another dtype.")
      .def(
          "reinterpret", [](const ArrayObject& self) { return viewed_as(self, {}); },
          "The same bytes with no dtype, which suit any pointer parameter.")
      .def("__getitem__", indexed, "A view of a row, or of a run of rows.")
      .def("__len__", [](const ArrayObject& self) {
        if (self.shape.empty()) refuse("an array with no axes has no length");
        return self.shape[0];
      });
}

As<"typing.Any"> only_element(const ArrayObject& array) {
  if (std::ranges::any_of(array.shape, [](std::uint64_t size) { return size != 1; })) {
    refuse("only an array of one element is a number or a truth value; use numpy() for the rest");
  }
  return to_numpy(array).attr("item")();
}

template <typename Number>
Number as_number(const ArrayObject& array) {
  return Number(nb::handle(only_element(array)));
}

void bind_array_values(nb::class_<ArrayObject>& array) {
  array.def("item", only_element, "The only element, as a Python number.")
      .def("__bool__", as_number<nb::bool_>)
      .def("__int__", as_number<nb::int_>)
      .def("__float__", as_number<nb::float_>)
      .def(
          "tolist", [](const ArrayObject& self) -> As<"typing.Any"> {
            return to_numpy(self).attr("tolist")();
          },
          "The elements, as nested lists of Python numbers.");
}

void bind_array_copies(nb::class_<ArrayObject>& array) {
  const auto duplicate = [](Self<ArrayObject> self) {
    return copy_to(self.p->storage->device, self.h, nb::none(), self.p->buffer.kind());
  };
  array
      .def("numpy", read_array, "out"_a = nb::none(),
           "Waits for the work that uses the array, and copies it into a new NumPy array or into "
           "`out`.")
      .def("write", write_array, "data"_a,
           "Waits for the work that uses the array, and copies `data`, of its size and dtype, into "
           "it.")
      .def("__setitem__", assign, "Writes values or one number into a view, as write does.")
      .def(
          "fill",
          [](Self<ArrayObject> self, const ValueLike& value, const StreamHint& stream) {
            fill(self, value, stream);
          },
          "value"_a, nb::kw_only(), "stream"_a = nb::none(), "Queues the setting of every element.")
      .def("copy", duplicate, "A new array with the same values.")
      .def("__copy__", duplicate)
      .def("__deepcopy__",
           [duplicate](Self<ArrayObject> self, const As<"object">&) { return duplicate(self); })
      .def(
          "map",
          [](Self<ArrayObject> self,
             bool write) -> As<"contextlib.AbstractContextManager[gantry.hints.NDArray]"> {
            static constinit const Import mapped{"gantry._numpy", "mapped"};
            if (write) check_writable(*self.p);
            return mapped(self.h, host_view(self), write);
          },
          nb::kw_only(), "write"_a = true,
          "Shows the array to NumPy for a `with` block: in place where the host can reach it, and\n"
          "otherwise as a copy that is written back.")
      .def("__array__", as_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def(
          "__dlpack_device__",
          [](const ArrayObject& self) -> As<"tuple[int, int]"> { return dlpack::device_of(self); })
      .def(
          "__dlpack__",
          [](Self<ArrayObject> self, const As<"typing.Any">& stream,
             const As<"tuple[int, int]">& max_version, const As<"tuple[typing.Any, int]">& device,
             const As<"bool">& copy) -> As<"typing.Any"> {
            return dlpack::produce(self, stream, max_version, device, copy);
          },
          nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
          "dl_device"_a = nb::none(), "copy"_a = nb::none());
}

}  // namespace

void bind_array(nb::module_& module) {
  nb::class_<ArrayObject> array(
      module, "Array", nb::is_final(), nb::pooled(),
      "A buffer with a shape and a dtype, contiguous in C order. A Device makes them.");
  array
      .def_prop_ro("shape",
                   [](const ArrayObject& self) -> ShapeTuple { return to_tuple(self.shape); })
      .def_prop_ro(
          "dtype", [](const ArrayObject& self) -> As<"numpy.dtype[typing.Any]"> {
            return self.element.numpy_dtype();
          })
      .def_prop_ro("ndim", [](const ArrayObject& self) { return self.shape.size(); })
      .def_prop_ro(
          "size", [](const ArrayObject& self) { return count_of(self.shape); },
          "The number of elements.")
      .def_prop_ro("itemsize", [](const ArrayObject& self) { return self.element.size(); })
      .def_prop_ro("nbytes", [](const ArrayObject& self) { return self.buffer.bytes(); })
      .def_prop_ro(
          "device",
          [](const ArrayObject& self) -> DeviceHint { return self.storage->device.object(); })
      .def_prop_ro(
          "memory", [](const ArrayObject& self) -> As<"gantry.MemoryKind"> {
            return enum_member("MemoryKind", name_of(self.buffer.kind()));
          })
      .def_prop_ro(
          "is_read_only", [](const ArrayObject& self) { return self.storage->is_read_only; },
          "Whether it shares memory that its owner has made so.")
      .def(
          "native",
          [](const ArrayObject& self, const nb::str& name, bool retain) -> As<"tuple[int, int]"> {
            wait_until_ready(*self.storage);
            const auto native =
                unlocked([&, text = text_from(name)] { return self.buffer.native(text, retain); });
            return nb::make_tuple(native.handle, native.offset);
          },
          "name"_a, nb::kw_only(), "retain"_a = false,
          "The backend's handle of the whole allocation, and the array's offset in it, in bytes.")
      .def("__repr__", [](const ArrayObject& self) {
        return nb::str("<gantry.Array {} {} on {}>")
            .format(self.element.numpy_dtype(), to_tuple(self.shape),
                    to_str(self.storage->device->device.backend()));
      });
  bind_array_views(array);
  bind_array_values(array);
  bind_array_copies(array);
}

}  // namespace gantry::python
