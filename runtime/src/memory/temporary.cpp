#include "memory/temporary.hpp"

#include <fmt/core.h>

#include <utility>

namespace gantry::core {

Ref<Buffer> Temporary::make(Device& device, std::shared_ptr<const void> owner, std::string name,
                            gantry_dtype dtype, std::uint64_t count) {
  auto block = std::make_unique<Temporary>();
  block->allocation.handle = block.get();  // No backend sees it, but launches compare it.
  block->size = bytes_for(dtype, count);
  block->is_temporary = true;
  block->owner = std::move(owner);
  block->name = std::move(name);
  return Ref<Buffer>::make(device, dtype, std::move(block));
}

void refuse_temporary(const Block& block) {
  const std::string& name = static_cast<const Temporary&>(block).name;
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              fmt::format("the buffer{} is a graph's temporary, which only that graph's steps may "
                          "use; allocate a buffer for data that is needed outside the graph",
                          name.empty() ? "" : fmt::format(" '{}'", name)));
}

}  // namespace gantry::core
