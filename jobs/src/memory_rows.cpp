#include "memory_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <thread>

namespace gantry {
namespace {

// One thread copies more slowly than a GPU's link. Most cores are left to the other stages.
void copy_rows(std::byte* to, std::span<const std::byte> rows) {
  constexpr std::size_t kLeastShare = std::size_t{2} << 20;
  if (rows.empty() || to == rows.data()) return;
  const std::size_t most = rows.size() < 2 * kLeastShare
                               ? 1
                               : std::clamp(std::thread::hardware_concurrency() / 4, 1U, 4U);
  const std::size_t shares = std::clamp<std::size_t>(rows.size() / kLeastShare, 1, most);
  const auto copy_share = [&](std::size_t share) {
    const std::size_t start = rows.size() * share / shares;
    std::memcpy(to + start, rows.data() + start, rows.size() * (share + 1) / shares - start);
  };
  std::vector<std::jthread> helpers;
  for (std::size_t share = 1; share < shares; ++share) helpers.emplace_back(copy_share, share);
  copy_share(0);
}

struct MemoryReader {
  void operator()(std::uint64_t first_row, std::span<std::byte> rows) const {
    copy_rows(rows.data(), bytes.subspan(first_row * row_size, rows.size()));
  }

  std::span<const std::byte> bytes;
  std::size_t row_size;
};

struct MemoryWriter {
  // Rows come in order, so each batch follows the one before.
  void operator()(std::uint64_t first_row, std::span<const std::byte> rows) {
    const std::size_t start = first_row == 0 ? 0 : end;
    end = start + rows.size();
    if (end > bytes.size()) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("the memory of a sink has {} bytes, and the rows need at least {}",
                              bytes.size(), end));
    }
    copy_rows(bytes.data() + start, rows);
  }

  std::span<std::byte> bytes;
  std::size_t end = 0;
};

}  // namespace

RowSource RowSource::from_memory(ArrayLayout layout, std::span<const std::byte> bytes) {
  if (bytes.size() != layout.byte_size()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the memory of a source has {} bytes, and {} takes {}", bytes.size(),
                            layout.to_string(), layout.byte_size()));
  }
  const std::size_t row_size =
      bytes.empty() || layout.shape.empty() ? 0 : bytes.size() / layout.shape.front();
  return {std::move(layout), MemoryReader{bytes, row_size}};
}

RowSink RowSink::to_memory(std::span<std::byte> bytes) { return {MemoryWriter{bytes}}; }

std::span<const std::byte> jobs::memory_of(const RowSource& source) {
  const auto* reader = source.read.target<MemoryReader>();
  return reader != nullptr ? reader->bytes : std::span<const std::byte>();
}

std::span<const std::byte> jobs::memory_of(const RowSink& sink) {
  const auto* writer = sink.write.target<MemoryWriter>();
  return writer != nullptr ? writer->bytes : std::span<std::byte>();
}

}  // namespace gantry
