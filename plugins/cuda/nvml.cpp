#include "nvml.hpp"

#include <fmt/format.h>

#include <array>

#include "gantry/error.hpp"
#include "gantry/support/shared_library.hpp"

namespace gantry::cuda {

Nvml::Nvml() {
  const support::SharedLibrary library("libnvidia-ml.so.1", "NVML");
  int (*start)() = nullptr;
  library.resolve(start, "nvmlInit_v2");
  library.resolve(shut_down_, "nvmlShutdown");
  library.resolve(get_driver_version_, "nvmlSystemGetDriverVersion");
  library.resolve(get_device_, "nvmlDeviceGetHandleByUUID");
  library.resolve(get_memory_, "nvmlDeviceGetMemoryInfo");
  if (start() != 0) throw Error(GANTRY_ERROR_UNAVAILABLE, "NVML did not start");
}

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 96> text{};
  if (get_driver_version_(text.data(), text.size()) != 0) return std::nullopt;
  return text.data();
}

std::optional<std::uint64_t> Nvml::free_memory(std::span<const std::uint8_t, 16> uuid) const {
  const auto part = [&](std::size_t start, std::size_t size) {
    return fmt::format("{:02x}", fmt::join(uuid.subspan(start, size), ""));
  };
  // A whole GPU, or a partition of one.
  for (const char* prefix : {"GPU", "MIG"}) {
    const std::string name = fmt::format("{}-{}-{}-{}-{}-{}", prefix, part(0, 4), part(4, 2),
                                         part(6, 2), part(8, 2), part(10, 6));
    void* device = nullptr;
    Memory memory{};
    if (get_device_(name.c_str(), &device) == 0 && get_memory_(device, &memory) == 0) {
      return memory.free;
    }
  }
  return std::nullopt;
}

}  // namespace gantry::cuda
