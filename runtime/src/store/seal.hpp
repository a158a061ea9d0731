// Digests, and the envelope of a file that Gantry reads back: signature, version, checksum, data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gantry::core {

// 32 hexadecimal digits, of XXH3. It tells contents apart, but is no defence against a forger.
std::string digest_of(std::string_view bytes);

struct FileFormat {
  std::string_view signature;
  std::uint32_t version;
};

std::string seal(FileFormat format, std::string_view data);
// A part of `file`. Throws GANTRY_ERROR_INVALID_ARGUMENT with what is wrong with it.
std::string_view unseal(FileFormat format, std::string_view file);

}  // namespace gantry::core
