#include "progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace gantry::cli {
namespace {

constexpr std::size_t kBarWidth = 24;
constexpr std::chrono::milliseconds kTimeBetweenDraws{100};

// A line that wrapped could not be drawn over.
void draw_line(std::string line) {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) {
    line = line.substr(0, size.ws_col - 1U);
  }
  std::fprintf(stderr, "\r%s\033[K", line.c_str());
}

}  // namespace

ProgressBar::ProgressBar() : is_on_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (start_) draw_line("");
}

void ProgressBar::show(std::uint64_t rows_done, std::uint64_t rows) {
  const Clock::time_point now = Clock::now();
  if (!is_on_ || (now < next_draw_ && rows_done != rows)) return;
  next_draw_ = now + kTimeBetweenDraws;
  start_ = start_.value_or(now);
  const double part = rows == 0 ? 1 : static_cast<double>(rows_done) / static_cast<double>(rows);
  const std::string filled(static_cast<std::size_t>(part * kBarWidth), '#');
  std::string line = fmt::format("[{:.<{}}] {:3}%  {} of {} rows", filled, kBarWidth,
                                 static_cast<int>(part * 100), rows_done, rows);
  if (part > 0 && part < 1) {
    const double seconds = std::chrono::duration<double>(now - *start_).count();
    line += fmt::format(", {:.0f} s left", seconds * (1 - part) / part);
  }
  draw_line(line);
}

}  // namespace gantry::cli
