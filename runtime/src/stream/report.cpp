#include "stream/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "gantry/support/print_format.hpp"
#include "kernel/manifest.hpp"

namespace gantry::core {
namespace {

constexpr std::uint64_t kWord = sizeof(std::uint64_t);
constexpr std::uint64_t kHeaderWords = 2;
constexpr std::uint64_t kReportWords = 128;
constexpr std::uint64_t kPrintBytes = 1 << 20;
constexpr std::size_t kTextChunk = 1 << 16;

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

bool prints(const gantry_kernel_info& kernel) {
  return std::ranges::any_of(std::span(kernel.report_sites, kernel.report_site_count),
                             [](const auto* site) { return site->kind == GANTRY_REPORT_PRINT; });
}

// Turns records into text, and hands that over in pieces of bounded size.
class Printout {
 public:
  explicit Printout(Printer& printer) : printer_(printer) {}

  void add(const gantry_report_site& site, std::span<const std::uint64_t> values) {
    const auto [format, is_new] = formats_.try_emplace(&site);
    if (is_new) format->second = support::parse_print_format(site.message);
    text_ += support::printed(format->second, values);
    if (text_.size() >= kTextChunk) flush();
  }

  void flush() { printer_.print(std::exchange(text_, {})); }

 private:
  Printer& printer_;
  std::map<const gantry_report_site*, support::PrintFormat> formats_;
  std::string text_;
};

Error failure_in(const gantry_kernel_info& kernel, const gantry_location& location,
                 std::string_view message) {
  return {GANTRY_ERROR_DEVICE, about_kernel(kernel, location, message)};
}

}  // namespace

Report::Report(Pool& pool, Kernel kernel)
    : kernels_{std::move(kernel)},
      prints_(prints(*kernels_.front())),
      words_(prints_ ? kPrintBytes / kWord : kReportWords),
      buffer_(pool.allocate(GANTRY_MEMORY_DEVICE, bytes())),
      copy_(pool.allocate(GANTRY_MEMORY_PINNED, bytes())) {
  std::memset(copy_->allocation.host_address, 0, kWord);  // In case the copy never runs.
}

bool Report::serves(const gantry_kernel_info& kernel) const {
  return &kernel == kernels_[current_].get() || (prints_ && prints(kernel));
}

gantry_region Report::region() const { return {buffer_->allocation.handle, 0, bytes()}; }

std::array<gantry_fill_command, 2> Report::opening() const {
  const gantry_fill_command zero{sizeof zero, kWord, {}, {region().allocation, 0, kWord}};
  gantry_fill_command length{sizeof length, kWord, {}, {region().allocation, kWord, kWord}};
  std::memcpy(length.pattern, &words_, kWord);
  return {zero, length};
}

std::optional<gantry_fill_command> Report::turn_to(const Kernel& kernel) {
  if (kernel.get() == kernels_[current_].get()) return std::nullopt;
  const std::size_t index = std::ranges::find(kernels_, kernel) - kernels_.begin();
  if (index == kernels_.size()) kernels_.push_back(kernel);
  current_ = index;
  constexpr std::uint32_t kHalf = sizeof current_;
  gantry_fill_command tag{sizeof tag, kHalf, {}, {region().allocation, kHalf, kHalf}};
  std::memcpy(tag.pattern, &current_, kHalf);
  return tag;
}

gantry_copy_command Report::closing() const {
  return {sizeof(gantry_copy_command), {copy_->allocation.handle, 0, bytes()}, region()};
}

std::optional<Error> Report::read(Printer& printer, const Driver& driver) const {
  const auto* words = static_cast<const std::uint64_t*>(copy_->allocation.host_address);
  const std::uint64_t wanted = static_cast<std::uint32_t>(words[0]);
  std::span rest(words + kHeaderWords, std::min(wanted, words_ - kHeaderWords));
  Printout printout(printer);
  std::optional<Error> failure;
  while (!rest.empty()) {
    const std::uint64_t tag = rest[0] >> 32;
    const auto index = static_cast<std::uint32_t>(rest[0]);
    const gantry_kernel_info& kernel = *kernels_[tag < kernels_.size() ? tag : 0];
    if (tag >= kernels_.size() || index >= kernel.report_site_count) {
      failure = failure.value_or(
          failure_in(kernel, kernel.location, "its report buffer was overwritten"));
      break;
    }
    const gantry_report_site& site = *kernel.report_sites[index];
    if (site.value_count >= rest.size()) break;
    const auto values = rest.subspan(1, site.value_count);
    rest = rest.subspan(1 + values.size());
    if (site.kind == GANTRY_REPORT_PRINT) {
      printout.add(site, values);
    } else if (!failure) {
      failure = failure_in(kernel, site.location, fill_in(site.message, values));
    }
  }
  printout.flush();
  if (prints_ && kHeaderWords + wanted > words_) {
    const std::string notice = fmt::format(
        "printf output was dropped: the calls between two waits may take {} bytes, at 8 for each "
        "call and for each number",
        kPrintBytes);
    driver.log(GANTRY_LOG_WARNING, notice);
    printer.print(fmt::format("[{}]\n", notice));  // For a host with no logger.
  }
  return failure;
}

}  // namespace gantry::core
