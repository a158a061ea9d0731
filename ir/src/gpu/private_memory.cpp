#include "gantry/ir/gpu/private_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gantry/error.hpp"
#include "gantry/ir/text.hpp"

namespace gantry::ir {

void check_private_memory(const GpuKernel& kernel, std::uint64_t limit, std::string_view whose) {
  std::uint64_t total = 0;
  for (const Variable& variable : kernel.function().variables) {
    if (variable.pointer_type != Type::PrivatePointer) continue;
    total += std::min(variable.size, limit + 1);
    if (total <= limit) continue;
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("{}: '{}' takes the private memory of kernel '{}' past {} bytes, the "
                            "most that {}",
                            describe(kernel.module, variable.location), variable.name,
                            kernel.function().name, limit, whose));
  }
}

}  // namespace gantry::ir
