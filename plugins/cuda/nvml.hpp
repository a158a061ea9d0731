// NVML, the driver's management library: it knows a GPU's free memory without making a context.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace gantry::cuda {

class Nvml {
 public:
  // Throws GANTRY_ERROR_UNAVAILABLE where it is missing, as in some containers and on Jetson.
  Nvml();
  ~Nvml() { shut_down_(); }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  std::optional<std::string> driver_version() const;  // Such as "580.65.06".
  std::optional<std::uint64_t> free_memory(std::span<const std::uint8_t, 16> uuid) const;

 private:
  // Not every toolkit has nvml.h. Each function returns 0 on success.
  struct Memory {
    unsigned long long total, free, used;
  };

  int (*shut_down_)() = nullptr;
  int (*get_driver_version_)(char* text, unsigned size) = nullptr;
  int (*get_device_)(const char* uuid, void** device) = nullptr;
  int (*get_memory_)(void* device, Memory* memory) = nullptr;
};

}  // namespace gantry::cuda
