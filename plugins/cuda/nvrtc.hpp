// NVRTC, NVIDIA's compiler library, opened at run time. It needs no GPU or driver.
#pragma once

#include <nvrtc.h>

#include <string>
#include <string_view>
#include <vector>

#define GANTRY_NVRTC_FUNCTIONS(X) \
  X(nvrtcCompileProgram)          \
  X(nvrtcCreateProgram)           \
  X(nvrtcDestroyProgram)          \
  X(nvrtcGetCUBIN)                \
  X(nvrtcGetCUBINSize)            \
  X(nvrtcGetErrorString)          \
  X(nvrtcGetNumSupportedArchs)    \
  X(nvrtcGetPTX)                  \
  X(nvrtcGetPTXSize)              \
  X(nvrtcGetProgramLog)           \
  X(nvrtcGetProgramLogSize)       \
  X(nvrtcGetSupportedArchs)       \
  X(nvrtcVersion)

namespace gantry::cuda {

inline constexpr int kNewestNvrtc = 13;
inline constexpr int kOldestNvrtc = 12;

// What to compile for: "sm_90" gives a cubin, and "compute_90" PTX. A device adds the compiler that
// suits its driver, as in "sm_90,nvrtc=13.0". ",debug" and ",profile" may follow.
struct Target {
  static Target parse(std::string_view text);
  std::string text() const;

  int capability = 0;  // 90 for 9.0.
  bool is_ptx = false;
  int nvrtc_major = kNewestNvrtc;  // The newest that may be used.
  int nvrtc_minor = 0;
  bool is_debug = false;
  bool is_profile = false;
};

class Nvrtc {
 public:
  // Opens the newest NVRTC that can serve `wanted`, from beside the plugin or from a toolkit.
  // Throws GANTRY_ERROR_UNAVAILABLE with what was wrong with each.
  static Nvrtc open(const Target& wanted);

  // What was wanted, with this compiler's version, and a capability that it knows and the GPU runs.
  const Target& target() const { return target_; }

  // The folder of the toolkit's headers, if it has any.
  std::string include_folder() const;

  struct Output {
    std::string code;
    std::string warnings;
  };

  // Throws GANTRY_ERROR_COMPILE with the compiler's messages. `name` stands for the source in them.
  Output compile(const std::string& source, const std::string& name,
                 std::vector<std::string> options) const;

 private:
  Nvrtc(int major, const Target& wanted);

  int closest_capability(int wanted) const;
  void check(nvrtcResult result) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a member's name.
#define GANTRY_DECLARE(name) decltype(&::name) name = nullptr;
  struct Functions {
    GANTRY_NVRTC_FUNCTIONS(GANTRY_DECLARE)
  };
#undef GANTRY_DECLARE

  Functions api_;
  Target target_;
};

}  // namespace gantry::cuda
