#include "dlpack.hpp"

#include <nanobind/ndarray.h>

#include "arrays.hpp"
#include "cuda.hpp"

namespace gantry::python::dlpack {
namespace {

using Tensor = nb::dlpack::dltensor;

constexpr int kCpu = 1;
constexpr int kCuda = 2;
constexpr int kCudaHost = 3;
constexpr int kCudaManaged = 13;

constexpr std::uint32_t kMajorVersion = 1;
constexpr std::uint64_t kReadOnlyFlag = 1;
constexpr std::uint64_t kCopiedFlag = 2;

// What a capsule holds, before version 1 and since.
struct Unversioned {
  static constexpr const char* kName = "dltensor";

  Tensor tensor;
  void* context;
  void (*deleter)(Unversioned*);
};

struct Versioned {
  static constexpr const char* kName = "dltensor_versioned";

  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

Kind kind_of(gantry_dtype dtype) {
  if (dtype == GANTRY_DTYPE_BOOL) return Kind::Bool;
  if (scalar_of(dtype) != dtype) return Kind::Complex;
  if (dtype >= GANTRY_DTYPE_FLOAT16) return Kind::Float;
  return name_of(dtype).starts_with("int") ? Kind::Int : Kind::UInt;
}

int device_type_in(nb::handle pair) { return static_cast<int>(size_from(pair[0], "a device")); }

bool is_host(int type) { return type == kCpu || type == kCudaHost; }

nb::object request_capsule(nb::handle producer, nb::handle stream) {
  const nb::object method = producer.attr("__dlpack__");
  try {
    return method(nb::arg("stream") = stream,
                  nb::arg("max_version") = nb::make_tuple(kMajorVersion, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method(nb::arg("stream") = stream);  // From before version 1.
}

bool is_dense(const Tensor& tensor, const Shape& shape) {
  if (tensor.strides == nullptr || count_of(shape) == 0) return true;
  std::int64_t expected = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; expected *= tensor.shape[axis--]) {
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != expected) return false;
  }
  return true;
}

// The capsule stays marked as unused, so that its own destructor calls the deleter.
Foreign from_tensor(nb::object capsule, const Tensor& tensor, bool is_read_only) {
  const auto [code, bits, lanes] = tensor.dtype;
  const auto dtype = lanes == 1 && bits % 8 == 0 ? dtype_with(Kind{code}, bits / 8) : std::nullopt;
  if (!dtype) {
    refuse("Gantry has no dtype for DLPack's type code %d with %d bits and %d lanes", code, bits,
           lanes);
  }
  Shape shape(tensor.shape, tensor.shape + tensor.ndim);
  const char* const flaw = is_dense(tensor, shape) ? nullptr : kStridedFlaw;
  return {.owner = std::move(capsule),
          .data = static_cast<char*>(tensor.data) + tensor.byte_offset,
          .shape = std::move(shape),
          .element = {*dtype},
          .flaw = flaw,
          .is_read_only = is_read_only,
          .is_on_gpu = !is_host(tensor.device.device_type)};
}

[[noreturn]] void refuse_export(const char* reason) { throw nb::buffer_error(reason); }

template <typename Managed>
struct Export {
  // A consumer may call it on any thread, with or without the GIL, and after Python has exited.
  static void destroy(Managed* exported) {
    delete static_cast<Export*>(exported->context);
    if (!is_exiting() && PyGILState_Check() != 0) deliver_posted();
  }
  static void destroy_if_unused(PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::kName) == 0) return;
    destroy(static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName)));
  }

  Managed managed{};
  Lent owner;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
};

template <typename Managed>
nb::object make_capsule(const Foreign& memory, nb::dlpack::device device, std::uint64_t flags) {
  auto made = std::make_unique<Export<Managed>>();
  made->owner = lend(memory.owner);
  made->shape.assign(memory.shape.begin(), memory.shape.end());
  made->strides.assign(memory.shape.size(), 1);
  for (std::size_t axis = memory.shape.size(); axis-- > 1;) {
    made->strides[axis - 1] = made->strides[axis] * made->shape[axis];
  }
  Managed& managed = made->managed;
  managed.context = made.get();
  managed.deleter = Export<Managed>::destroy;
  managed.tensor = {.data = memory.data,
                    .device = device,
                    .ndim = static_cast<std::int32_t>(memory.shape.size()),
                    .dtype = {static_cast<std::uint8_t>(kind_of(memory.element.dtype)),
                              static_cast<std::uint8_t>(8 * memory.element.size()), 1},
                    .shape = made->shape.data(),
                    .strides = made->strides.data()};
  if constexpr (std::is_same_v<Managed, Versioned>) {
    managed.major = kMajorVersion;
    managed.flags = flags;
  } else if ((flags & kReadOnlyFlag) != 0) {
    refuse_export("the array is read-only, which DLPack before version 1 cannot say");
  }
  PyObject* capsule = PyCapsule_New(&managed, Managed::kName, Export<Managed>::destroy_if_unused);
  if (capsule == nullptr) throw nb::python_error();
  std::ignore = made.release();
  return nb::steal(capsule);
}

bool is_on_cuda(const ArrayObject& array) {
  return array.storage->device->sharing == Sharing::Cuda &&
         array.buffer.kind() == GANTRY_MEMORY_DEVICE;
}

nb::dlpack::device own_device(const ArrayObject& array) {
  if (!is_on_cuda(array)) return {kCpu, 0};
  return {kCuda, array.storage->device->device.native<std::int32_t>("device")};
}

void* address_of(const Buffer& buffer) {
  const auto [start, offset] = unlocked([&] { return buffer.native("pointer"); });
  return from_native<void*>(start + offset);
}

// Which streams have used the array is not known here, so the consumer follows them all.
Foreign share_on_cuda(const Ref<ArrayObject>& array, nb::handle stream) {
  const bool wants_no_order = !stream.is_none() && stream.equal(nb::int_(-1));
  if (!wants_no_order) {
    const std::uint64_t consumer = stream.is_none() ? 0 : size_from(stream, "stream");
    for (const auto& timeline : array->storage->device->timelines()) {
      unlocked([&] {
        cuda::hold_until_done(std::max(consumer, cuda::kLegacyStream), timeline->stream());
      });
    }
  }
  array->storage->is_lent_on_gpu = true;
  return {array.object(), address_of(array->buffer), array->shape, array->element};
}

Foreign share_on_host(const Ref<ArrayObject>& array) {
  wait_for_uses(*array);
  const bool has_host_address = array->buffer.kind() != GANTRY_MEMORY_DEVICE;
  return {array.object(),
          has_host_address ? array->buffer.host_address() : address_of(array->buffer), array->shape,
          array->element};
}

}  // namespace

std::optional<gantry_dtype> dtype_with(Kind kind, std::size_t bytes) {
  for (const auto& [dtype, name] : kDtypeNames) {
    if (size_of(dtype) == bytes && kind_of(dtype) == kind) return dtype;
  }
  return std::nullopt;
}

bool is_producer(nb::handle value) { return nb::hasattr(value, "__dlpack__"); }

bool is_on_gpu(nb::handle value) {
  if (!is_producer(value) || nb::hasattr(value.type(), "__array_struct__")) return false;
  return !is_host(device_type_in(value.attr("__dlpack_device__")()));
}

Foreign consume(nb::handle producer, const StreamObject* consumer) {
  const int type = device_type_in(producer.attr("__dlpack_device__")());
  nb::object stream = nb::none();
  if (!is_host(type)) {
    if ((type != kCuda && type != kCudaManaged) || consumer == nullptr ||
        consumer->device->sharing != Sharing::Cuda) {
      refuse(
          "the %s is in a GPU's memory, which cannot be used in place here; device.array() "
          "copies it",
          Py_TYPE(producer.ptr())->tp_name);
    }
    stream = nb::int_(unlocked([&] { return cuda::stream_number(consumer->timeline->stream()); }));
    consumer->timeline->forecast().add_unknown();
  }
  const nb::object capsule = request_capsule(producer, stream);
  if (PyCapsule_IsValid(capsule.ptr(), Versioned::kName) != 0) {
    const auto* managed =
        static_cast<Versioned*>(PyCapsule_GetPointer(capsule.ptr(), Versioned::kName));
    if (managed->major != kMajorVersion) refuse("DLPack version %u is unknown", managed->major);
    // Writes to a copy would never reach the producer.
    return from_tensor(capsule, managed->tensor,
                       (managed->flags & (kReadOnlyFlag | kCopiedFlag)) != 0);
  }
  const void* managed = PyCapsule_GetPointer(capsule.ptr(), Unversioned::kName);
  if (managed == nullptr) throw nb::python_error();
  return from_tensor(capsule, static_cast<const Unversioned*>(managed)->tensor, false);
}

nb::object device_of(const ArrayObject& array) {
  const auto [type, id] = own_device(array);
  return nb::make_tuple(type, id);
}

nb::object produce(Self<ArrayObject> array, nb::handle stream, nb::handle max_version,
                   nb::handle device, nb::handle copy) {
  if (array.p->element.dtype == GANTRY_DTYPE_NONE) {
    refuse_export("DLPack has no type for records or untyped bytes");
  }
  nb::dlpack::device target = own_device(*array.p);
  bool can_share = is_on_cuda(*array.p) || is_host_visible(*array.p);
  if (!device.is_none() && !nb::tuple(device).equal(device_of(*array.p))) {
    if (device_type_in(device) != kCpu) refuse_export("an array can move only to the CPU");
    target = {kCpu, 0};
    can_share = false;
  }
  if (!can_share && copy.is(Py_False)) refuse_export("this memory cannot be shared without a copy");

  const bool is_copy = !can_share || copy.is(Py_True);
  const Foreign memory = [&] {
    if (target.device_type == kCpu) {
      return is_copy ? Foreign::view(to_numpy(*array.p)) : share_on_host(array);
    }
    if (!is_copy) return share_on_cuda(array, stream);
    return share_on_cuda(Ref(copy_to(array.p->storage->device, array.h, nb::none())), stream);
  }();
  const std::uint64_t flags = is_copy                          ? kCopiedFlag
                              : array.p->storage->is_read_only ? kReadOnlyFlag
                                                               : 0;
  if (max_version.is_none() || size_from(max_version[0], "a version") < kMajorVersion) {
    return make_capsule<Unversioned>(memory, target, flags);
  }
  return make_capsule<Versioned>(memory, target, flags);
}

}  // namespace gantry::python::dlpack
