#include "cuts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace gantry::jobs {

Cuts::Cuts(std::uint64_t rows, std::uint64_t size, Remainder remainder)
    : full_size_(size), full_count_(rows / size) {
  for (std::uint64_t left = rows % size; left != 0; left -= short_sizes_.back()) {
    short_sizes_.push_back(remainder == Remainder::Whole ? left : std::bit_floor(left));
  }
}

std::uint64_t Cuts::first_row(std::uint64_t batch) const {
  const std::uint64_t full = std::min(batch, full_count_);
  const auto earlier = std::span(short_sizes_).first(batch - full);
  return std::accumulate(earlier.begin(), earlier.end(), full * full_size_);
}

std::uint64_t Cuts::size(std::uint64_t batch) const {
  return batch < full_count_ ? full_size_ : short_sizes_[batch - full_count_];
}

std::vector<std::uint64_t> Cuts::sizes() const {
  std::vector<std::uint64_t> sizes = short_sizes_;
  if (full_count_ != 0) sizes.insert(sizes.begin(), full_size_);
  if (sizes.empty()) sizes.push_back(0);
  return sizes;
}

}  // namespace gantry::jobs
