// For a backend that cannot change a prepared command in place: a sequence in parts of equal
// length, of which only those with a changed command are made again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "gantry/sdk/device.hpp"

namespace gantry::sdk {

// `make` takes a span of commands and returns a std::shared_ptr<Part>. A replay that is still
// running keeps its parts by sharing them.
template <typename Part, std::size_t kLength>
class Parts {
 public:
  template <typename Make>
  Parts(std::span<const gantry_command> commands, Make make) {
    for (std::size_t index = 0; index * kLength < commands.size(); ++index) {
      parts_.push_back(make(commands_of(index, commands)));
    }
  }

  // Makes the changed parts again, and then calls `use` with each part and its commands.
  template <typename Make, typename Use>
  void replay(const Replay& now, Make make, Use use) {
    std::size_t latest = SIZE_MAX;
    for (const std::uint32_t changed : now.changed) {
      if (changed / kLength == latest) continue;
      latest = changed / kLength;
      parts_[latest] = make(commands_of(latest, now.commands));
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) use(parts_[i], commands_of(i, now.commands));
  }

 private:
  static auto commands_of(std::size_t index, std::span<const gantry_command> commands) {
    return commands.subspan(index * kLength, std::min(kLength, commands.size() - index * kLength));
  }

  std::vector<std::shared_ptr<Part>> parts_;
};

}  // namespace gantry::sdk
