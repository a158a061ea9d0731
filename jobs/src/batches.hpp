// Streams a job: reads, uploads, computes, downloads and writes different batches at once.
#ifndef GANTRY_JOBS_BATCHES_HPP
#define GANTRY_JOBS_BATCHES_HPP

#include "recording.hpp"
#include "traffic.hpp"

namespace gantry::jobs {

// It keeps the recordings of its last run, for the next. What it is given must outlive it.
class Batcher {
 public:
  Batcher(const JobSpec& job, const Toolchain& tools, const ProgramSet& programs)
      : job_(job), tools_(tools), programs_(programs) {}

  // Has the steps recorded for batches of each size. `whole` has the resident buffers, and the
  // layouts of all the rows.
  void prepare(const Frame& whole, std::span<const Channel> channels,
               std::span<const std::uint64_t> sizes);
  // After prepare(), with the same channels and the sizes of `cuts`.
  BatchReport run(const Stream& stream, std::span<const Channel> channels, const Cuts& cuts,
                  const decltype(BatchOptions::progress)& progress);

  JobSummary summary() const { return plans_.begin()->second.summary(); }
  void clear() { plans_.clear(); }

 private:
  Frame frame_of_batch(const Frame& whole, std::span<const Channel> channels,
                       std::uint64_t rows) const;
  Recording record(Frame frame, std::span<const Channel> channels) const;
  std::vector<Lane> open_lanes(std::span<const Channel> channels, const Cuts& cuts) const;
  void give_back(std::span<const Lane> lanes);

  const JobSpec& job_;
  const Toolchain& tools_;
  const ProgramSet& programs_;
  std::vector<std::pair<std::size_t, bool>> reads_;  // Each channel, and whether it has a source.
  std::map<std::uint64_t, Recording, std::greater<>> plans_;  // By the rows of a batch.
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_BATCHES_HPP
