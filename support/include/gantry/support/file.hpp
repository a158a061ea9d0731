// Reads a file of bounded size.
#pragma once

#include <cstdint>
#include <string>

namespace gantry::support {

// Pipes work too. Throws GANTRY_ERROR_IO, naming the file, if it cannot be read or holds more than
// `limit` bytes.
std::string read_file(const std::string& path, std::uint64_t limit);

}  // namespace gantry::support
