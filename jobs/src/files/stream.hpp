// The byte-level steps that all array formats share. Their errors give the cause alone; the
// functions in array_file.hpp add the path.
#ifndef GANTRY_JOBS_FILES_STREAM_HPP
#define GANTRY_JOBS_FILES_STREAM_HPP

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

namespace gantry::jobs {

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

void write_bytes(std::FILE* file, std::span<const std::byte> bytes);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_FILES_STREAM_HPP
