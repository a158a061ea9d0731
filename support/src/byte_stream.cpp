#include "gantry/support/byte_stream.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "gantry/error.hpp"

namespace gantry::support {

void fail_io(const std::string& cause) { throw Error(GANTRY_ERROR_IO, cause); }

void fail_with_errno() { fail_io(std::generic_category().message(errno)); }

InputFile::InputFile(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) fail_with_errno();
  if (!S_ISREG(status.st_mode)) fail_io("it is not a regular file");
  remaining_ = status.st_size;
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) fail_with_errno();
}

void InputFile::read(std::span<std::byte> into) {
  if (std::fread(into.data(), 1, into.size(), handle()) != into.size()) {
    if (std::ferror(handle()) != 0) fail_with_errno();
    fail_io("the file is truncated");
  }
  remaining_ -= into.size();
}

std::string InputFile::read_text(std::uint64_t size) {
  std::string text(size, '\0');
  read(std::as_writable_bytes(std::span{text}));
  return text;
}

bool exceeds_file_size_limit(std::uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

void write_bytes(std::FILE* file, std::span<const std::byte> bytes) {
  if (exceeds_file_size_limit(ftello(file) + bytes.size())) {
    fail_io(std::generic_category().message(EFBIG));
  }
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) fail_with_errno();
}

}  // namespace gantry::support
