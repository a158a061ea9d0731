// gantry-soak BACKEND SECONDS: eight threads mix all kinds of work on one device and check every
// value, while its memory is watched.
#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <future>
#include <numeric>
#include <random>
#include <thread>

#include "common/required_backends.hpp"
#include "gantry/gantry.hpp"

namespace gantry::test {
namespace {

using Clock = std::chrono::steady_clock;
using Values = std::vector<std::uint32_t>;

constexpr int kThreads = 8;
constexpr int kSamples = 20;
constexpr int kLeastSecondsToJudge = 60;
constexpr std::uint64_t kItems = 10'000;
constexpr std::uint64_t kCacheLimit = std::uint64_t{32} << 20;
constexpr int kSkipped = 77;

Kernel build_affine(const Device& device, std::uint32_t factor) {
  constexpr const char* kSource = R"(kernel void k(global uint* y, global const uint* x, uint n) {
    y[get_global_id(0)] = FACTOR * x[get_global_id(0)] + n;
  })";
  return device.build(kSource, {.defines = {fmt::format("FACTOR={}u", factor)}}).kernel("k");
}

Values affine(Values values, std::uint32_t factor, std::uint32_t n) {
  for (std::uint32_t& value : values) value = factor * value + n;
  return values;
}

struct Shared {
  Device device;
  Kernel triple = build_affine(device, 3);
  Clock::time_point start = Clock::now();
  std::atomic<bool> is_over = false;
  std::atomic<std::uint64_t> rounds = 0;
};

class SoakThread {
 public:
  SoakThread(Shared& shared, unsigned seed)
      : shared_(shared), device_(shared.device), random_(seed) {}

  // The first round is of kind `first`, so that even a short run has every kind.
  void run(std::size_t first) {
    using Round = void (SoakThread::*)();
    static constexpr std::array<Round, kThreads> kRounds{
        &SoakThread::launch, &SoakThread::copy,      &SoakThread::replay, &SoakThread::record,
        &SoakThread::reduce, &SoakThread::hand_over, &SoakThread::free,   &SoakThread::build};
    std::size_t kind = first;
    do {
      (this->*kRounds[kind])();
      ++shared_.rounds;
      // The last kind takes far longer.
      kind = next() % 200 == 0 ? kRounds.size() - 1 : next() % (kRounds.size() - 1);
    } while (!shared_.is_over);
  }

 private:
  std::uint32_t next() { return static_cast<std::uint32_t>(random_()); }
  Values fresh_values(std::size_t count = kItems) {
    Values values(count);
    std::iota(values.begin(), values.end(), next());
    return values;
  }
  Buffer scratch() const { return stream_.allocate(GANTRY_DTYPE_UINT32, kItems); }
  static void expect(const Buffer& buffer, const Values& values, const char* what) {
    if (buffer.read<std::uint32_t>() != values)
      throw std::logic_error(fmt::format("wrong {}", what));
  }

  // Each input is dropped while its launch is queued.
  void launch_chain(const Kernel& kernel, std::uint32_t factor) {
    Values values = fresh_values();
    Buffer x = device_.upload(values);
    for (std::uint32_t left = 1 + next() % 4; left != 0; --left) {
      const Buffer y = scratch();
      stream_.launch(kernel, {{kItems}}, y, x, left);
      values = affine(std::move(values), factor, left);
      x = y;
    }
    expect(x, values, "launch");
  }
  void launch() { launch_chain(shared_.triple, 3); }

  // The source is new every two seconds, and otherwise comes from the disk cache.
  void build() {
    const auto factor =
        static_cast<std::uint32_t>(4 + (Clock::now() - shared_.start) / std::chrono::seconds(2));
    launch_chain(build_affine(device_, factor), factor);
  }

  // A few are large enough to be staged.
  void copy() {
    const Values sent = fresh_values(next() % 300 == 0 ? 3'000'000 : 1 + next() % 100'000);
    const Buffer x = device_.allocate<std::uint32_t>(sent.size());
    const Buffer y =
        device_.allocate<std::uint32_t>(sent.size(), static_cast<gantry_memory_kind>(next() % 3));
    Values received(sent.size());
    stream_.upload(x, sent).copy(y, x).fill(x, 0).download(y, received).wait();
    if (received != sent) throw std::logic_error("wrong copy");
  }

  void record() {
    graph_ = device_.graph();
    const Buffer between = graph_.temporary<std::uint32_t>(kItems);
    graph_.launch(shared_.triple, {{kItems}}, between, graph_input_, 0U)
        .launch(shared_.triple, {{kItems}}, graph_input_, between, 1U)
        .fill(graph_output_, 0)
        .copy(graph_output_, graph_input_);
    replay();
  }

  void replay() {
    if (!graph_) return record();
    Values values = fresh_values();
    graph_input_.write(values);
    for (std::uint32_t left = 1 + next() % 12, n = 0; left != 0; --left) {
      if (n == 0 || next() % 8 == 0) graph_.set_argument(0, 2, n = next());
      stream_.replay(graph_);
      values = affine(affine(std::move(values), 3, n), 3, 1);
    }
    expect(graph_output_, values, "replay");
  }

  void reduce() {
    const Values values = fresh_values();
    const Buffer sum = stream_.allocate(GANTRY_DTYPE_UINT32, 1);
    stream_.run("reduce", {sum, device_.upload(values)});
    expect(sum, {std::reduce(values.begin(), values.end())}, "sum");
  }

  // Through an event to a new stream, and back through the default one, which all threads share.
  void hand_over() {
    const std::uint32_t value = next();
    const Buffer x = device_.allocate<std::uint32_t>(kItems);
    const Buffer y = device_.allocate<std::uint32_t>(kItems);
    bool was_called = false;
    const Stream other = device_.create_stream();
    other.wait_for(stream_.fill(x, value)).call([&](const Error*) { was_called = true; });
    device_.stream().wait_for(other).copy(y, x);
    expect(y, Values(kItems, value), "hand-over");
    if (!was_called) throw std::logic_error("a callback was skipped");
  }

  // Buffers that are kept for a while must outlast all reuse around them.
  void free() {
    auto& [buffer, value] = kept_[next() % kept_.size()];
    if (buffer) expect(buffer, Values(buffer.size(), value), "kept buffer");
    buffer = stream_.allocate(GANTRY_DTYPE_UINT32, 1 + next() % 50'000);
    stream_.fill(buffer, value = next()).fill(scratch(), 0);
    if (next() % 100 == 0) device_.collect();
  }

  Shared& shared_;
  const Device& device_;
  std::mt19937 random_;
  Stream stream_ = device_.create_stream();
  Buffer graph_input_ = device_.allocate<std::uint32_t>(kItems);
  Buffer graph_output_ = device_.allocate<std::uint32_t>(kItems);
  Graph graph_;
  std::array<std::pair<Buffer, std::uint32_t>, 8> kept_{};
};

// In MiB. The driver's figure is for all processes, and is zero where it gives none.
struct Sample {
  double resident;
  double pool;
  double driver;
};

Sample take_sample(const Runtime& runtime, const Device& device) {
  constexpr double kMebibyte = 1 << 20;
  malloc_trim(0);  // What the allocator keeps for reuse is no growth.
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  Sample sample{pages * getpagesize() / kMebibyte,
                static_cast<double>(device.memory_statistics().held_bytes) / kMebibyte, 0};
  for (const DeviceInfo& now : runtime.list_devices(device.backend())) {
    if (now->id != device.info().id || now->kind == GANTRY_DEVICE_CPU) continue;
    if (now->free_memory == GANTRY_UNKNOWN_SIZE) continue;
    sample.driver = static_cast<double>(now->total_memory - now->free_memory) / kMebibyte;
  }
  return sample;
}

// The first quarter is for warming up. The least of a quarter leaves out what is only passing.
bool is_flat(const std::vector<Sample>& samples, const char* name, double Sample::* figure) {
  constexpr std::size_t kQuarter = kSamples / 4;
  const auto least = [&](std::size_t quarter) {
    return std::ranges::min(std::span(samples).subspan(quarter * kQuarter, kQuarter), {}, figure).*
           figure;
  };
  const bool holds = least(3) <= 1.05 * least(1) + 16;
  fmt::print("{} memory: {:.0f} MiB in the second quarter and {:.0f} in the last, which is {}\n",
             name, least(1), least(3), holds ? "flat" : "GROWTH");
  return holds;
}

bool soak(const Runtime& runtime, const Device& device, int seconds) {
  device.set_cache_limit(kCacheLimit);
  Shared shared{device};
  std::vector<std::future<void>> threads;
  threads.reserve(kThreads);
  for (unsigned i = 0; i < kThreads; ++i) {
    threads.push_back(std::async(std::launch::async, [&shared, i] {
      try {
        SoakThread(shared, i).run(i);
      } catch (...) {
        shared.is_over = true;
        throw;
      }
    }));
  }
  std::vector<Sample> samples;
  fmt::print("{}\nseconds     rounds  resident MiB  pool MiB  driver MiB\n", device.describe());
  for (int i = 1; i <= kSamples && !shared.is_over; ++i) {
    const std::chrono::duration<double> time(static_cast<double>(seconds) * i / kSamples);
    std::this_thread::sleep_until(shared.start + time);
    const Sample& now = samples.emplace_back(take_sample(runtime, device));
    fmt::print("{:7.1f} {:10} {:13.1f} {:9.1f} {:11.1f}\n", time.count(), shared.rounds.load(),
               now.resident, now.pool, now.driver);
    std::fflush(stdout);
  }
  shared.is_over = true;
  for (std::future<void>& thread : threads) thread.get();
  device.reset();
  if (device.memory_statistics().held_bytes != 0) throw std::logic_error("the pool kept memory");
  fmt::print("{} rounds, and every value was right\n", shared.rounds.load());
  if (seconds < kLeastSecondsToJudge) return true;
  const std::array verdicts{is_flat(samples, "resident", &Sample::resident),
                            is_flat(samples, "pool", &Sample::pool),
                            is_flat(samples, "driver", &Sample::driver)};
  return std::ranges::count(verdicts, false) == 0;
}

}  // namespace
}  // namespace gantry::test

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("usage: gantry-soak BACKEND SECONDS");
  const gantry::Runtime runtime;
  if (!gantry::test::is_required(words[1]) && !runtime.is_usable(words[1])) {
    std::printf("skipped: there is no usable device for '%s'\n", words[1]);
    return gantry::test::kSkipped;
  }
  return gantry::test::soak(runtime, runtime.device(words[1]), std::stoi(words[2])) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-soak: %s\n", error.what());
  return 1;
}
