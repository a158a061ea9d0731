// Lets the kernels of one native build share what the driver loads, and so its global variables.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace gantry::support {

// One for each device. Two builds of the same image stay apart.
template <typename Loaded>
class NativeBuilds {
 public:
  // The code to give the runtime: a new build's number, then `image`.
  std::string code_for(std::string_view image) {
    const std::uint64_t build = ++build_count_;
    return std::string(reinterpret_cast<const char*>(&build), sizeof build).append(image);
  }

  // Calls `load(image)`, which returns a Loaded, unless a kernel of that build still holds one.
  template <typename Load>
  std::shared_ptr<const Loaded> share(std::string_view code, const Load& load) {
    std::uint64_t build = 0;
    code.copy(reinterpret_cast<char*>(&build), sizeof build);
    const std::lock_guard lock(mutex_);
    std::erase_if(loaded_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<const Loaded> shared = loaded_[build].lock();
    if (!shared) {
      shared.reset(new Loaded(load(code.substr(sizeof build))));
      loaded_[build] = shared;
    }
    return shared;
  }

 private:
  std::atomic<std::uint64_t> build_count_ = 0;
  std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<const Loaded>> loaded_;
};

}  // namespace gantry::support
