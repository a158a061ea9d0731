// Mends the checksum of a bundle or a cache entry, so that a change gets through to its reader.
#pragma once

#include <fmt/core.h>
#include <xxhash.h>

#include <string>
#include <string_view>

namespace gantry::test {

inline constexpr std::string_view kCacheSignature = "GantryCache";
inline constexpr std::size_t kDigestDigits = 32;

// Where the data starts: after the signature, the version and the checksum.
constexpr std::size_t sealed_data_start(std::string_view signature) {
  return signature.size() + sizeof(std::uint32_t) + kDigestDigits;
}

inline std::string reseal(std::string file, std::string_view signature) {
  const std::size_t start = sealed_data_start(signature);
  if (file.size() < start) return file;
  const XXH128_hash_t hash = XXH3_128bits(file.data() + start, file.size() - start);
  return file.replace(start - kDigestDigits, kDigestDigits,
                      fmt::format("{:016x}{:016x}", hash.high64, hash.low64));
}

}  // namespace gantry::test
