// Rates at which bytes move: through kernels that only stream, and to and from a device.
#include <fmt/core.h>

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

// Bytes read and written each second by `task`, which copies kBytes `times` over.
double copy_rate(const Task& task, int times, double seconds) {
  const Measurement result = time_in_turns({task}, seconds)[0];
  if (!result.failure.empty()) throw std::runtime_error("the copy failed: " + result.failure);
  return 2.0 * kBytes * times / result.seconds;
}

// Each core has one long piece, as suits memcpy, and repeats it to hide the start of its thread.
double host_copy_rate(double seconds) {
  constexpr int kTimes = 4;
  const auto from = random_bytes();
  const auto to = zeros<std::uint8_t>(kBytes);
  const int cores = static_cast<int>(core_count()), piece = kBytes / cores;
  const auto copy_piece = [&](int core) {
    for (int i = 0; i < kTimes; ++i) {
      std::memcpy(&to[core * piece], &from[core * piece], piece);
      asm volatile("" ::: "memory");  // Keeps every repeat.
    }
  };
  return copy_rate([&] { for_each_index(cores, copy_piece); }, kTimes, seconds);
}

double device_copy_rate(Runner& runner, const Method& method) {
  const BufferPair buffers(runner, random_bytes());
  return copy_rate([&] { buffers->copy(0, 1, method.launches); }, method.launches, method.seconds);
}

}  // namespace

void add_streaming(const Plan& plan, const std::vector<Case>& measured, Report& report) {
  Plan streaming = plan;
  streaming.sizes = {Size::Huge};
  std::erase_if(streaming.benchmarks,
                [](const Benchmark& benchmark) { return benchmark.trait != Trait::Elementwise; });
  if (streaming.benchmarks.empty()) return;
  const bool is_measured = std::ranges::any_of(measured, &Case::only_streams);
  // The copy is the rival here, and peers take long over so much data.
  if (!is_measured && !plan.is_gpu) streaming.runners.resize(plan.backends.size());

  const double rate = plan.is_gpu ? device_copy_rate(*plan.runners.back(), plan.method)
                                  : host_copy_rate(plan.method.seconds);
  report.begin_table("copy", "Copy bandwidth: GB/s read and written",
                     {plan.is_gpu ? plan.runners.back()->info().label : "memcpy"});
  report.add_row("256 MiB", {rate / 1e9});

  report.begin_table("streaming", "Kernels that only stream: per cent of copy bandwidth",
                     labels_of(streaming.runners));
  const auto add = [&](const Case& one) {
    if (!one.only_streams) return;
    report.add_row(one.name, one.measurements,
                   [&](double seconds) { return 100 * one.traffic / seconds / rate; });
  };
  if (is_measured) {
    std::ranges::for_each(measured, add);
  } else {
    measure_cases(streaming, add);
  }
}

void add_transfers(const Plan& plan, Report& report) {
  const auto sent = random_bytes();
  const auto received = zeros<std::uint8_t>(kBytes);
  const auto destination = std::as_writable_bytes(std::span(received.begin(), received.end()));
  std::vector<std::unique_ptr<BufferPair>> pairs;
  std::vector<Task> uploads, downloads;
  for (const auto& runner : plan.runners) {
    const BufferPair& buffers = *pairs.emplace_back(std::make_unique<BufferPair>(*runner, sent));
    uploads.emplace_back([&] { buffers->write(0, sent.bytes()); });
    downloads.emplace_back([&] { buffers->read(0, destination); });
    std::ranges::fill(destination, std::byte{});
    downloads.back()();
    const std::string fault = compare(received.begin(), sent, {});
    if (!fault.empty())
      report.fail(fmt::format("a round trip through {}: {}", runner->info().label, fault));
  }
  report.begin_table("transfers", "256 MiB of ordinary host memory: GB/s", labels_of(plan.runners));
  // A turn must hold several transfers.
  const double seconds = 8 * plan.method.seconds;
  const auto rate = [](double taken) { return kBytes / taken / 1e9; };
  report.add_row("upload", time_in_turns(uploads, seconds), rate);
  report.add_row("download", time_in_turns(downloads, seconds), rate);
}

}  // namespace gantry::bench
