#include "execution/task.hpp"

#include <algorithm>
#include <cstring>

namespace gantry::cpu {

void MemoryTask::run(Units units, Workspace& /*workspace*/) const {
  std::uint64_t at = units.begin * kBlock;
  const std::uint64_t end = std::min(units.end * kBlock, size);
  if (source != nullptr) {
    std::memcpy(destination + at, source + at, end - at);
    return;
  }
  const std::array bytes = pattern;  // A copy, which the stores below cannot alias.
  std::byte* const to = destination;
  for (; at + bytes.size() <= end; at += bytes.size()) std::memcpy(to + at, &bytes, bytes.size());
  std::memcpy(to + at, &bytes, end - at);
}

}  // namespace gantry::cpu
