// An OpenCL driver whose devices can be opened but run nothing. Its first platform has a CPU; its
// second has a GPU with 32-bit addresses, an integrated GPU and a discrete one.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <array>
#include <cstring>
#include <span>
#include <string_view>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): OpenCL's own names.
struct _cl_device_id {
  const cl_icd_dispatch* dispatch;
  std::size_t platform;
  const char* name;
  cl_device_type type;
  cl_uint address_bits;
  cl_bool is_integrated;
};

struct _cl_platform_id {
  const cl_icd_dispatch* dispatch;
  const char* name;
  std::span<_cl_device_id> devices;
};
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

cl_icd_dispatch dispatch;
std::array<_cl_device_id, 4> devices{
    {{&dispatch, 0, "Processor", CL_DEVICE_TYPE_CPU, 64, CL_TRUE},
     {&dispatch, 1, "Narrow", CL_DEVICE_TYPE_GPU, 32, CL_FALSE},
     {&dispatch, 1, "Integrated", CL_DEVICE_TYPE_GPU, 64, CL_TRUE},
     {&dispatch, 1, "Discrete", CL_DEVICE_TYPE_GPU, 64, CL_FALSE}}};
std::array<_cl_platform_id, 2> platforms{
    {{&dispatch, "Intel(R) OpenCL", std::span(devices).first(1)},
     {&dispatch, "AMD Accelerated", std::span(devices).last(3)}}};

struct Reply {
  cl_int bytes(const void* data, std::size_t length) const {
    if (value != nullptr && length > room) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, data, length);
    if (size != nullptr) *size = length;
    return CL_SUCCESS;
  }
  cl_int text(const char* text) const { return bytes(text, std::strlen(text) + 1); }
  template <typename T>
  cl_int plain(T plain) const {
    return bytes(&plain, sizeof(T[1]));
  }

  std::size_t room;
  void* value;
  std::size_t* size;
};

cl_int platform_info(cl_platform_id platform, cl_platform_info which, size_t room, void* value,
                     size_t* size) {
  const Reply reply{room, value, size};
  switch (which) {
    case CL_PLATFORM_NAME: return reply.text(platform->name);
    case CL_PLATFORM_EXTENSIONS: return reply.text("cl_khr_icd");
    case CL_PLATFORM_VERSION: return reply.text("OpenCL 1.2 ");
    default: return reply.text("FAKE");
  }
}

cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                  cl_uint* count) {
  cl_uint found = 0;
  for (_cl_device_id& device : platform->devices) {
    if ((device.type & type) == 0) continue;
    if (found < room) ids[found] = &device;
    ++found;
  }
  if (count != nullptr) *count = found;
  return found == 0 ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

cl_int device_info(cl_device_id device, cl_device_info which, size_t room, void* value,
                   size_t* size) {
  const Reply reply{room, value, size};
  switch (which) {
    case CL_DEVICE_NAME: return reply.text(device->name);
    case CL_DEVICE_TYPE: return reply.plain(device->type);
    case CL_DEVICE_ADDRESS_BITS: return reply.plain(device->address_bits);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply.plain(device->is_integrated);
    case CL_DEVICE_PLATFORM: return reply.plain(&platforms.at(device->platform));
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.plain(cl_uint{1});
    case CL_DEVICE_EXTENSIONS: return reply.text("cl_khr_fp64_like cl_khr_int64_base_atomics");
    case CL_DEVICE_VENDOR:
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION: return reply.text("OpenCL 1.2 ");
    default: return reply.plain(cl_ulong{1024});
  }
}

cl_int platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  dispatch.clGetPlatformInfo = platform_info;
  dispatch.clGetDeviceIDs = device_ids;
  dispatch.clGetDeviceInfo = device_info;
  // To the loader, an object is anything that starts with the dispatch table.
  dispatch.clCreateContext = [](auto...) { return reinterpret_cast<cl_context>(devices.data()); };
  dispatch.clCreateCommandQueue = [](auto...) {
    return reinterpret_cast<cl_command_queue>(devices.data());
  };
  const auto succeed = [](auto...) -> cl_int { return CL_SUCCESS; };
  dispatch.clFinish = succeed;
  dispatch.clReleaseCommandQueue = succeed;
  dispatch.clReleaseContext = succeed;
  for (cl_uint i = 0; i < room && i < platforms.size(); ++i) ids[i] = &platforms[i];
  if (count != nullptr) *count = platforms.size();
  return CL_SUCCESS;
}

}  // namespace

__attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
  return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
