#include "journal/log.hpp"

namespace gantry::core {
namespace {

thread_local LogDeferral* outermost_deferral = nullptr;

}  // namespace

void Log::write(gantry_log_level level, const std::string& message) const {
  if (!takes(level)) return;
  if (outermost_deferral == nullptr) return deliver(level, message);
  outermost_deferral->messages_.push_back({*this, level, message});
}

void Log::deliver(gantry_log_level level, const std::string& message) const noexcept {
  logger()->write(logger()->context, level, message.c_str());
}

LogDeferral::LogDeferral() noexcept : outermost_(outermost_deferral) {
  if (outermost_ == nullptr) outermost_ = this;
}

void LogDeferral::serve_this_thread() const noexcept { outermost_deferral = outermost_; }

LogDeferral::~LogDeferral() {
  if (outermost_ != this) return;
  outermost_ = nullptr;
  for (const auto& [log, level, text] : messages_) log.deliver(level, text);
}

}  // namespace gantry::core
