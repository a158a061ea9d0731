// Reads and writes a file a piece at a time. Errors give the cause alone; `reading` and `writing`,
// in context.hpp, add the path.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

namespace gantry::support {

[[noreturn]] void fail_io(const std::string& cause);
[[noreturn]] void fail_with_errno();

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

// A regular file, read from its start.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  std::uint64_t remaining() const { return remaining_; }
  // Both fail if the file ends first.
  void read(std::span<std::byte> into);
  std::string read_text(std::uint64_t size);

  std::FILE* handle() { return file_.get(); }

 private:
  FileHandle file_;
  std::uint64_t remaining_;
};

// Writing a file of this size would end the process, with SIGXFSZ.
bool exceeds_file_size_limit(std::uint64_t size);
// Fails rather than exceed that limit.
void write_bytes(std::FILE* file, std::span<const std::byte> bytes);

}  // namespace gantry::support
