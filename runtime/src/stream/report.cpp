#include "stream/report.hpp"

#include <fmt/core.h>

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "kernel/manifest.hpp"

namespace gantry::core {
namespace {

constexpr std::uint64_t kWord = sizeof(std::uint64_t);
constexpr std::uint64_t kHeaderWords = 2;
constexpr std::uint64_t kReportWords = 128;
constexpr std::uint64_t kReportBytes = kReportWords * kWord;

static_assert(kHeaderWords + 1 + kMaxReportValues <= kReportWords, "the first record always fits");

// Values are mostly indices, and a negative one should look it.
std::string fill_in(std::string_view message, std::span<const std::uint64_t> values) {
  std::string text;
  for (const std::uint64_t value : values) {
    const std::size_t gap = message.find("{}");
    if (gap == std::string_view::npos) break;
    text += fmt::format("{}{}", message.substr(0, gap), static_cast<std::int64_t>(value));
    message.remove_prefix(gap + 2);
  }
  return text.append(message);
}

}  // namespace

Report::Report(Pool& pool, std::shared_ptr<const gantry_kernel_info> kernel)
    : kernel_(std::move(kernel)),
      buffer_(pool.allocate(GANTRY_MEMORY_DEVICE, kReportBytes)),
      copy_(pool.allocate(GANTRY_MEMORY_PINNED, kReportBytes)) {
  std::memset(copy_->allocation.host_address, 0, kReportBytes);  // In case the copy never runs.
}

gantry_region Report::region() const { return {buffer_->allocation.handle, 0, kReportBytes}; }

std::array<gantry_fill_command, 2> Report::opening() const {
  const gantry_fill_command zero{sizeof zero, kWord, {}, region()};
  gantry_fill_command length{sizeof length, kWord, {}, {region().allocation, kWord, kWord}};
  std::memcpy(length.pattern, &kReportWords, kWord);
  return {zero, length};
}

gantry_copy_command Report::closing() const {
  return {sizeof(gantry_copy_command), {copy_->allocation.handle, 0, kReportBytes}, region()};
}

std::optional<Error> Report::read() const {
  const std::span words(static_cast<const std::uint64_t*>(copy_->allocation.host_address),
                        kReportWords);
  if (static_cast<std::uint32_t>(words[0]) == 0) return std::nullopt;
  const std::uint64_t index = words[kHeaderWords];
  if (index >= kernel_->report_site_count) {
    return Error(GANTRY_ERROR_DEVICE,
                 about_kernel(*kernel_, kernel_->location, "its report buffer was overwritten"));
  }
  const gantry_report_site& site = *kernel_->report_sites[index];
  return Error(
      GANTRY_ERROR_DEVICE,
      about_kernel(*kernel_, site.location,
                   fill_in(site.message, words.subspan(kHeaderWords + 1, site.value_count))));
}

}  // namespace gantry::core
