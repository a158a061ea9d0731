#include "store/whole_file.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "gantry/error.hpp"

namespace gantry::core {
namespace {

[[noreturn]] void refuse_writing(const std::string& path, const std::string& cause) {
  throw Error(GANTRY_ERROR_IO, fmt::format("cannot write {}: {}", path, cause));
}

[[noreturn]] void refuse_writing(const std::string& path, int code = errno) {
  refuse_writing(path, std::generic_category().message(code));
}

std::filesystem::path writable_target(const std::string& path) {
  std::error_code error;
  std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) refuse_writing(path, error.message());
  if (struct stat old{}; stat(target.c_str(), &old) == 0) {
    if (!S_ISREG(old.st_mode)) refuse_writing(path, "it is not a regular file");
    if (access(target.c_str(), W_OK) != 0) refuse_writing(path);
  }
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0) refuse_writing(path);
  return target;
}

}  // namespace

bool exceeds_file_size_limit(std::uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

void WholeFile::check_target(const std::string& path) { writable_target(path); }

WholeFile::WholeFile(std::string path)
    : path_(std::move(path)),
      target_(writable_target(path_)),
      staged_(std::filesystem::path(target_).replace_filename(
          fmt::format(".gantry-{}-{:08x}", getpid(), std::random_device()()))),
      file_(std::fopen(staged_.c_str(), "wbxe"), &std::fclose) {
  if (!file_) refuse_writing(path_);
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
    fchmod(fileno(file_.get()), old.st_mode & ACCESSPERMS);
  }
}

WholeFile::~WholeFile() {
  if (!staged_.empty()) unlink(staged_.c_str());
}

void WholeFile::write(std::string_view bytes) {
  size_ += bytes.size();
  if (exceeds_file_size_limit(size_)) refuse_writing(path_, EFBIG);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    refuse_writing(path_);
  }
}

void WholeFile::commit() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 ||
      std::rename(staged_.c_str(), target_.c_str()) != 0) {
    refuse_writing(path_);
  }
  staged_.clear();
}

}  // namespace gantry::core
