// Replaces several files, all or none.
//
// Each is written with no name, so that nothing is left if the process is killed, and all get their
// names once they are on disk. Where a file system cannot do that, they have temporary names.
// A symbolic link is written through, and a file that is replaced keeps its permissions.
#pragma once

#include <cstdio>
#include <filesystem>
#include <set>
#include <vector>

#include "gantry/support/byte_stream.hpp"

namespace gantry::support {

class FileTransaction {
 public:
  FileTransaction() = default;
  FileTransaction(const FileTransaction&) = delete;
  FileTransaction& operator=(const FileTransaction&) = delete;
  // Unless commit() has returned, puts back every file and removes the folders that were made.
  ~FileTransaction();

  // Fails if something is in the way of `target`, or if it may not be written.
  static void check_target(const std::filesystem::path& target);

  // The file that will become `target`. It is open until commit().
  std::FILE* stage(const std::filesystem::path& target);
  // Says that the file staged last is complete, so that it need not stay open.
  void finish_last();
  void commit();

 private:
  struct Replacement {
    std::filesystem::path target;
    FileHandle file;
    std::filesystem::path staged;  // Empty while the new file has no temporary name.
    std::filesystem::path backup;  // Empty while the target has no second name.
    bool is_in_place = false;
  };

  void make_folder(const std::filesystem::path& folder);
  void give_temporary_name(Replacement& replacement);
  void put_in_place(Replacement& replacement);

  std::vector<Replacement> replacements_;
  std::set<std::filesystem::path> targets_;
  std::vector<std::filesystem::path> made_folders_;
};

}  // namespace gantry::support
