#include "interruption.hpp"

#include <atomic>

namespace gantry::cli {
namespace {

std::atomic<int> noted_signal = 0;

}  // namespace

DeferredInterruption::DeferredInterruption() {
  struct sigaction note{};
  note.sa_handler = [](int signal) { noted_signal = signal; };
  note.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    if (previous_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &note, nullptr);
  }
}

DeferredInterruption::~DeferredInterruption() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
  if (!is_pending()) return;
  // A driver's handler, such as LLVM's, might let the process live.
  std::signal(noted_signal, SIG_DFL);
  std::raise(noted_signal);
}

bool DeferredInterruption::is_pending() { return noted_signal != 0; }

}  // namespace gantry::cli
