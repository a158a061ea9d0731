#include "files/transaction.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "context.hpp"
#include "files/stream.hpp"

namespace gantry::jobs {
namespace {

namespace fs = std::filesystem;

// Absolute, and free of symbolic links as far as it exists.
fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail_io(error.message());
  return real;
}

fs::path temporary_name(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".gantry-{:08x}{:08x}", random(), random());
}

}  // namespace

FileTransaction::~FileTransaction() {
  for (const auto& [target, staged, backup, is_in_place] : replacements_) {
    unlink((is_in_place && backup.empty() ? target : staged).c_str());
    // Renaming does nothing, and so leaves the backup, if both names are links to one file.
    if (!backup.empty() && std::rename(backup.c_str(), target.c_str()) == 0) unlink(backup.c_str());
  }
  for (; !made_folders_.empty(); made_folders_.pop_back()) rmdir(made_folders_.back().c_str());
}

void FileTransaction::check_target(const fs::path& target) {
  const fs::path real = real_path(target);
  if (fs::exists(real)) {
    if (fs::is_directory(real)) fail_io("it is a folder");
    if (!fs::is_regular_file(real)) fail_io("it is not a regular file");
    if (access(real.c_str(), W_OK) != 0) fail_with_errno();
  }
  fs::path folder = real.parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  if (!fs::is_directory(folder)) fail_io(fmt::format("'{}' is not a folder", folder.string()));
  if (access(folder.c_str(), W_OK | X_OK) != 0) fail_with_errno();
}

void FileTransaction::make_folder(const fs::path& folder) {
  if (fs::exists(folder)) return;
  make_folder(folder.parent_path());
  std::error_code error;
  if (fs::create_directory(folder, error)) made_folders_.push_back(folder);
  if (error) fail_io(error.message());
}

void FileTransaction::stage(const fs::path& target, const std::function<void(std::FILE*)>& write) {
  const fs::path real = real_path(target);
  for (const Replacement& earlier : replacements_) {
    if (earlier.target == real) fail_io("another output is the same file");
  }
  make_folder(real.parent_path());
  const fs::path staged = temporary_name(real);
  const FileHandle file(std::fopen(staged.c_str(), "wbxe"));
  if (!file) fail_with_errno();
  replacements_.push_back({real, staged});

  const int descriptor = fileno(file.get());
  if (struct stat old{}; stat(real.c_str(), &old) == 0)
    fchmod(descriptor, old.st_mode & ACCESSPERMS);
  write(file.get());
  if (std::fflush(file.get()) != 0 || fsync(descriptor) != 0) fail_with_errno();
}

void FileTransaction::put_in_place(Replacement& replacement) {
  const char* const target = replacement.target.c_str();
  if (fs::exists(replacement.target)) {
    check_target(replacement.target);
    // With a link, readers never find the name missing; not every file system has links.
    const fs::path backup = temporary_name(replacement.target);
    if (link(target, backup.c_str()) != 0 && std::rename(target, backup.c_str()) != 0) {
      fail_with_errno();
    }
    replacement.backup = backup;
  }
  if (std::rename(replacement.staged.c_str(), target) != 0) fail_with_errno();
  replacement.is_in_place = true;
}

void FileTransaction::commit() {
  for (Replacement& replacement : replacements_) {
    with_context([&] { return fmt::format("cannot write '{}'", replacement.target.string()); },
                 [&] { put_in_place(replacement); });
  }
  for (const Replacement& replacement : replacements_) {
    if (!replacement.backup.empty()) unlink(replacement.backup.c_str());
  }
  replacements_.clear();
  made_folders_.clear();
}

}  // namespace gantry::jobs
