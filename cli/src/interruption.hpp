// Puts off Ctrl-C, and other requests to end, until files are either all in place or all gone.
#ifndef GANTRY_CLI_INTERRUPTION_HPP
#define GANTRY_CLI_INTERRUPTION_HPP

#include <array>
#include <csignal>

namespace gantry::cli {

// While one lives, the first such signal is only noted; a second ends the process as usual.
class DeferredInterruption {
 public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  // Ends the process by the signal that was noted, if any.
  ~DeferredInterruption();

  static bool is_pending();

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

  std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace gantry::cli

#endif  // GANTRY_CLI_INTERRUPTION_HPP
