#include "watched_files.hpp"

#include <llvm/Support/MemoryBuffer.h>

#include <utility>

namespace gantry::frontend {
namespace {

using llvm::ErrorOr;
using llvm::vfs::Status;

gantry_file_state state_of(const ErrorOr<Status>& status) {
  if (!status) return GANTRY_FILE_ABSENT;
  if (status->isDirectory()) return GANTRY_FILE_FOLDER;
  return status->isRegularFile() ? GANTRY_FILE_PRESENT : GANTRY_FILE_VOLATILE;
}

class WatchedFile : public llvm::vfs::File {
 public:
  WatchedFile(std::unique_ptr<File> file, std::string path, std::vector<Dependency>& record)
      : file_(std::move(file)), path_(std::move(path)), record_(&record) {}

  ErrorOr<Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }

  // Read as volatile, so never mapped: what is recorded must be what is compiled.
  ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t size,
                                                         bool needs_null,
                                                         bool /*is_volatile*/) override {
    auto buffer = file_->getBuffer(name, size, needs_null, true);
    if (buffer) record_->push_back({path_, GANTRY_FILE_READ, (*buffer)->getBuffer().str()});
    return buffer;
  }

 private:
  std::unique_ptr<File> file_;
  std::string path_;
  std::vector<Dependency>* record_;
};

class WatchedFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  explicit WatchedFileSystem(std::vector<Dependency>& record)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), record_(&record) {}

  ErrorOr<Status> status(const llvm::Twine& path) override {
    ErrorOr<Status> found = ProxyFileSystem::status(path);
    record_->push_back({path.str(), state_of(found)});
    return found;
  }

  ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    record_->push_back({path.str(), file ? state_of((*file)->status()) : GANTRY_FILE_ABSENT});
    if (!file) return file;
    return {std::make_unique<WatchedFile>(std::move(*file), path.str(), *record_)};
  }

 private:
  std::vector<Dependency>* record_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watched_files(std::vector<Dependency>& record) {
  return llvm::makeIntrusiveRefCnt<WatchedFileSystem>(record);
}

}  // namespace gantry::frontend
