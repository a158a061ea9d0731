// A stream, with what Python must remember of the work on it. The GIL guards it.
#pragma once

#include <cstdint>
#include <vector>

#include "forecast.hpp"
#include "gantry/device.hpp"
#include "interpreter.hpp"

namespace gantry::python {

// Waits for an event in a way that Ctrl-C ends, but reports no failure. Follow it with the real
// wait.
void outlast(const Event& event);

class Timeline {
 public:
  // An adopted stream has an `owner`, if only None, and may hold work of the host's.
  explicit Timeline(Stream stream, nb::object owner = {})
      : owner_(std::move(owner)), stream_(std::move(stream)) {}
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline();

  const Stream& stream() const { return stream_; }
  Forecast& forecast() { return forecast_; }
  bool is_brief() const { return forecast_.is_brief() && !owner_; }

  // Keeps `owner`, of that many bytes, until the work that is queued now has ended.
  void keep(nb::handle owner, std::uint64_t bytes);

  // As the stream's, but these also end loans, and Ctrl-C ends the first.
  void wait();
  bool query();
  // Waits unless the work is brief, and reports no failure. Ctrl-C ends it.
  void outlast_long_work();

 private:
  struct Loan {
    std::uint64_t number;
    Lent owner;
    Event end;  // Most have none, and end with a later one.
  };

  void settle(std::uint64_t last_loan);
  void end_loans(std::uint64_t last_loan);

  nb::object owner_;
  Held<Stream> stream_;
  Forecast forecast_;
  std::vector<Loan> loans_;
  std::uint64_t loan_count_ = 0;
  std::uint64_t bytes_since_event_ = 0;
};

}  // namespace gantry::python
