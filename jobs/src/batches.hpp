// Streams a job: reads, uploads, computes, downloads and writes different batches at once.
#ifndef GANTRY_JOBS_BATCHES_HPP
#define GANTRY_JOBS_BATCHES_HPP

#include "recording.hpp"

namespace gantry::jobs {

// How rows are cut into batches.
class Cuts {
 public:
  // What is left after the full batches is one batch, or else one for each power of two in it.
  enum class Remainder { Whole, PowersOfTwo };

  Cuts(std::uint64_t rows, std::uint64_t size, Remainder remainder);

  std::uint64_t rows() const { return first_row(count()); }
  std::uint64_t count() const { return full_count_ + short_sizes_.size(); }
  std::uint64_t first_row(std::uint64_t batch) const;
  std::uint64_t size(std::uint64_t batch) const;
  // Each size that occurs, largest first. With no rows, it is 0 alone.
  std::vector<std::uint64_t> sizes() const;

 private:
  std::uint64_t full_size_;
  std::uint64_t full_count_;
  std::vector<std::uint64_t> short_sizes_;
};

// A streamed buffer that the host fills or sees. Either function may be null.
struct Channel {
  std::size_t buffer;
  decltype(RowSource::read) read;
  decltype(RowSink::write) write;
};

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

  const JobSpec& job_;
  const Toolchain& tools_;
  const ProgramSet& programs_;
  std::vector<std::pair<std::size_t, bool>> reads_;  // Each channel, and whether it has a source.
  std::map<std::uint64_t, Recording, std::greater<>> plans_;  // By the rows of a batch.
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_BATCHES_HPP
