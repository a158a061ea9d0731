#include "gantry/support/file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include <fmt/core.h>

#include "gantry/error.hpp"
#include "gantry/support/byte_stream.hpp"
#include "gantry/support/text.hpp"

namespace gantry::support {

std::string read_file(const std::string& path, std::uint64_t limit) {
  const auto failure = [&](const std::string& cause) {
    return Error(GANTRY_ERROR_IO, fmt::format("cannot read {}: {}", path, cause));
  };
  const FileHandle file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw failure(std::generic_category().message(errno));

  std::string bytes;
  std::array<char, 16384> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    if (count > limit - bytes.size()) {
      throw failure(fmt::format("it is larger than the limit of {}", readable_byte_size(limit)));
    }
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw failure(std::generic_category().message(errno));
  return bytes;
}

}  // namespace gantry::support
