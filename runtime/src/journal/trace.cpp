#include "journal/trace.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "failure.hpp"
#include "gantry/support/context.hpp"
#include "gantry/support/file_transaction.hpp"
#include "gantry/support/text.hpp"

namespace gantry::core {

Trace::Trace(std::string path, std::uint64_t max_size, Log log)
    : path_(std::move(path)), max_size_(max_size), log_(std::move(log)), owner_(getpid()) {
  support::writing(path_, [&] { support::FileTransaction::check_target(path_); });
}

Trace::~Trace() {
  save_news();
  if (!is_own()) std::construct_at(&events_);  // A thread of the parent's may have been adding one.
}

bool Trace::is_own() const { return getpid() == owner_; }

void Trace::add(std::shared_ptr<const Track> track, const Slice& slice, Time start, Time duration) {
  if (!is_own()) return;
  std::string json = slice.event(*track, start, duration);
  const std::lock_guard lock(mutex_);
  size_ += events_.emplace_back(Event{std::move(track), std::move(json)}).size();
  for (; size_ > max_size_; events_.pop_front()) {
    size_ -= events_.front().size();
    ++dropped_;
  }
  has_news_ = true;
}

void Trace::save() {
  if (!is_own()) {
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                "this process was forked, and the runtime's trace is its parent's");
  }
  std::unique_lock lock(mutex_);
  has_news_ = false;  // After a failure too, which is reported once.
  support::FileTransaction transaction;
  support::writing(path_, [&] { write_events(transaction.stage(path_)); });
  transaction.commit();
  const std::uint64_t kept = events_.size();
  const std::uint64_t dropped = dropped_;
  lock.unlock();

  log_.write(GANTRY_LOG_INFO, fmt::format("wrote {} events to the trace {}", kept, path_));
  if (dropped == 0) return;
  log_.write(GANTRY_LOG_WARNING,
             fmt::format("the trace lacks its first {} events: trace.max_size is {}", dropped,
                         support::readable_byte_size(max_size_)));
}

void Trace::save_news() noexcept {
  if (!has_news_ || !is_own()) return;
  try {
    save();
  } catch (...) {
    attempt([&] { log_.write(GANTRY_LOG_ERROR, current_failure().message); });
  }
}

void Trace::write_events(std::FILE* file) const {
  const auto put = [&](std::string_view text) {
    support::write_bytes(file, std::as_bytes(std::span{text}));
  };
  put(fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"dropped_events":{}}},"traceEvents":[)",
                  dropped_));
  std::string_view separator = "\n";
  const auto write = [&](std::string_view event) {
    put(std::exchange(separator, ",\n"));
    put(event);
  };
  std::set<std::uint32_t> declared;
  for (const auto& [track, json] : events_) {
    if (declared.insert(track->id).second) write(track->declaration());
    write(json);
  }
  put("\n]}\n");
}

}  // namespace gantry::core
