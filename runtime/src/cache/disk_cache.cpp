#include "cache/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "config/environment.hpp"
#include "failure.hpp"
#include "gantry/sdk/rounding.hpp"
#include "gantry/support/byte_stream.hpp"
#include "store/seal.hpp"

namespace gantry::core {
namespace {

constexpr FileFormat kEntryFormat{"GantryCache", 1};
constexpr std::uint64_t kDefaultMaxCacheSize = std::uint64_t{1} << 30;
constexpr std::uint64_t kDiskBlock = 4096;
// In the name of every entry, and of every unfinished one. Nothing else is ever removed.
constexpr std::string_view kEntrySuffix = ".gantry-cache";
// It grows by a byte for each block that is written, so its length says when to trim, and no write
// has to list the folder.
constexpr std::string_view kTallyName = "gantry-tally";

std::uint64_t blocks_for(std::uint64_t bytes) { return divide_up(bytes, kDiskBlock); }

// A regular file that only this user can have written.
class PrivateFile {
 public:
  explicit PrivateFile(int descriptor) : descriptor_(descriptor) {}
  PrivateFile(const std::string& path, int flags)
      : PrivateFile(open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600)) {}
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;
  ~PrivateFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int get() const { return descriptor_; }
  // None if it is not open, or not private.
  std::optional<std::uint64_t> size() const {
    struct stat status{};
    const bool is_private = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) &&
                            status.st_uid == geteuid() &&
                            (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    return is_private ? std::optional<std::uint64_t>(status.st_size) : std::nullopt;
  }
  bool put(std::string_view bytes) const {
    return std::cmp_equal(write(descriptor_, bytes.data(), bytes.size()), bytes.size());
  }

 private:
  int descriptor_;
};

std::string cache_folder(const Settings& settings) {
  if (!settings.cache_enabled.value_or(true)) return {};
  if (settings.cache_dir) return *settings.cache_dir;
  const std::string base = environment_value("XDG_CACHE_HOME").value_or("");
  if (base.starts_with('/')) return base + "/gantry";
  try {
    return absolute_path("~/.cache/gantry", {}, {});
  } catch (const Error&) {
    return {};
  }
}

void make_private_folders(const std::filesystem::path& folder) {
  std::filesystem::path partial;
  for (const auto& part : folder) mkdir((partial /= part).c_str(), 0700);
}

}  // namespace

DiskCache::DiskCache(const Settings& settings, Log log)
    : folder_(cache_folder(settings)),
      max_blocks_(settings.cache_max_size.value_or(kDefaultMaxCacheSize) / kDiskBlock),
      log_(std::move(log)) {}

std::string DiskCache::path_of(const CacheKey& key) const {
  return fmt::format("{}/{}{}", folder_, key, kEntrySuffix);
}

std::optional<std::string> DiskCache::find(const CacheKey& key) const {
  if (!is_on() || key.empty()) return std::nullopt;
  const PrivateFile entry(path_of(key), O_RDONLY);
  const std::optional<std::uint64_t> size = entry.size();
  if (!size || blocks_for(*size) > max_blocks_) return std::nullopt;
  std::string file(*size, '\0');
  if (std::cmp_not_equal(read(entry.get(), file.data(), file.size()), file.size())) {
    return std::nullopt;
  }
  std::string_view data;
  if (failure_of([&] { data = unseal(kEntryFormat, file); }) || !data.starts_with(key)) {
    return std::nullopt;
  }
  futimens(entry.get(), nullptr);
  return std::string(data.substr(key.size()));
}

void DiskCache::store(const CacheKey& key, std::string_view data) const {
  if (!is_on() || key.empty()) return;
  const std::string file = seal(kEntryFormat, key + std::string(data));
  const std::uint64_t blocks = blocks_for(file.size());
  if (blocks > max_blocks_) return;

  make_private_folders(folder_);
  const PrivateFile tally(fmt::format("{}/{}", folder_, kTallyName), O_WRONLY | O_APPEND | O_CREAT);
  const std::optional<std::uint64_t> before = tally.size();
  const bool is_counted =
      before &&
      !support::exceeds_file_size_limit(std::max<std::uint64_t>(file.size(), *before + blocks)) &&
      tally.put(std::string(blocks, '.'));
  if (!is_counted || !write_entry(key, file)) {
    log_.write(
        GANTRY_LOG_WARNING,
        fmt::format("cannot write to the disk cache in {}; the next start will compile again",
                    folder_));
  }
  if (!is_counted) return;

  const std::uint64_t counted = tally.size().value_or(0);
  if (counted <= max_blocks_) return;
  const std::uint64_t left = trim();
  const std::uint64_t added_meanwhile = std::max(tally.size().value_or(0), counted) - counted;
  std::ignore = ftruncate(tally.get(), static_cast<off_t>(left + added_meanwhile));
}

// Nothing is flushed: after a power cut the checksum finds what was lost.
bool DiskCache::write_entry(const CacheKey& key, std::string_view file) const {
  const std::string path = path_of(key);
  std::string unfinished = path + ".XXXXXX";
  const PrivateFile entry(mkostemp(unfinished.data(), O_CLOEXEC));
  if (entry.get() < 0) return false;
  if (entry.put(file) && rename(unfinished.c_str(), path.c_str()) == 0) return true;
  unlink(unfinished.c_str());
  return false;
}

std::uint64_t DiskCache::trim() const {
  struct Entry {
    std::pair<std::int64_t, std::int64_t> last_use;
    std::uint64_t blocks;
    std::string path;
  };
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    struct stat status{};
    if (file->path().filename().native().find(kEntrySuffix) == std::string::npos ||
        lstat(file->path().c_str(), &status) != 0) {
      continue;
    }
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       blocks_for(status.st_size),
                       file->path()});
    total += entries.back().blocks;
  }
  std::ranges::sort(entries, {}, &Entry::last_use);
  for (const Entry& entry : entries) {
    if (total <= max_blocks_ - max_blocks_ / 4) break;  // Leaves room, so that trimming is rare.
    unlink(entry.path.c_str());
    total -= entry.blocks;
  }
  return total;
}

}  // namespace gantry::core
