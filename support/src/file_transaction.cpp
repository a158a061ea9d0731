#include "gantry/support/file_transaction.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "gantry/support/context.hpp"

namespace gantry::support {
namespace {

namespace fs = std::filesystem;

// Past this many files, those that are complete take temporary names, and free their descriptors.
constexpr std::size_t kMaxOpenFiles = 128;

// Absolute, and free of symbolic links, even of one to a file that is yet to be written.
fs::path real_path(fs::path path) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code error;
    path = fs::weakly_canonical(fs::absolute(path), error);
    if (error) fail_io(error.message());
    if (!fs::is_symlink(path)) return path;
    path = path.parent_path() / fs::read_symlink(path);
  }
  fail_io(std::generic_category().message(ELOOP));
}

fs::path temporary_name(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".gantry-{:08x}{:08x}", random(), random());
}

fs::path nearest_existing_parent(const fs::path& path) {
  fs::path folder = path.parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  return folder;
}

std::string path_of_open(std::FILE* file) { return fmt::format("/proc/self/fd/{}", fileno(file)); }

// Null where the file could not be made, or could not be given a name later.
FileHandle open_nameless(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if (descriptor < 0) return nullptr;
  FileHandle file(fdopen(descriptor, "wb"));
  if (!file) close(descriptor);
  if (file && access(path_of_open(file.get()).c_str(), F_OK) != 0) file.reset();
  return file;
}

bool try_to_name(std::FILE* file, const fs::path& name) {
  const std::string from = path_of_open(file);
  return linkat(AT_FDCWD, from.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void flush_to_disk(std::FILE* file) {
  if (file != nullptr && (std::fflush(file) != 0 || fsync(fileno(file)) != 0)) fail_with_errno();
}

}  // namespace

// This needs a note of all that was made on disk, so nothing is allocated between the two.
FileTransaction::~FileTransaction() {
  for (const auto& [target, file, staged, backup, is_in_place] : replacements_) {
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
  const fs::path folder = nearest_existing_parent(real);
  if (!fs::is_directory(folder)) fail_io(fmt::format("'{}' is not a folder", folder.string()));
  if (access(folder.c_str(), W_OK | X_OK) != 0) fail_with_errno();
}

void FileTransaction::make_folder(const fs::path& folder) {
  if (fs::exists(folder)) return;
  make_folder(folder.parent_path());
  std::error_code error;
  made_folders_.push_back(folder);
  if (!fs::create_directory(folder, error)) made_folders_.pop_back();
  if (error) fail_io(error.message());
}

std::FILE* FileTransaction::stage(const fs::path& target) {
  const fs::path real = real_path(target);
  if (!targets_.insert(real).second) fail_io("another output is the same file");
  Replacement& added =
      replacements_.emplace_back(Replacement{real, open_nameless(nearest_existing_parent(real))});
  if (!added.file) {
    make_folder(real.parent_path());
    fs::path staged = temporary_name(real);
    added.file.reset(std::fopen(staged.c_str(), "wbxe"));
    if (!added.file) fail_with_errno();
    added.staged = std::move(staged);
  }
  if (struct stat old{}; stat(real.c_str(), &old) == 0) {
    fchmod(fileno(added.file.get()), old.st_mode & ACCESSPERMS);
  }
  return added.file.get();
}

void FileTransaction::finish_last() {
  if (replacements_.size() <= kMaxOpenFiles) return;
  Replacement& last = replacements_.back();
  flush_to_disk(last.file.get());
  give_temporary_name(last);
  last.file.reset();
}

void FileTransaction::give_temporary_name(Replacement& replacement) {
  if (!replacement.staged.empty()) return;
  make_folder(replacement.target.parent_path());
  fs::path staged = temporary_name(replacement.target);
  if (!try_to_name(replacement.file.get(), staged)) fail_with_errno();
  replacement.staged = std::move(staged);
}

void FileTransaction::put_in_place(Replacement& replacement) {
  const char* const target = replacement.target.c_str();
  make_folder(replacement.target.parent_path());
  replacement.is_in_place =
      replacement.staged.empty() && try_to_name(replacement.file.get(), replacement.target);
  if (replacement.is_in_place) return;
  // Only a rename can replace a file.
  give_temporary_name(replacement);
  if (fs::exists(replacement.target)) {
    check_target(replacement.target);
    // With a link, readers never find the name missing; not every file system has links.
    fs::path backup = temporary_name(replacement.target);
    if (link(target, backup.c_str()) != 0 && std::rename(target, backup.c_str()) != 0) {
      fail_with_errno();
    }
    replacement.backup = std::move(backup);
  }
  if (std::rename(replacement.staged.c_str(), target) != 0) fail_with_errno();
  replacement.is_in_place = true;
}

void FileTransaction::commit() {
  const auto for_each_file = [&](const auto& action) {
    for (Replacement& replacement : replacements_) {
      writing(replacement.target.string(), [&] { action(replacement); });
    }
  };
  for_each_file([](const Replacement& replacement) { flush_to_disk(replacement.file.get()); });
  for_each_file([&](Replacement& replacement) { put_in_place(replacement); });
  for (const Replacement& replacement : replacements_) {
    if (!replacement.backup.empty()) unlink(replacement.backup.c_str());
  }
  replacements_.clear();
  targets_.clear();
  made_folders_.clear();
}

}  // namespace gantry::support
