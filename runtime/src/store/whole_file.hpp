// Replaces a file whole or not at all. Failures are GANTRY_ERROR_IO, and name the file.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace gantry::core {

// Writing a file of this size would end the process, with SIGXFSZ.
bool exceeds_file_size_limit(std::uint64_t size);

class WholeFile {
 public:
  // Throws unless `path` is a regular file or absent, and it and its folder can be written.
  static void check_target(const std::string& path);

  // Where `path` is a symbolic link, it is what that leads to that is replaced.
  explicit WholeFile(std::string path);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  void write(std::string_view bytes);
  // Until this returns, the old file stays as it was.
  void commit();

 private:
  std::string path_;
  std::string target_;
  std::string staged_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t size_ = 0;
};

}  // namespace gantry::core
