#include "nvrtc.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <span>

#include "gantry/error.hpp"
#include "gantry/support/shared_library.hpp"
#include "gantry/support/text.hpp"
#include "toolkit.hpp"

namespace gantry::cuda {
namespace {

std::optional<support::SharedLibrary> open_if_present(const std::string& path) {
  try {
    return support::SharedLibrary(path, "NVRTC");
  } catch (const Error&) {
    return std::nullopt;
  }
}

// The number that follows `prefix`, if that is all there is to `text`.
std::optional<int> number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  const std::optional<std::uint64_t> number = support::parse_unsigned(text.substr(prefix.size()));
  if (!number || *number >= 1000) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace

Target Target::parse(std::string_view text) {
  const auto require = [&](std::optional<int> number) {
    if (number) return *number;
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("'{}' is not a CUDA target such as sm_90 or compute_90", text));
  };
  const std::vector<std::string_view> parts = support::split(text, ',');
  Target target{.is_ptx = text.starts_with("compute_")};
  target.capability = require(number_after(target.is_ptx ? "compute_" : "sm_", parts.front()));
  for (const std::string_view part : std::span(parts).subspan(1)) {
    if (part == "debug" || part == "profile") {
      (part == "debug" ? target.is_debug : target.is_profile) = true;
      continue;
    }
    const std::vector<std::string_view> version = support::split(part, '.');
    target.nvrtc_major = require(number_after("nvrtc=", version.front()));
    target.nvrtc_minor = require(number_after("", version.back()));
  }
  return target;
}

std::string Target::text() const {
  return fmt::format("{}_{},nvrtc={}.{}{}{}", is_ptx ? "compute" : "sm", capability, nvrtc_major,
                     nvrtc_minor, is_debug ? ",debug" : "", is_profile ? ",profile" : "");
}

Nvrtc Nvrtc::open(const Target& wanted) {
  std::vector<std::string> reasons;
  for (int major = kNewestNvrtc; major >= kOldestNvrtc; --major) {
    if (major > wanted.nvrtc_major) {
      reasons.push_back(fmt::format("the driver is too old for NVRTC {}", major));
      continue;
    }
    try {
      return {major, wanted};
    } catch (const Error& error) {
      reasons.emplace_back(error.what());
    }
  }
  throw Error(GANTRY_ERROR_UNAVAILABLE, fmt::format("there is no NVRTC to compile kernels with: {}",
                                                    fmt::join(reasons, "; ")));
}

Nvrtc::Nvrtc(int major, const Target& wanted) : target_(wanted) {
  const std::string file = fmt::format("libnvrtc.so.{}", major);
  for (const std::string& folder : toolkit_folders(major)) {
    const std::optional<support::SharedLibrary> library = open_if_present(folder + file);
    if (!library) continue;
#define GANTRY_RESOLVE(name) library->resolve(api_.name, #name);
    GANTRY_NVRTC_FUNCTIONS(GANTRY_RESOLVE)
#undef GANTRY_RESOLVE
    check(api_.nvrtcVersion(&target_.nvrtc_major, &target_.nvrtc_minor));
    target_.capability = closest_capability(wanted.capability);
    // NVRTC opens this by name alone, and would not find it beside itself.
    open_if_present(
        fmt::format("{}libnvrtc-builtins.so.{}.{}", folder, major, target_.nvrtc_minor));
    return;
  }
  throw Error(GANTRY_ERROR_UNAVAILABLE,
              file + " is neither beside the plugin nor in a CUDA toolkit");
}

// A cubin also runs on later minor versions of its capability.
int Nvrtc::closest_capability(int wanted) const {
  int count = 0;
  check(api_.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(api_.nvrtcGetSupportedArchs(known.data()));
  int closest = 0;
  for (const int capability : known) {
    if (capability / 10 == wanted / 10 && capability <= wanted) {
      closest = std::max(closest, capability);
    }
  }
  if (closest != 0) return closest;
  throw Error(GANTRY_ERROR_UNAVAILABLE,
              fmt::format("NVRTC {}.{} does not know compute capability {}.{}", target_.nvrtc_major,
                          target_.nvrtc_minor, wanted / 10, wanted % 10));
}

std::string Nvrtc::include_folder() const {
  return support::folder_of_code(reinterpret_cast<const void*>(api_.nvrtcVersion)) + "../include";
}

Nvrtc::Output Nvrtc::compile(const std::string& source, const std::string& name,
                             std::vector<std::string> options) const {
  options.push_back(
      fmt::format("-arch={}_{}", target_.is_ptx ? "compute" : "sm", target_.capability));
  // By default it changes the stack limit of the whole process, and starts the driver for a cache.
  options.emplace_back("--modify-stack-limit=false");
  if (target_.nvrtc_major >= 13) options.emplace_back("--no-cache");
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  check(api_.nvrtcCreateProgram(&program, source.c_str(), name.c_str(), 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(api_.nvrtcDestroyProgram)> owner(
      &program, api_.nvrtcDestroyProgram);
  const auto read = [&](auto* get_size, auto* get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };

  const nvrtcResult result =
      api_.nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
  std::string log = read(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
  log = support::trim(log.substr(0, log.find('\0')));
  if (result != NVRTC_SUCCESS) {
    throw Error(GANTRY_ERROR_COMPILE, fmt::format("NVRTC could not compile {} ({}):\n{}", name,
                                                  api_.nvrtcGetErrorString(result), log));
  }
  return {.code = target_.is_ptx ? read(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX)
                                 : read(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN),
          .warnings = log};
}

void Nvrtc::check(nvrtcResult result) const {
  if (result == NVRTC_SUCCESS) return;
  throw Error(
      result == NVRTC_ERROR_OUT_OF_MEMORY ? GANTRY_ERROR_OUT_OF_MEMORY : GANTRY_ERROR_COMPILE,
      fmt::format("NVRTC failed: {}", api_.nvrtcGetErrorString(result)));
}

}  // namespace gantry::cuda
