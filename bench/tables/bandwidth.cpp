// Rates at which bytes move: through kernels that only stream, and to and from a device.
#include <fmt/core.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "tables.hpp"

namespace gantry::bench {
namespace {

constexpr int kBytes = 256 << 20;

// Buffers 0 and 1 hold kBytes each. The kernel is there only to own them.
class BufferPair {
 public:
  BufferPair(Runner& runner, const Array<std::uint8_t>& contents)
      : workload_(over_array(1, {input(contents), input(contents), value(0.0f), value(0)})),
        instance_(runner.build({latency_benchmark(), false})) {
    instance_->load(workload_);
    for (const std::size_t buffer : {0, 1}) instance_->write(buffer, contents.bytes());
  }

  Instance* operator->() const { return instance_.get(); }

 private:
  Workload workload_;
  std::unique_ptr<Instance> instance_;
};

Array<std::uint8_t> random_bytes() { return Random{}.values<std::uint8_t>(kBytes, 0, 255); }

// Ways to copy kBytes, `times` over. The fastest sets the copy bandwidth.
struct Copies {
  std::vector<std::string> labels;
  std::vector<Task> tasks;
  int times;
};

using CopyFunction = void (*)(std::uint8_t* to, const std::uint8_t* from, int size);

void copy_with_memcpy(std::uint8_t* to, const std::uint8_t* from, int size) {
  std::memcpy(to, from, size);
}

#ifdef __SSE2__
// memcpy bypasses the caches only above a size that differs between machines.
void copy_past_caches(std::uint8_t* to, const std::uint8_t* from, int size) {
  for (int i = 0; i < size; i += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm_load_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
  _mm_sfence();
}
#endif

// Each core has one long piece, and repeats it to hide the start of its thread.
Copies host_copies() {
  constexpr int kTimes = 4, kCacheLine = 64;
  const auto from = random_bytes();
  const auto to = zeros<std::uint8_t>(kBytes);
  const int cores = static_cast<int>(core_count());
  const int piece = kBytes / cores / kCacheLine * kCacheLine;
  Copies copies{.times = kTimes};
  const auto add = [&](const char* label, CopyFunction copy) {
    copies.labels.emplace_back(label);
    copies.tasks.emplace_back([=] {
      for_each_index(cores, [&](int core) {
        for (int i = 0; i < kTimes; ++i) copy(&to[core * piece], &from[core * piece], piece);
      });
    });
  };
  add("memcpy", copy_with_memcpy);
#ifdef __SSE2__
  add("non-temporal", copy_past_caches);
#endif
  return copies;
}

Copies device_copies(Runner& runner, int times) {
  const auto buffers = std::make_shared<BufferPair>(runner, random_bytes());
  return {{runner.info().label + " copy"}, {[=] { (*buffers)->copy(0, 1, times); }}, times};
}

// The copy is timed beside each case, because a shared machine's bandwidth comes and goes.
void add_share_of_copy(const Case& measured, const Copies& copies, double seconds, Report& report) {
  std::vector<double> rates;
  for (const Measurement& copy : time_in_turns(copies.tasks, seconds)) {
    if (!copy.failure.empty()) throw std::runtime_error("the copy failed: " + copy.failure);
    rates.push_back(2.0 * kBytes * copies.times / copy.seconds / 1e9);
  }
  std::vector<double> figures;
  for (const Measurement& kernel : measured.measurements) {
    figures.push_back(100 * (measured.traffic / kernel.seconds / 1e9) / std::ranges::max(rates));
  }
  figures.insert(figures.end(), rates.begin(), rates.end());
  report.note_failures(measured.name, measured.measurements);
  report.add_row(measured.name, figures);
}

}  // namespace

void add_streaming(const Plan& plan, const std::vector<Case>& measured, Report& report) {
  Plan streaming = plan;
  streaming.sizes = {Size::Huge};
  std::erase_if(streaming.benchmarks,
                [](const Benchmark& benchmark) { return benchmark.trait != Trait::Elementwise; });
  if (streaming.benchmarks.empty()) return;
  // The copy is the rival here, and a processor's peers take long over so much data.
  if (!plan.is_gpu) streaming.runners.resize(plan.backends.size());

  const Copies copies =
      plan.is_gpu ? device_copies(*plan.runners.back(), plan.method.launches) : host_copies();
  std::vector<std::string> columns = labels_of(streaming.runners);
  columns.insert(columns.end(), copies.labels.begin(), copies.labels.end());
  report.begin_table("streaming",
                     "Streaming: per cent of the fastest copy, then the copies in GB/s", columns);
  const auto add = [&](const Case& one) {
    if (one.only_streams) add_share_of_copy(one, copies, plan.method.seconds, report);
  };
  if (plan.is_gpu && std::ranges::any_of(measured, &Case::only_streams)) {
    std::ranges::for_each(measured, add);
  } else {
    measure_cases(streaming, add);
  }
}

void add_transfers(const Plan& plan, Report& report) {
  const Runners runners = plan.with_raw_apis();
  const auto sent = random_bytes();
  const auto received = zeros<std::uint8_t>(kBytes);
  const auto destination = std::as_writable_bytes(std::span(received.begin(), received.end()));
  std::vector<std::unique_ptr<BufferPair>> pairs;
  std::vector<Task> uploads, downloads;
  for (const auto& runner : runners) {
    const BufferPair& buffers = *pairs.emplace_back(std::make_unique<BufferPair>(*runner, sent));
    uploads.emplace_back([&] { buffers->write(0, sent.bytes()); });
    downloads.emplace_back([&] { buffers->read(0, destination); });
    std::ranges::fill(destination, std::byte{});
    downloads.back()();
    const std::string fault = compare(received.begin(), sent, {});
    if (!fault.empty())
      report.fail(fmt::format("a round trip through {}: {}", runner->info().label, fault));
  }
  report.begin_table("transfers", "256 MiB of ordinary host memory: GB/s", labels_of(runners));
  // A turn must hold several transfers.
  const double seconds = 8 * plan.method.seconds;
  const auto rate = [](double taken) { return kBytes / taken / 1e9; };
  report.add_row("upload", time_in_turns(uploads, seconds), rate);
  report.add_row("download", time_in_turns(downloads, seconds), rate);
}

}  // namespace gantry::bench
