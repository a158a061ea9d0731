#include "store/seal.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include "store/archive.hpp"

namespace gantry::core {

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string seal(FileFormat format, std::string_view data) {
  return fmt::format("{}{}{}{}", format.signature, encode(format.version), digest_of(data), data);
}

std::string_view unseal(FileFormat format, std::string_view file) {
  constexpr std::size_t kDigestSize = 32;
  const auto refusal = [](const std::string& why) {
    return Error(GANTRY_ERROR_INVALID_ARGUMENT, why);
  };
  if (!file.starts_with(format.signature)) throw refusal("it lacks the signature");
  file.remove_prefix(format.signature.size());
  const auto version = decode<std::uint32_t>(file);
  if (version != format.version) {
    throw refusal(fmt::format("its format is version {}, but this Gantry reads version {}", version,
                              format.version));
  }
  file.remove_prefix(sizeof version);
  if (file.size() < kDigestSize || !file.starts_with(digest_of(file.substr(kDigestSize)))) {
    throw refusal("it is damaged or cut short: its checksum does not match");
  }
  return file.substr(kDigestSize);
}

}  // namespace gantry::core
