// Replaces several files, all or none.
//
// Each is written and flushed under a temporary name beside its target, and then all are renamed.
// A symbolic link is written through, and a file that is replaced keeps its permissions.
#ifndef GANTRY_JOBS_FILES_TRANSACTION_HPP
#define GANTRY_JOBS_FILES_TRANSACTION_HPP

#include <cstdio>
#include <filesystem>
#include <functional>
#include <vector>

namespace gantry::jobs {

class FileTransaction {
 public:
  FileTransaction() = default;
  FileTransaction(const FileTransaction&) = delete;
  FileTransaction& operator=(const FileTransaction&) = delete;
  // Unless commit() has returned, puts back every file and removes the folders that were made.
  ~FileTransaction();

  // Fails if something is in the way of `target`, or if it may not be written.
  static void check_target(const std::filesystem::path& target);

  void stage(const std::filesystem::path& target, const std::function<void(std::FILE*)>& write);
  void commit();

 private:
  struct Replacement {
    std::filesystem::path target;
    std::filesystem::path staged;
    std::filesystem::path backup;  // Empty while the target has no second name.
    bool is_in_place = false;
  };

  void make_folder(const std::filesystem::path& folder);
  static void put_in_place(Replacement& replacement);

  std::vector<Replacement> replacements_;
  std::vector<std::filesystem::path> made_folders_;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_FILES_TRANSACTION_HPP
