// Gets a portable kernel's code, and loads it: from a bundle, the disk cache or the compiler.
#pragma once

#include <cstdint>
#include <string>

#include "device/driver.hpp"
#include "kernel/translate.hpp"

namespace gantry::core {

std::string compile_code(const gantry_compiler_factory& compiler, std::string_view ir,
                         const gantry_kernel_info& kernel, const char* target,
                         const gantry_facts& facts);

// The digest of all that a program's code on this device depends on, but for the kernel and the
// facts. Empty if the code is not to be cached.
CacheKey code_identity(const gantry_compiler_factory& compiler, const Driver& driver,
                       const BuiltProgram& program);

// That of one kernel's code for some facts. Empty if `identity` is.
CacheKey code_key(const CacheKey& identity, const gantry_kernel_info& kernel,
                  const gantry_facts& facts);

gantry_loaded_kernel load_portable(const Driver& driver, const Translation& translation,
                                   std::uint32_t kernel_index, const gantry_facts& facts);

}  // namespace gantry::core
