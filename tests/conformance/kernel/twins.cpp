// Runs each twin (see kernels/twin.h) on the device and, compiled as C++, on the host.
#include <algorithm>
#include <array>
#include <bit>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

// Which lanes of a vector take a branch depends on the data, so each twin runs on all of these.
struct Pattern {
  const char* name;
  Words (*make)(std::size_t count);
};

template <std::size_t Length>
Words runs_of(std::size_t count) {
  const Words values = random_words(count / Length + 1, Length);
  return tabulate<std::uint32_t>(count, [&](std::size_t i) { return values[i / Length]; });
}

Words mostly_zero(std::size_t count) {
  Words words = random_words(count);
  std::ranges::replace_if(words, [](std::uint32_t word) { return word % 19 != 0; }, 0);
  return words;
}

Words edge_values(std::size_t count) {
  constexpr auto kEdges = std::to_array<std::uint32_t>(
      {0, 1, 2, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff});
  Words words = random_words(count);
  for (std::uint32_t& word : words) word = kEdges[word % kEdges.size()];
  return words;
}

constexpr auto kPatterns = std::to_array<Pattern>({{"random words", runs_of<1>},
                                                   {"runs of equal words", runs_of<45>},
                                                   {"mostly zeros", mostly_zero},
                                                   {"edge values", edge_values}});

struct TwinLaunch {
  int n;
  Range range;
};

// Twins branch on n. Few local sizes, since each may cost a compile.
const auto kTwinLaunches = std::to_array<TwinLaunch>({{331, {.global = {331}}},
                                                      {85, {.global = {192}, .local = {64}}},
                                                      {122, {.global = {128}, .local = {64}}}});

// What get_global_id and get_global_size answer on the host.
struct {
  std::size_t id, count;
} host_work_item;

class TwinTest : public KernelTest {
 protected:
  using HostKernel = void (*)(std::uint32_t* out, const std::uint32_t* in, int n);

  void expect_twins_agree(const char* file, const char* name, HostKernel on_host) const {
    const Kernel on_device = kernel(file, name);
    for (const auto& [n, range] : kTwinLaunches) {
      for (const Pattern& pattern : kPatterns) {
        const Words in = pattern.make(std::size_t{16} * n);
        Words actual = poisoned<std::uint32_t>(std::size_t{64} * n);
        Words expected = actual;
        for (host_work_item = {0, range.global[0]}; host_work_item.id < host_work_item.count;
             ++host_work_item.id) {
          on_host(expected.data(), in.data(), n);
        }
        run(on_device, range, actual, in, n);
        ASSERT_TRUE(same(actual, expected)) << "with n = " << n << ", on " << pattern.name;
      }
    }
  }
};

// As much of OpenCL C as twins may use.
using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;
using std::clamp;
using std::max;
using std::min;
std::size_t get_global_id(uint) { return host_work_item.id; }
std::size_t get_global_size(uint) { return host_work_item.count; }
uint as_uint(float value) { return std::bit_cast<uint>(value); }

GANTRY_CONFORMANCE_SUITE(Twin, TwinTest);

#define global
#define constant const
#define TWIN(name)                                                       \
  void name(uint* out, const uint* in, int n);                           \
  TEST_P(Twin, name) { expect_twins_agree(__FILE_NAME__, #name, name); } \
  void name(uint* out, [[maybe_unused]] const uint* in, int n)

#include <access.cl>
#include <aggregates.cl>
#include <branches.cl>
#include <loops.cl>
#include <operators.cl>
#include <pointers.cl>

}  // namespace
}  // namespace gantry::conformance
