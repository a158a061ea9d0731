// Whether a stream's queued work is known to be brief.
//
// Only a wait that another thread makes can be interrupted, and handing it over costs a hundred
// times what a short wait does. So a wait is made on the spot if all that it covers has been seen
// to end quickly before, at no greater weight.
#pragma once

#include <algorithm>
#include <chrono>
#include <limits>
#include <memory>
#include <vector>

namespace gantry::python {

// What has been seen of a kernel, an operation, a graph or a job: up to `weight`, it takes no
// longer than `seconds`. A weight is the number of bits in all the sizes and integers of a call.
struct Pace {
  unsigned weight = 0;
  double seconds = std::numeric_limits<double>::infinity();
};

class Forecast {
 public:
  bool is_brief() const { return seconds_ < kBriefSeconds; }

  void add(const std::shared_ptr<Pace>& pace, unsigned weight) {
    seconds_ += weight <= pace->weight ? pace->seconds : kBriefSeconds;
    if (!is_brief()) start_trial(pace, weight);
  }
  void add_unknown() { seconds_ += kBriefSeconds; }

  // All the work has ended.
  void settle() {
    for (const auto& [pace, weight, start] : trials_) {
      *pace = {weight, std::chrono::duration<double>(Clock::now() - start).count()};
    }
    trials_.clear();
    seconds_ = 0;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double kBriefSeconds = 0.25;
  static constexpr std::size_t kMostTrials = 64;

  struct Trial {
    std::shared_ptr<Pace> pace;
    unsigned weight;
    Clock::time_point start;
  };

  void start_trial(const std::shared_ptr<Pace>& pace, unsigned weight) {
    const auto trial = std::ranges::find(trials_, pace, &Trial::pace);
    if (trial == trials_.end()) {
      if (trials_.size() < kMostTrials) trials_.push_back({pace, weight, Clock::now()});
    } else if (weight >= trial->weight) {
      trial->weight = weight;
      trial->start = Clock::now();
    }
  }

  double seconds_ = 0;
  std::vector<Trial> trials_;
};

}  // namespace gantry::python
