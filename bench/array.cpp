#include "array.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>
#include <thread>
#include <vector>

namespace gantry::bench {
namespace {

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_getaffinity");
  }
  return cores;
}

}  // namespace

unsigned core_count() {
  const cpu_set_t cores = allowed_cores();
  return CPU_COUNT(&cores);
}

void keep_to_cores(unsigned count) {
  cpu_set_t cores = allowed_cores();
  for (int core = CPU_SETSIZE - 1; static_cast<unsigned>(CPU_COUNT(&cores)) > count; --core) {
    CPU_CLR(core, &cores);
  }
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_setaffinity");
  }
}

// The threads end with the call, since a pool's would spin while something is timed.
void in_parallel(int count, const std::function<void(int, int)>& work) {
  constexpr int kPiecesPerCore = 8;
  const int cores = static_cast<int>(core_count());
  const int piece = count / (cores * kPiecesPerCore) + 1;
  std::atomic<int> next = 0;
  const auto take_pieces = [&] {
    for (int begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      work(begin, std::min(begin + piece, count));
    }
  };
  std::vector<std::jthread> helpers;
  for (int i = 1; i < cores; ++i) helpers.emplace_back(take_pieces);
  take_pieces();
}

}  // namespace gantry::bench
