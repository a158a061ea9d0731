#include "journal/journal.hpp"

#include <fmt/core.h>

#include <utility>

namespace gantry::core {
namespace {

constexpr std::uint64_t kDefaultMaxTraceSize = std::uint64_t{64} << 20;

}  // namespace

Journal::Journal(Log log, const Settings& settings) : log_(std::move(log)) {
  if (settings.trace_file.value_or("").empty()) return;
  trace_ = std::make_shared<Trace>(*settings.trace_file,
                                   settings.trace_max_size.value_or(kDefaultMaxTraceSize), log_);
}

void Journal::note_build(gantry_log_level level, Trace::Time start, std::string_view what,
                         std::string_view detail) const {
  const Trace::Time duration = Trace::now() - start;
  if (trace_) {
    trace_->add(Track::of_this_thread(), Slice("compile", what).with("detail", detail), start,
                duration);
  }
  if (!log_.takes(level)) return;
  const std::chrono::duration<double, std::milli> milliseconds = duration;
  log_.write(level, fmt::format("{} ({:.1f} ms): {}", what, milliseconds.count(), detail));
}

}  // namespace gantry::core
