#include "device_list.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <memory>

#include "compiler.hpp"
#include "nvml.hpp"

namespace gantry::cuda {
namespace {

std::unique_ptr<Nvml> nvml_if_present() {
  try {
    return std::make_unique<Nvml>();
  } catch (const Error&) {
    return nullptr;
  }
}

// All but the strings, the id and the free memory.
gantry_device_info numbers_of(const Driver& driver, CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    return static_cast<std::uint32_t>(driver.attribute(device, which));
  };
  std::size_t memory = 0;
  driver.check(driver.cuDeviceTotalMem(&memory, device), "describe the device");
  const std::uint32_t multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  gantry_device_info info{
      .kind = GANTRY_DEVICE_GPU,
      .platform = GANTRY_PLATFORM_NVIDIA,
      .rank = static_cast<std::int32_t>(multiprocessors),
      .compute_major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
      .compute_minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .compute_units = multiprocessors,
      .preferred_group_size = 256,
      .max_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .max_group_extent = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                           attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                           attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .features = kKernelFeatures,
      .local_memory = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .total_memory = memory,
      .free_memory = GANTRY_UNKNOWN_SIZE,
      .max_allocation = memory};
  CUuuid uuid{};
  driver.check(driver.cuDeviceGetUuid(&uuid, device), "describe the device");
  std::memcpy(info.uuid, uuid.bytes, sizeof info.uuid);
  return info;
}

}  // namespace

Target target_of(const Driver& driver, CUdevice device, std::string* no_compiler_reason) {
  const int capability =
      10 * driver.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
      driver.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  const Target wanted{.capability = capability, .nvrtc_major = driver.version() / 1000};
  try {
    return Nvrtc::open(wanted).target();
  } catch (const Error& error) {
    if (no_compiler_reason != nullptr) *no_compiler_reason = error.what();
    return wanted;
  }
}

void list_devices(const Driver& driver, bool zero_copy, const sdk::DeviceList& devices,
                  std::optional<CUdevice> only) {
  const std::unique_ptr<Nvml> nvml = nvml_if_present();
  std::string driver_version = "CUDA " + driver.version_text();
  if (const auto release = nvml ? nvml->driver_version() : std::nullopt) {
    driver_version = fmt::format("{} ({})", *release, driver_version);
  }

  int count = 0;
  driver.check(driver.cuDeviceGetCount(&count), "count its devices");
  for (int id = 0; id < count; ++id) {
    const CUdevice device = driver.device(id);
    if (only && device != only) continue;
    std::array<char, 256> name{};
    driver.check(driver.cuDeviceGetName(name.data(), name.size(), device), "describe the device");
    gantry_device_info info = numbers_of(driver, device);
    info.id = id;
    info.name = name.data();
    info.vendor = "NVIDIA";
    info.driver_version = driver_version.c_str();
    if (zero_copy) info.features |= GANTRY_FEATURE_HOST_MAPPING;
    if (nvml) info.free_memory = nvml->free_memory(info.uuid).value_or(GANTRY_UNKNOWN_SIZE);

    std::string reason;
    const Target target = target_of(driver, device, &reason);
    const std::string toolkit = fmt::format("NVRTC {}.{}", target.nvrtc_major, target.nvrtc_minor);
    if (reason.empty()) {
      info.toolkit_version = toolkit.c_str();
    } else {
      info.no_compiler_reason = reason.c_str();
    }
    if (driver.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED) {
      info.unusable_reason = "its compute mode is set to prohibited";
    }
    devices.add(info);
  }
}

}  // namespace gantry::cuda
