#include "device_list.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <new>
#include <string>
#include <utility>

#include "gantry/support/text.hpp"

namespace gantry::opencl {
namespace {

std::vector<cl_platform_id> find_platforms(const Api& api) {
  cl_uint count = 0;
  const cl_int status = api.clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    throw Error(GANTRY_ERROR_UNAVAILABLE, "no OpenCL driver is installed");
  }
  check(status, "list its platforms");
  std::vector<cl_platform_id> platforms(count);
  check(api.clGetPlatformIDs(count, platforms.data(), nullptr), "list its platforms");
  return platforms;
}

// A driver that fails here, as one does without its hardware, must not hide the others.
std::vector<cl_device_id> devices_of(const Api& api, cl_platform_id platform) {
  cl_uint count = 0;
  if (api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  if (count != 0) {
    check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
          "list its devices");
  }
  return devices;
}

class DeviceProperties {
 public:
  DeviceProperties(const Api& api, cl_device_id device) : api_(api), device_(device) {}

  template <typename T>
  T get(cl_device_info which) const {
    return query<T>(api_.clGetDeviceInfo, device_, which);
  }
  std::string text(cl_device_info which) const {
    return std::string(support::trim(query_text(api_.clGetDeviceInfo, device_, which)));
  }
  bool has(std::string_view extension) const {
    return std::ranges::count(support::split(extensions_, ' '), extension) != 0;
  }
  bool has_floats(cl_device_fp_config abilities) const {
    return (get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & abilities) == abilities;
  }
  bool is_embedded() const { return text(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE"; }

 private:
  const Api& api_;
  cl_device_id device_;
  std::string extensions_ = text(CL_DEVICE_EXTENSIONS);
};

const char* why_unusable(const DeviceProperties& device) {
  const std::string version = device.text(CL_DEVICE_VERSION);
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
    return "its driver is older than OpenCL 1.2";
  }
  if (!device.get<cl_bool>(CL_DEVICE_AVAILABLE)) return "its driver says that it is not available";
  if (!device.get<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE)) return "its driver has no compiler";
  if (device.get<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64) return "its addresses are not 64 bits";
  if (!device.get<cl_bool>(CL_DEVICE_ENDIAN_LITTLE)) return "it is big-endian";
  if (device.is_embedded() && !device.has("cles_khr_int64")) return "it has no 64-bit integers";
  if (!device.has_floats(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN)) {
    return "its floats lack infinities, or do not round to nearest";
  }
  return nullptr;
}

// Halves are computed as floats, so every device has them.
std::uint64_t features_of(const DeviceProperties& device) {
  std::uint64_t features = GANTRY_FEATURE_FP16 | GANTRY_FEATURE_ATOMICS;
  if (device.has("cl_khr_fp64")) features |= GANTRY_FEATURE_FP64;
  if (device.has("cl_khr_int64_base_atomics") && device.has("cl_khr_int64_extended_atomics")) {
    features |= GANTRY_FEATURE_INT64_ATOMICS;
  }
  return features;
}

gantry_device_kind kind_of(const DeviceProperties& device) {
  const auto type = device.get<cl_device_type>(CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return GANTRY_DEVICE_CPU;
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? GANTRY_DEVICE_GPU : GANTRY_DEVICE_ACCELERATOR;
}

// The preferred kind first, then devices with memory of their own, then the most compute units.
std::int32_t rank_of(const DeviceProperties& device, bool prefer_gpu) {
  const bool is_preferred = kind_of(device) == (prefer_gpu ? GANTRY_DEVICE_GPU : GANTRY_DEVICE_CPU);
  const bool is_discrete = !device.get<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY);
  const cl_uint units = std::min(device.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 0xFFFFU);
  return (is_preferred ? 1 << 17 : 0) + (is_discrete ? 1 << 16 : 0) + static_cast<int>(units);
}

// A driver's threads have the default stack, which is 2 MiB under `ulimit -s unlimited`. Half of it
// is left for the driver's own use.
std::uint64_t stack_for_group() {
  pthread_attr_t defaults;
  if (pthread_getattr_default_np(&defaults) != 0) throw std::bad_alloc();
  std::size_t size = 0;
  pthread_attr_getstacksize(&defaults, &size);
  pthread_attr_destroy(&defaults);
  return std::min(size / 2, std::size_t{4} << 20);
}

void describe_in_full(const Api& api, cl_device_id device, std::uint32_t id, bool prefer_gpu,
                      const sdk::DeviceList& devices) {
  const DeviceProperties properties(api, device);
  const std::string name = properties.text(CL_DEVICE_NAME);
  const std::string vendor = properties.text(CL_DEVICE_VENDOR);
  const std::string driver_version = properties.text(CL_DRIVER_VERSION);
  const std::string version = properties.text(CL_DEVICE_VERSION);
  const auto group_size =
      static_cast<std::uint32_t>(properties.get<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
  gantry_device_info info{.id = id,
                          .name = name.c_str(),
                          .vendor = vendor.c_str(),
                          .driver_version = driver_version.c_str(),
                          .toolkit_version = version.c_str(),
                          .unusable_reason = why_unusable(properties),
                          .kind = kind_of(properties),
                          .platform = platform_of(api, device),
                          .is_software = kind_of(properties) == GANTRY_DEVICE_CPU,
                          .rank = rank_of(properties, prefer_gpu),
                          .compute_units = properties.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS),
                          .preferred_group_size = std::min(group_size, 256U),
                          .max_group_size = group_size,
                          .features = features_of(properties),
                          .local_memory = properties.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
                          .total_memory = properties.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
                          .free_memory = GANTRY_UNKNOWN_SIZE,
                          .max_allocation = properties.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
  if (info.kind == GANTRY_DEVICE_CPU) {
    info.vector_bytes =
        sizeof(cl_float) * properties.get<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  }
  auto extent = query_list<std::size_t>(api.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  extent.resize(3, 1);
  std::ranges::copy(extent, info.max_group_extent);
  if (properties.has("cl_khr_device_uuid")) {
    std::ranges::copy(properties.get<std::array<cl_uchar, 16>>(CL_DEVICE_UUID_KHR), info.uuid);
  }
  if (properties.has("cl_nv_device_attribute_query")) {
    info.compute_major = properties.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    info.compute_minor = properties.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  devices.add(info);
}

}  // namespace

std::vector<cl_device_id> find_devices(const Api& api, std::optional<std::uint32_t> platform) {
  const std::vector<cl_platform_id> platforms = find_platforms(api);
  if (platform) {
    if (*platform < platforms.size()) return devices_of(api, platforms[*platform]);
    std::string message = fmt::format("platform_id is {}, but the OpenCL platforms are", *platform);
    for (std::size_t i = 0; i < platforms.size(); ++i) {
      message += fmt::format("{} {} ({})", i == 0 ? "" : ",", i,
                             query_text(api.clGetPlatformInfo, platforms[i], CL_PLATFORM_NAME));
    }
    throw Error(GANTRY_ERROR_CONFIG, message);
  }
  std::vector<cl_device_id> devices;
  for (cl_platform_id each : platforms) {
    std::ranges::copy(devices_of(api, each), std::back_inserter(devices));
  }
  return devices;
}

// A device that refuses a query, as an old or a custom one may, must not hide the others.
void describe_device(const Api& api, cl_device_id device, std::uint32_t id, bool prefer_gpu,
                     const sdk::DeviceList& devices) try {
  describe_in_full(api, device, id, prefer_gpu, devices);
} catch (const Error& error) {
  if (error.status() != GANTRY_ERROR_DEVICE) throw;
  std::array<char, 256> name{"unnamed"};
  api.clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
  devices.add({.id = id,
               .name = name.data(),
               .unusable_reason = error.what(),
               .kind = GANTRY_DEVICE_ACCELERATOR,
               .free_memory = GANTRY_UNKNOWN_SIZE});
}

Target target_of(const Api& api, cl_device_id device, bool is_debug) {
  const DeviceProperties properties(api, device);
  return {.is_debug = is_debug,
          .fuses_floats = properties.has_floats(CL_FP_FMA),
          .rounds_division = properties.has_floats(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
          .is_embedded = properties.is_embedded(),
          .group_stack = kind_of(properties) == GANTRY_DEVICE_CPU ? stack_for_group() : 0};
}

gantry_platform platform_of(const Api& api, cl_device_id device) {
  // Beignet's platform is called "Intel Gen OCL Driver", and names itself only in its version.
  static constexpr std::pair<std::string_view, gantry_platform> kMarks[] = {
      {"beignet", GANTRY_PLATFORM_BEIGNET}, {"portable computing language", GANTRY_PLATFORM_POCL},
      {"nvidia", GANTRY_PLATFORM_NVIDIA},   {"amd", GANTRY_PLATFORM_AMD},
      {"apple", GANTRY_PLATFORM_APPLE},     {"intel", GANTRY_PLATFORM_INTEL}};
  auto* const platform = query<cl_platform_id>(api.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const std::string words =
      support::to_lower(query_text(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME) + ' ' +
                        query_text(api.clGetPlatformInfo, platform, CL_PLATFORM_VERSION));
  for (const auto& [mark, known] : kMarks) {
    if (words.find(mark) != std::string::npos) return known;
  }
  return GANTRY_PLATFORM_OTHER;
}

}  // namespace gantry::opencl
