// The C header through which a program with no Gantry in it runs the kernels of an object.
#pragma once

#include <string>

#include "gantry/plugin/ahead_of_time.h"

namespace gantry::cpu {

inline constexpr const char* kCodeSymbolPrefix = "gantry_code_";

inline std::string code_symbol(const gantry_kernel_info& kernel) {
  return kCodeSymbolPrefix + std::string(kernel.name);
}

// It serves the objects of every target. Throws if a kernel needs the runtime.
std::string emit_header(const gantry_emit_request& request);

}  // namespace gantry::cpu
