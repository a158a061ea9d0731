#include "host.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Threading.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <vector>

#include "kernel_abi.hpp"

namespace gantry::cpu {
namespace {

// What follows the colon on the first line of a /proc file that starts with `key`.
std::string proc_field(const char* path, std::string_view key) {
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return llvm::StringRef{line}.split(':').second.trim(" \t:").str();
  }
  return {};
}

std::uint64_t meminfo_bytes(std::string_view key) {
  std::uint64_t kibibytes = 0;
  llvm::StringRef{proc_field("/proc/meminfo", key)}.consumeInteger(10, kibibytes);
  return kibibytes * 1024;
}

// The numbers in a control file. None if it is absent or says "max" or -1, which mean no limit.
std::vector<std::uint64_t> read_numbers(const std::filesystem::path& path) {
  std::ifstream file{path};
  file.imbue(std::locale::classic());
  std::vector<std::uint64_t> numbers;
  for (std::int64_t number = 0; file >> number && number >= 0;) numbers.push_back(number);
  return numbers;
}

void limit_cores(Host& host, const std::vector<std::uint64_t>& quota,
                 const std::vector<std::uint64_t>& period) {
  if (quota.empty() || period.empty() || period.back() == 0) return;
  host.cores = std::clamp<std::uint64_t>(divide_up(quota.front(), period.back()), 1, host.cores);
}

void limit_memory(Host& host, const std::filesystem::path& limit_file) {
  const std::vector<std::uint64_t> limit = read_numbers(limit_file);
  if (limit.empty()) return;
  host.total_memory = std::min(host.total_memory, limit.front());
  host.free_memory = std::min(host.free_memory, limit.front());
}

void apply_cgroup_limits(Host& host) {
  const std::filesystem::path root = "/sys/fs/cgroup";
  // Version 2: this process's group and every one above it may set a limit.
  std::filesystem::path group = proc_field("/proc/self/cgroup", "0::");
  for (group = group.relative_path();; group = group.parent_path()) {
    const std::vector<std::uint64_t> quota_and_period = read_numbers(root / group / "cpu.max");
    limit_cores(host, quota_and_period, quota_and_period);
    limit_memory(host, root / group / "memory.max");
    if (group.empty()) break;
  }
  // Version 1, as a container sees it.
  limit_cores(host, read_numbers(root / "cpu/cpu.cfs_quota_us"),
              read_numbers(root / "cpu/cpu.cfs_period_us"));
  limit_memory(host, root / "memory/memory.limit_in_bytes");
}

}  // namespace

Target host_target() {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  Target target{.tune = llvm::sys::getHostCPUName().str()};
  std::ranges::replace(target.tune, '-', '_');
  target.add(extensions_where([&](std::string_view name) { return features.lookup(name); }));
  return target;
}

Host inspect_host() {
  Host host{.name = proc_field("/proc/cpuinfo", "model name"),
            .vendor = proc_field("/proc/cpuinfo", "vendor_id"),
            .target = host_target(),
            .cores = llvm::hardware_concurrency().compute_thread_count(),
            .total_memory = meminfo_bytes("MemTotal"),
            .free_memory = meminfo_bytes("MemAvailable")};
  apply_cgroup_limits(host);
  return host;
}

// sysconf gives the whole socket's, though on AMD's a core reaches only its own cluster's.
std::uint64_t cache_bytes_for(unsigned threads) {
  constexpr std::uint64_t kUsualKibibytes = 32 << 10;
  const std::filesystem::path cache = "/sys/devices/system/cpu/cpu0/cache/index3";
  const std::vector<std::uint64_t> kibibytes = read_numbers(cache / "size");
  unsigned sharers = 0;
  std::ifstream map{cache / "shared_cpu_map"};
  for (char digit = 0; map >> digit;) {
    if (llvm::isHexDigit(digit)) sharers += std::popcount(llvm::hexDigitValue(digit));
  }
  if (kibibytes.empty() || sharers == 0) return kUsualKibibytes << 10;
  return (kibibytes.front() << 10) * divide_up(threads, sharers);
}

}  // namespace gantry::cpu
