// One line on standard error that shows how far a streamed job is.
#ifndef GANTRY_CLI_PROGRESS_BAR_HPP
#define GANTRY_CLI_PROGRESS_BAR_HPP

#include <chrono>
#include <cstdint>
#include <optional>

namespace gantry::cli {

// It writes only to a terminal, and erases its line in the end.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::uint64_t rows_done, std::uint64_t rows);

 private:
  using Clock = std::chrono::steady_clock;

  bool is_on_;
  std::optional<Clock::time_point> start_;
  Clock::time_point next_draw_;
};

}  // namespace gantry::cli

#endif  // GANTRY_CLI_PROGRESS_BAR_HPP
