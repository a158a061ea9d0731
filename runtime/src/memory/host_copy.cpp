#include "memory/host_copy.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace gantry::core {

void copy_host_memory(std::byte* destination, const std::byte* source, std::size_t size,
                      unsigned most_threads) {
  // A share takes several times as long as its thread does to start.
  constexpr std::size_t kLeastShare = std::size_t{4} << 20;
  constexpr unsigned kMostThreads = 8;
  const bool overlaps =
      std::less()(destination, source + size) && std::less()(source, destination + size);
  if (size < 2 * kLeastShare || overlaps) {
    std::memmove(destination, source, size);
    return;
  }
  const unsigned limit =
      std::min({most_threads, kMostThreads, std::thread::hardware_concurrency()});
  const std::size_t threads = std::clamp<std::size_t>(limit, 1, size / kLeastShare);
  const auto copy_share = [=](std::size_t thread) {
    const std::size_t start = size / threads * thread;
    const std::size_t end = thread + 1 == threads ? size : start + size / threads;
    std::memcpy(destination + start, source + start, end - start);
  };
  std::vector<std::future<void>> others;
  others.reserve(threads);
  for (std::size_t thread = 1; thread < threads; ++thread)
    others.push_back(std::async(copy_share, thread));
  copy_share(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace gantry::core
