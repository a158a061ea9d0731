#include "trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "gantry/names.hpp"
#include "gantry/support/scalar_type.hpp"
#include "gantry/support/shared_library.hpp"

namespace gantry::bench::operations {
namespace {

using Outputs = std::vector<std::vector<std::byte>>;

// Something to time: `queue` starts one run, and `wait` returns when all have ended.
struct Work {
  Task queue;
  Task wait;
};

std::vector<gantry::Array> upload_operands(const Device& device, const Problem& problem) {
  std::vector<gantry::Array> arrays;
  for (const Data& data : problem.operands) {
    const Buffer buffer = device.allocate(data.dtype, data.count());
    if (data.bytes.empty()) {
      device.stream().fill(buffer.reinterpret(GANTRY_DTYPE_UINT8), 0xcd).wait();
    } else {
      buffer.reinterpret().write(data.bytes);
    }
    arrays.emplace_back(buffer, data.shape);
  }
  return arrays;
}

Outputs read_outputs(const Problem& problem, const std::vector<gantry::Array>& arrays) {
  Outputs outputs;
  for (std::size_t i = 0; i < arrays.size() && problem.operands[i].bytes.empty(); ++i) {
    outputs.push_back(arrays[i].buffer.reinterpret().read<std::byte>());
  }
  return outputs;
}

Outputs reference_outputs(const Problem& problem) {
  Outputs outputs;
  Addresses addresses;
  for (const Data& data : problem.operands) {
    const auto& bytes =
        data.bytes.empty() ? outputs.emplace_back(data.count() * size_of(data.dtype)) : data.bytes;
    addresses.operands.push_back(const_cast<std::byte*>(bytes.data()));
  }
  problem.reference(addresses);
  return outputs;
}

template <typename T>
void compare_values(const T* actual, const T* right, std::size_t count, double tolerance) {
  double largest = 0;
  for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, std::fabs(right[i] * 1.0));
  for (std::size_t i = 0; i < count; ++i) {
    if (actual[i] == right[i]) continue;
    if (std::fabs(actual[i] * 1.0 - right[i] * 1.0) < tolerance * largest) continue;
    throw std::runtime_error(
        fmt::format("value {} is {}, not {}", i, actual[i] * 1.0, right[i] * 1.0));
  }
}

void compare_outputs(const Problem& problem, const Outputs& actual, const Outputs& right) {
  if (right.empty()) throw std::runtime_error("there is no peer or reference to check it against");
  for (std::size_t i = 0; i < right.size(); ++i) {
    if (actual[i] == right[i]) continue;
    support::with_scalar_type(problem.operands[i].dtype, [&]<typename T>(T) {
      compare_values(reinterpret_cast<const T*>(actual[i].data()),
                     reinterpret_cast<const T*>(right[i].data()), right[i].size() / sizeof(T),
                     problem.tolerance);
    });
  }
}

Work copy_work(const Device& device, const Problem& problem) {
  std::uint64_t bytes = 0;
  for (const Data& data : problem.operands) bytes += data.count() * size_of(data.dtype);
  const Buffer from = device.allocate(GANTRY_DTYPE_UINT8, bytes / 2);
  const Buffer to = device.allocate(GANTRY_DTYPE_UINT8, bytes / 2);
  const Stream stream = device.stream();
  stream.fill(from, 1);
  return {[=] { stream.copy(to, from); }, [=] { stream.wait(); }};
}

Work host_work(const Peer& peer, const std::vector<gantry::Array>& arrays) {
  Addresses addresses;
  for (const gantry::Array& array : arrays) {
    const auto [pointer, offset] = array.buffer.native<std::byte*>("pointer");
    addresses.operands.push_back(pointer + offset);
  }
  return {peer.prepare(addresses), [arrays] {}};
}

Work cuda_work(const Device& device, const Peer& peer, const std::vector<gantry::Array>& arrays) {
  const support::SharedLibrary driver("libcuda.so.1", "the NVIDIA driver");
  int (*set_context)(void*) = nullptr;
  int (*synchronize)(void*) = nullptr;
  driver.resolve(set_context, "cuCtxSetCurrent");
  driver.resolve(synchronize, "cuStreamSynchronize");
  set_context(device.native<void*>("context"));

  Addresses addresses{.cuda_stream = device.stream().native<void*>("stream")};
  for (const gantry::Array& array : arrays) {
    const auto [pointer, offset] = array.buffer.native<std::byte*>("pointer");
    addresses.operands.push_back(pointer + offset);
  }
  return {peer.prepare(addresses), [arrays, synchronize, stream = addresses.cuda_stream] {
            if (synchronize(stream) != 0) throw std::runtime_error("the peer's work failed");
          }};
}

// Work that has run once, and is repeated often enough for one wait not to count.
struct Entry {
  void prepare(const std::function<Work()>& make) {
    constexpr double kBatchSeconds = 1e-3;
    try {
      work = make();
      const Task one_run = [&] { run(); };
      double once = seconds_of(one_run);
      if (once < 10 * kBatchSeconds) once = std::min(seconds_of(one_run), seconds_of(one_run));
      repeats = static_cast<int>(std::clamp(kBatchSeconds / once, 1.0, 100.0));
    } catch (const std::exception& error) {
      result->failure = error.what();
    }
  }
  void run() const {
    for (int i = 0; i < repeats; ++i) work.queue();
    work.wait();
  }

  Measurement* result;
  Work work = {};
  int repeats = 1;
};

// The contenders on one kind of hardware, which share a peer.
class Heat {
 public:
  Heat(const Row& row, const Problem& problem, const Outputs& reference)
      : row_(row), problem_(problem), right_(reference) {}

  // `device` is of the backend that the peer runs on.
  void add_peer(const Peer& peer, const Device& device, Measurement& result) {
    entries_.emplace_back(&result).prepare([&] {
      if (!peer.prepare) return copy_work(device, problem_);
      const std::vector<gantry::Array> arrays = upload_operands(device, problem_);
      Work work =
          device.backend() == "cuda" ? cuda_work(device, peer, arrays) : host_work(peer, arrays);
      work.queue();
      work.wait();
      if (right_.empty()) right_ = read_outputs(problem_, arrays);
      compare_outputs(problem_, read_outputs(problem_, arrays), right_);
      return work;
    });
  }

  void add(const Device& device, Measurement& result) {
    entries_.emplace_back(&result).prepare([&] {
      const std::vector<gantry::Array> arrays = upload_operands(device, problem_);
      const Stream stream = device.stream();
      Work work{[this, stream, arrays] { stream.run(row_.operation, arrays, problem_.settings); },
                [stream] { stream.wait(); }};
      work.queue();
      work.wait();
      compare_outputs(problem_, read_outputs(problem_, arrays), right_);
      return work;
    });
  }

  std::string version_on(const Device& device) const {
    std::vector<gantry::Array> arrays;
    arrays.reserve(problem_.operands.size());
    for (const Data& data : problem_.operands)
      arrays.emplace_back(device.allocate(data.dtype, data.count()), data.shape);
    try {
      return serving_version(device, row_.operation, arrays, problem_.settings);
    } catch (const Error&) {
      return "none";  // Running it reports why.
    }
  }

  void time(double seconds) {
    std::erase_if(entries_, [](const Entry& entry) { return !entry.result->failure.empty(); });
    std::vector<Task> tasks;
    tasks.reserve(entries_.size());
    for (const Entry& entry : entries_) tasks.emplace_back([&entry] { entry.run(); });
    const Measurements measured = time_in_turns(tasks, seconds);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      *entries_[i].result = measured[i];
      entries_[i].result->seconds /= entries_[i].repeats;
    }
  }

 private:
  const Row& row_;
  const Problem& problem_;
  Outputs right_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Outcome> run_row(const Row& row, const std::vector<Contender>& contenders,
                             double seconds) {
  const Problem problem = row.make();
  const Outputs reference = problem.reference ? reference_outputs(problem) : Outputs{};
  std::vector<Outcome> outcomes(contenders.size());
  for (const bool on_host : {true, false}) {
    const Peer& peer = on_host ? problem.host_peer : problem.cuda_peer;
    const auto home = std::ranges::find(contenders, on_host ? "cpu" : "cuda",
                                        [](const Contender& one) { return one.served.backend(); });
    Heat heat(row, problem, reference);
    Measurement peer_result;
    if (home != contenders.end() && !peer.name.empty())
      heat.add_peer(peer, home->served, peer_result);

    std::vector<Outcome*> members;
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if ((contenders[i].served.info().kind == GANTRY_DEVICE_CPU) != on_host) continue;
      Outcome& outcome = *members.emplace_back(&outcomes[i]);
      outcome.version = heat.version_on(contenders[i].served);
      if (outcome.version != "library") heat.add(contenders[i].served, outcome.served);
      heat.add(contenders[i].portable, outcome.portable);
    }
    heat.time(seconds);
    for (Outcome* outcome : members) {
      if (outcome->version == "library") outcome->served.seconds = outcome->portable.seconds;
      outcome->peer_name = peer.name;
      outcome->peer = peer_result;
    }
  }
  return outcomes;
}

}  // namespace gantry::bench::operations
