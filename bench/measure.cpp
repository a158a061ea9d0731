#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <utility>

namespace gantry::bench {
namespace {

// Tasks take turns, so that a slow spell of the machine falls on all of them.
constexpr int kRounds = 3;
// Long enough for the last task's idle threads to stop spinning.
constexpr std::chrono::milliseconds kPauseBeforeTurn{5};

// Does nothing if there has been a failure already.
void attempt(std::string& failure, const Task& task) {
  try {
    if (failure.empty()) task();
  } catch (const std::exception& error) {
    failure = error.what();
  }
}

// The first quarter warms the caches, unless one run is so long that they hardly count.
void take_turn(const Task& task, double seconds, std::vector<double>& samples) {
  std::this_thread::sleep_for(kPauseBeforeTurn);
  double spent = seconds_of(task);
  if (spent > std::max(seconds, 0.02)) return samples.push_back(spent);
  while (spent < seconds / 4) spent += seconds_of(task);
  do {
    spent += samples.emplace_back(seconds_of(task));
  } while (spent < seconds);
}

}  // namespace

double seconds_of(const Task& task) {
  const auto start = std::chrono::steady_clock::now();
  task();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_of(std::vector<double> samples) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

Measurements time_in_turns(const std::vector<Task>& tasks, double seconds) {
  Measurements results(tasks.size());
  std::vector<std::vector<double>> samples(tasks.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      attempt(results[i].failure, [&] { take_turn(tasks[i], seconds / kRounds, samples[i]); });
    }
  }
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (results[i].failure.empty()) results[i].seconds = median_of(std::move(samples[i]));
  }
  return results;
}

// One runner's part. A failure at one step stands for all that rest on it.
class KernelTimer::Trial {
 public:
  explicit Trial(std::shared_ptr<Runner> runner) : runner_(std::move(runner)) {}

  void build(const Source& source) {
    instance_.reset();
    build_failure_.clear();
    attempt(build_failure_,
            [&] { startup_seconds_ = seconds_of([&] { instance_ = runner_->build(source); }); });
  }

  void load(const Workload& workload) {
    workload_ = &workload;
    load_failure_ = build_failure_;
    attempt(load_failure_, [&] {
      instance_->load(workload);
      write_buffers(/*outputs=*/false);
    });
  }

  void check(bool with_local) {
    failure_ = load_failure_;
    attempt(failure_, [&] {
      write_buffers(/*outputs=*/true);
      instance_->set_shape(with_local);
      startup_seconds_ += seconds_of([&] { instance_->run(1); });
      check_outputs();
    });
  }

  void run(int times) {
    if (!failure_.empty()) throw std::runtime_error(failure_);
    instance_->run(times);
  }

  // The time of the build and the first run, once.
  double take_startup_seconds() { return std::exchange(startup_seconds_, kNoFigure); }

 private:
  void write_buffers(bool outputs) {
    for (std::size_t i = 0; i < workload_->arguments.size(); ++i) {
      const Argument& argument = workload_->arguments[i];
      if (argument.kind == Argument::Kind::Buffer && static_cast<bool>(argument.check) == outputs) {
        instance_->write(i, argument.bytes);
      }
    }
  }

  void check_outputs() {
    for (std::size_t i = 0; i < workload_->arguments.size(); ++i) {
      const Argument& argument = workload_->arguments[i];
      if (!argument.check) continue;
      const std::size_t size = argument.bytes.size();
      if (results_.size() < size) results_.resize(size);
      instance_->read(i, {results_.data(), size});
      const std::string fault = argument.check(results_.data());
      if (!fault.empty()) throw std::runtime_error("argument " + std::to_string(i) + ": " + fault);
    }
  }

  std::shared_ptr<Runner> runner_;
  std::unique_ptr<Instance> instance_;
  const Workload* workload_ = nullptr;
  std::vector<std::byte> results_;  // Kept, because fresh pages cost more than the download.
  double startup_seconds_ = kNoFigure;
  std::string build_failure_, load_failure_, failure_;
};

KernelTimer::KernelTimer(const Runners& runners, const Method& method) : method_(method) {
  for (const auto& runner : runners) trials_.emplace_back(runner);
}

KernelTimer::~KernelTimer() = default;

void KernelTimer::build(const Benchmark& benchmark) {
  const Source source(benchmark, method_.size_t_ids);
  prepare_each([&](Trial& trial) { trial.build(source); });
}

void KernelTimer::load(const Workload& workload) {
  prepare_each([&](Trial& trial) { trial.load(workload); });
}

Measurements KernelTimer::measure(bool with_local) {
  prepare_each([&](Trial& trial) { trial.check(with_local); });
  std::vector<Task> tasks;
  tasks.reserve(trials_.size());
  for (Trial& trial : trials_) tasks.emplace_back([&] { trial.run(method_.launches); });
  Measurements results = time_in_turns(tasks, method_.seconds);
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i].seconds /= method_.launches;
    if (method_.prepare_together) continue;
    results[i].build_seconds = trials_[i].take_startup_seconds() - results[i].seconds;
  }
  return results;
}

Measurements KernelTimer::measure_once(const Benchmark& benchmark, Size size) {
  const Workload workload = benchmark.make(size);
  build(benchmark);
  load(workload);
  return measure(/*with_local=*/true);
}

void KernelTimer::prepare_each(const std::function<void(Trial&)>& step) {
  std::vector<std::jthread> threads;
  for (Trial& trial : trials_) {
    if (method_.prepare_together) {
      threads.emplace_back([&] { step(trial); });
    } else {
      step(trial);
    }
  }
}

}  // namespace gantry::bench
