#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "gantry/support/file.hpp"

namespace gantry::bench {
namespace {

// Runners take turns, so that a slow spell of the machine falls on all of them.
constexpr int kRounds = 3;
constexpr int kLeastRunsInRound = 3;
// Long enough for the last runner's idle threads to stop spinning.
constexpr std::chrono::milliseconds kPauseBeforeTurn{20};

template <typename Function>
double seconds_of(Function function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string source_of(const std::string& kernel) {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return support::read_file(prefix / "share/gantry/bench" / (kernel + ".cl"), 1 << 20);
}

// One runner's attempt at one workload.
class Trial {
 public:
  // Builds, runs once and checks the result.
  Trial(Runner& runner, const Workload& workload, const std::string& kernel) {
    const std::string source = source_of(kernel);
    attempt([&] {
      instance_ = runner.upload(workload);
      first_seconds_ = seconds_of([&] {
        instance_->build(source, kernel);
        instance_->run();
      });
      check_outputs(workload);
    });
  }

  void take_turn(double seconds) {
    std::this_thread::sleep_for(kPauseBeforeTurn);
    attempt([&] {
      for (double spent = 0; spent < seconds / 4;) spent += time_run();  // Warms the caches.
      double spent = 0;
      for (int runs = 0; runs < kLeastRunsInRound || spent < seconds; ++runs) {
        spent += samples_.emplace_back(time_run());
      }
    });
  }

  Measurement result() {
    if (!failure_.empty()) return {.failure = failure_};
    std::ranges::sort(samples_);
    const double median = samples_[samples_.size() / 2];
    return {median, first_seconds_ - median};
  }

 private:
  template <typename Function>
  void attempt(Function function) {
    try {
      if (failure_.empty()) function();
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  void check_outputs(const Workload& workload) {
    for (std::size_t i = 0; i < workload.arguments.size(); ++i) {
      const auto& check = workload.arguments[i].check;
      const std::string fault = check ? check(instance_->read(i)) : "";
      if (!fault.empty()) throw std::runtime_error("argument " + std::to_string(i) + ": " + fault);
    }
  }

  double time_run() {
    return seconds_of([&] { instance_->run(); });
  }

  std::unique_ptr<Instance> instance_;
  double first_seconds_ = 0;
  std::vector<double> samples_;
  std::string failure_;
};

}  // namespace

std::vector<Measurement> measure(const Benchmark& benchmark, const Runners& runners,
                                 double seconds) {
  const Workload workload = benchmark.make();
  std::vector<Trial> trials;
  for (const auto& runner : runners) trials.emplace_back(*runner, workload, benchmark.name);
  for (int round = 0; round < kRounds; ++round) {
    for (Trial& trial : trials) trial.take_turn(seconds / kRounds);
  }
  std::vector<Measurement> results(trials.size());
  std::ranges::transform(trials, results.begin(), &Trial::result);
  return results;
}

}  // namespace gantry::bench
