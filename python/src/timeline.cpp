#include "timeline.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace gantry::python {

// Much of the work that is not known to be brief still ends sooner than a thread would start.
void outlast(const Event& event) {
  const bool has_ended = unlocked([&] {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (!event.query()) {
      if (std::chrono::steady_clock::now() > limit) return false;
      std::this_thread::yield();
    }
    return true;
  });
  if (!has_ended) wait_interruptibly([event] { event.wait(); });
}

// Without waiting, the loans pass to a last step of the stream. Their events would keep it open.
Timeline::~Timeline() {
  if (is_exiting()) owner_.release();  // It stays, as the stream does.
  if (loans_.empty()) return;
  for (Loan& loan : loans_) loan.end = {};
  const Unlocked scope;
  try {
    stream_.call([loans = std::move(loans_)](const Error*) {});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost device does no work.
  }
}

// A program that never waits for the stream is noticed here, once every few mebibytes.
void Timeline::keep(nb::handle owner, std::uint64_t bytes) {
  constexpr std::uint64_t kBytesPerEvent = 4 << 20;
  constexpr std::uint64_t kLeastBytes = kBytesPerEvent / 64;
  const std::uint64_t number = ++loan_count_;
  loans_.push_back({number, lend(owner), {}});
  bytes_since_event_ += std::max(bytes, kLeastBytes);
  if (bytes_since_event_ < kBytesPerEvent) return;
  bytes_since_event_ = 0;

  Event end = unlocked([&] { return stream_.record(); });
  const auto own = std::ranges::find(loans_, number, &Loan::number);
  if (own != loans_.end()) own->end = std::move(end);
  while (true) {
    const auto first = std::ranges::find_if(loans_, [](const Loan& loan) { return !!loan.end; });
    if (first == loans_.end()) return;
    const Loan oldest{first->number, nullptr, first->end};  // Other threads may change the list.
    if (!unlocked([&] { return oldest.end.query(); })) return;
    // It returns at once, and has the runtime give back the memory that it had wrapped.
    unlocked([&] { gantry_error_destroy(gantry_event_wait(oldest.end.handle())); });
    end_loans(oldest.number);
  }
}

void Timeline::wait() {
  const std::uint64_t last_loan = loan_count_;
  outlast_long_work();
  gantry_error* const failure = unlocked([&] { return gantry_stream_wait(stream_.handle()); });
  // This one failure comes before the work has ended: a callback waited for its own stream.
  if (failure == nullptr || gantry_error_status(failure) != GANTRY_ERROR_INVALID_ARGUMENT) {
    settle(last_loan);
  }
  check(failure);
}

bool Timeline::query() {
  const std::uint64_t last_loan = loan_count_;
  const bool is_done = unlocked([&] { return stream_.query(); });
  if (is_done) settle(last_loan);
  return is_done;
}

void Timeline::outlast_long_work() {
  if (!is_brief()) outlast(unlocked([&] { return stream_.record(); }));
}

void Timeline::settle(std::uint64_t last_loan) {
  forecast_.settle();
  if (!loans_.empty()) end_loans(last_loan);
}

void Timeline::end_loans(std::uint64_t last_loan) {
  loans_.erase(loans_.begin(), std::ranges::upper_bound(loans_, last_loan, {}, &Loan::number));
  if (loans_.empty()) bytes_since_event_ = 0;
  deliver_posted();
}

}  // namespace gantry::python
