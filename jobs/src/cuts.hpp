// How the rows of a streamed job are cut into batches.
#ifndef GANTRY_JOBS_CUTS_HPP
#define GANTRY_JOBS_CUTS_HPP

#include <cstdint>
#include <vector>

namespace gantry::jobs {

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

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_CUTS_HPP
