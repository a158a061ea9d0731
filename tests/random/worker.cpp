#include "worker.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <stdexcept>

namespace gantry::random {
namespace {

constexpr unsigned kHangSeconds = 15;

// Includes the linkers that drivers start.
double cpu_seconds_used() {
  double seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    }
  }
  return seconds;
}

Seeds seeds_of(std::uint64_t batch, const SearchOptions& options) {
  return {std::max(batch * kBatchSize, options.seeds.first),
          std::min((batch + 1) * kBatchSize, options.seeds.end)};
}

void save(const SearchOptions& options, Seeds seeds, const Counts& runner,
          const std::string& verdict, const std::string& detail) {
  std::string name = fmt::format("{}-{}-{}.cl", seeds.first, verdict, runner.name.data());
  std::ranges::replace(name, '/', '_');
  std::filesystem::create_directories(options.folder);
  std::ofstream(options.folder / name) << "/* " << detail << " */\n"
                                       << generate_program(seeds).source;
}

}  // namespace

void record_failure(const SearchOptions& options, Ledger& ledger, Position& position,
                    const std::string& reason) {
  const Seeds seeds = seeds_of(position.batch.value(), options);
  Counts& counts = ledger.counts[position.runner.value()];
  counts.failed += seeds.count();
  position.done.set(position.runner.value());
  save(options, seeds, counts, "failed", reason);
}

Worker::Worker(const SearchOptions& options, Ledger& ledger, Position& position)
    : options_(options),
      ledger_(ledger),
      position_(position),
      runners_(driver_runners()),
      driver_count_(runners_.size()) {
  const auto others = std::ranges::stable_partition(
      runners_, [&](const Runner& driver) { return driver.name.ends_with(options.driver); });
  if (others.size() == driver_count_ && !options.driver.empty()) {
    throw std::runtime_error("no OpenCL driver's name ends with '" + options.driver + "'");
  }
  std::ranges::move(backend_runners(), std::back_inserter(runners_));
  for (std::size_t i = 0; i < runners_.size(); ++i) {
    Counts& counts = ledger.counts.at(i);
    runners_[i].name.copy(counts.name.data(), counts.name.size() - 1);
    counts.role = runners_[i].role;
  }
}

void Worker::check_batch() {
  seeds_ = seeds_of(position_.batch.value(), options_);
  opinions_.clear();
  std::size_t reference = 0;
  while (reference < driver_count_ && !opinion_of(reference, seeds_)) ++reference;
  if (reference == driver_count_) return;

  for (std::size_t backend = driver_count_; backend < runners_.size(); ++backend) {
    if (runners_[backend].role != Role::Backend) continue;
    const std::optional<Words> output = run(backend, seeds_);
    if (!output) continue;
    // Asking another driver may crash this process, so nothing is counted until all are judged.
    std::vector<std::atomic<unsigned>*> verdicts;
    for (std::uint64_t seed = seeds_.first; seed < seeds_.end; ++seed) {
      verdicts.push_back(&judge(backend, *output, reference, seed));
    }
    for (std::atomic<unsigned>* count : verdicts) ++*count;
    position_.done.set(backend);
  }
}

std::optional<Words> Worker::run(std::size_t runner, Seeds seeds) {
  if (position_.done[runner]) return {};
  position_.runner = runner;
  alarm(kHangSeconds);
  const double start = cpu_seconds_used();
  std::optional<Words> output;
  try {
    output = runners_[runner].run(generate_program(seeds));
  } catch (const std::exception& error) {
    record_failure(options_, ledger_, position_, error.what());
  }
  ledger_.counts[runner].cpu_seconds += cpu_seconds_used() - start;
  alarm(0);
  position_.runner.reset();
  return output;
}

const std::optional<Words>& Worker::opinion_of(std::size_t runner, Seeds seeds) {
  const auto [opinion, is_new] = opinions_.try_emplace({runner, seeds});
  if (!is_new) return opinion->second;
  opinion->second = run(runner, seeds);
  if (opinion->second) ledger_.counts[runner].agreed += seeds.count();
  return opinion->second;
}

// Drivers have faults too, so the others are asked when a backend differs from the reference.
// They get only that kernel. Witnesses get the whole batch, so that the code is the same.
std::atomic<unsigned>& Worker::judge(std::size_t backend, const Words& output,
                                     std::size_t reference, std::uint64_t seed) {
  const std::size_t size = output.size() / seeds_.count();
  const auto part_of = [&](const Words& words) {
    return std::span(words).subspan((seed - seeds_.first) * size, size);
  };
  Counts& counts = ledger_.counts[backend];
  const auto actual = part_of(output);
  const auto expected = part_of(opinion_of(reference, seeds_).value());
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return counts.agreed;

  const std::string detail = fmt::format("Word {} is {:#x}, but {:#x} on {}.", got - actual.begin(),
                                         *got, *wanted, runners_[reference].name);
  std::vector<Words> answers{{expected.begin(), expected.end()}};
  for (std::size_t driver = reference + 1; driver < driver_count_; ++driver) {
    const std::optional<Words>& opinion = opinion_of(driver, {seed, seed + 1});
    if (!opinion || !std::ranges::equal(actual, answers.emplace_back(*opinion))) continue;
    save(options_, {seed, seed + 1}, counts, "disputed",
         fmt::format("{} {} agrees with the backend.", detail, runners_[driver].name));
    return counts.disputed;
  }
  for (std::size_t i = backend + 1; i < runners_.size() && runners_[i].role == Role::Witness; ++i) {
    const std::optional<Words>& opinion = opinion_of(i, seeds_);
    const auto is_given = [&](const Words& answer) {
      return std::ranges::equal(answer, part_of(*opinion));
    };
    if (!opinion || std::ranges::none_of(answers, is_given)) continue;
    save(options_, {seed, seed + 1}, counts, "miscompiled",
         fmt::format("{} It is right on {}.", detail, runners_[i].name));
    return counts.miscompiled;
  }
  save(options_, {seed, seed + 1}, counts, "differed", detail);
  return counts.differed;
}

}  // namespace gantry::random
