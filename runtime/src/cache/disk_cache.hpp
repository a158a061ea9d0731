// Bytes that are kept between processes, one file for each key.
//
// It takes no lock, so any number of threads and processes may share it, and be killed at any time.
// What cannot be read is a miss, and what cannot be written is only logged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "config/config.hpp"

namespace gantry::core {

// The digest of all that affects an entry. Empty for what is not to be cached.
using CacheKey = std::string;

// For messages about something that had to be built.
inline std::string_view why_not_cached(const CacheKey& key) {
  return key.empty() ? "the disk cache is not used" : "it was not in the disk cache";
}

class DiskCache {
 public:
  // Touches no file.
  DiskCache(const Settings& settings, Log log);

  bool is_on() const { return !folder_.empty(); }
  // Only what this user wrote, whole, under this key.
  std::optional<std::string> find(const CacheKey& key) const;
  void store(const CacheKey& key, std::string_view data) const;

 private:
  std::string path_of(const CacheKey& key) const;
  bool write_entry(const CacheKey& key, std::string_view file) const;
  // Removes what has gone longest unused, and gives the blocks that are left.
  std::uint64_t trim() const;

  std::string folder_;
  std::uint64_t max_blocks_;
  Log log_;
};

}  // namespace gantry::core
