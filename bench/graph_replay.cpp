// Replays a graph of 1,000 small, unfused launches, against queueing them one by one.
// Usage: gantry-bench-graph [BACKEND]...
#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "each_backend.hpp"
#include "gantry/gantry.hpp"
#include "measure.hpp"
#if __has_include(<cuda.h>)
#include "gantry/interop/cuda.hpp"
#include "runners/cuda_driver.hpp"
#endif

namespace gantry::bench {
namespace {

constexpr std::uint32_t kSteps = 1000;
constexpr std::uint32_t kItems = 256;
// The first few steps, which start from an input that none of them writes, could be fused.
constexpr GraphOptions kUnfused{.fuse = false};
using Words = std::vector<std::uint32_t>;

// Each work-item reads what its neighbour wrote in the step before.
constexpr const char* kSource = R"(
    kernel void shift(global uint* to, const global uint* from, uint n) {
      const uint i = get_global_id(0);
      to[i] = from[(i + 1) & 255] * 3 + n;
    })";

// Step `i` reads buffer `i` and writes buffer `i + 1`. The first is the input, the last the output,
// and between them two take turns.
class Chain {
 public:
  explicit Chain(const Device& device)
      : stream(device.stream()),
        graph(device, kUnfused),
        shift_(device.build(kSource).kernel("shift")) {
    std::iota(start_.begin(), start_.end(), 1U);
    for (Buffer& buffer : buffers_) buffer = device.upload(start_);
    spare_input = device.upload(start_);
    spare_between = device.upload(start_);
    add_to(graph);
  }

  Buffer& buffer(std::uint32_t i) { return buffers_[i == 0 ? 0 : i == kSteps ? 3 : 1 + i % 2]; }

  template <typename StreamOrGraph>
  void add_to(const StreamOrGraph& target) {
    for (std::uint32_t i = 0; i < kSteps; ++i) {
      target.launch(shift_, {.global = {kItems}}, buffer(i + 1), buffer(i), i == 0 ? first : i);
    }
  }

  void trade(std::uint32_t i, Buffer& spare) {
    graph.replace(buffer(i), spare);
    std::swap(buffer(i), spare);
  }

  void check(const std::string& name, const Task& enqueue) {
    stream.fill(buffer(kSteps), 0).wait();
    enqueue();
    stream.wait();
    Words expected = start_;
    for (std::uint32_t step = 0; step < kSteps; ++step) {
      const Words from = expected;
      for (std::uint32_t i = 0; i < kItems; ++i) {
        expected[i] = from[(i + 1) % kItems] * 3 + (step == 0 ? first : step);
      }
    }
    if (buffer(kSteps).read<std::uint32_t>() != expected) {
      throw std::runtime_error(name + ": wrong result");
    }
  }

  Stream stream;
  Graph graph;
  std::uint32_t first = 0;  // The number that the first step adds.
  Buffer spare_input;
  Buffer spare_between;

 private:
  Kernel shift_;
  Words start_ = Words(kItems);
  std::array<Buffer, 4> buffers_;
};

struct Way {
  std::string name;
  Task enqueue;
};

#if __has_include(<cuda.h>)
constexpr const char* kShiftInPtx = R"(
    .version 7.0
    .target sm_52
    .address_size 64
    .entry shift(.param .u64 to, .param .u64 from, .param .u32 n) {
      .reg .u32 i, next, value, added;
      .reg .u64 source, destination;
      ld.param.u64 destination, [to];
      ld.param.u64 source, [from];
      ld.param.u32 added, [n];
      mov.u32 i, %tid.x;
      add.u32 next, i, 1;
      and.b32 next, next, 255;
      mad.wide.u32 source, next, 4, source;
      mad.wide.u32 destination, i, 4, destination;
      ld.global.u32 value, [source];
      mad.lo.u32 value, value, 3, added;
      st.global.u32 [destination], value;
      ret;
    })";

// On the chain's own stream and memory. The module goes with the context.
Way raw_cuda_launches(const Device& device, Chain& chain) {
  const auto driver = std::make_shared<CudaDriver>();
  driver->check(driver->cuCtxSetCurrent(device.native<CUcontext>("context")));
  CUmodule module = nullptr;
  CUfunction shift = nullptr;
  driver->check(driver->cuModuleLoadData(&module, kShiftInPtx));
  driver->check(driver->cuModuleGetFunction(&shift, module, "shift"));
  return {"cuLaunchKernel", [=, &chain, stream = chain.stream.native<CUstream>("stream")] {
            const auto pointer = [&](std::uint32_t i) {
              return interop::cuda::pointer(chain.buffer(i));
            };
            std::array<CUdeviceptr, 2> between{pointer(2), pointer(1)};
            std::array<CUdeviceptr, 2> ends{pointer(0), pointer(kSteps)};
            for (std::uint32_t i = 0; i < kSteps; ++i) {
              std::uint32_t n = i == 0 ? chain.first : i;
              std::array<void*, 3> arguments{i + 1 == kSteps ? &ends[1] : &between[(i + 1) % 2],
                                             i == 0 ? &ends[0] : &between[i % 2], &n};
              driver->check(driver->cuLaunchKernel(shift, 1, 1, 1, kItems, 1, 1, 0, stream,
                                                   arguments.data(), nullptr));
            }
          }};
}
#endif

std::vector<Way> ways_to_run([[maybe_unused]] const Device& device, Chain& chain) {
  const auto replay_after = [&chain](const Task& change) {
    return [&chain, change] {
      change();
      chain.stream.replay(chain.graph);
    };
  };
  std::vector<Way> ways{
      {"Stream::launch", [&chain] { chain.add_to(chain.stream); }},
      {"replay", replay_after([] {})},
      {"replay, one new number",
       replay_after([&chain] { chain.graph.set_argument(0, 2, ++chain.first); })},
      {"replay, one new buffer", replay_after([&chain] { chain.trade(0, chain.spare_input); })},
      {"replay, a new buffer in each",
       replay_after([&chain] { chain.trade(1, chain.spare_between); })}};
#if __has_include(<cuda.h>)
  if (device.backend() == "cuda") ways.insert(ways.begin(), raw_cuda_launches(device, chain));
#endif
  return ways;
}

void report(const Device& device) {
  Chain chain(device);
  chain.graph.prepare();
  const double planning = seconds_of([&] {
    const Graph another(device, kUnfused);
    chain.add_to(another);
    another.prepare();
  });
  fmt::print("{} ({}): {} commands, recorded and prepared in {:.1f} ms\n", device.backend(),
             device.name(), chain.graph.summary().command_count, planning * 1e3);
  fmt::print("  {:30}{:>12}{:>12}{:>9}\n", "microseconds", "to queue", "to finish", "speed");
  double baseline = 0;
  for (const auto& [name, enqueue] : ways_to_run(device, chain)) {
    std::vector<double> queueing;
    const Measurement whole = time_in_turns({[&, task = enqueue] {
                                              queueing.push_back(seconds_of(task));
                                              chain.stream.wait();
                                            }},
                                            0.25)[0];
    if (!whole.failure.empty()) throw std::runtime_error(whole.failure);
    chain.check(name, enqueue);
    if (baseline == 0) baseline = whole.seconds;
    fmt::print("  {:30}{:12.1f}{:12.1f}{:8.2f}x\n", name, median_of(queueing) * 1e6,
               whole.seconds * 1e6, baseline / whole.seconds);
  }
}

}  // namespace
}  // namespace gantry::bench

int main(int count, char** words) {
  return gantry::bench::report_on_each_backend(count, words, gantry::bench::report);
}
