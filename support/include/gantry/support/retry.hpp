// For the calls of a driver that tell whether work has ended. Until one has answered, nothing that
// the work uses may be freed, so a passing lack of memory is sat out.
#pragma once

#include <chrono>
#include <thread>

namespace gantry::support {

// Gives what `call` returns, after trying for a second to get a result that is not `is_passing`.
template <typename Call, typename IsPassing>
auto retry(const Call& call, IsPassing is_passing) {
  constexpr int kTries = 100;
  auto result = call();
  for (int tries = 1; tries < kTries && is_passing(result); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    result = call();
  }
  return result;
}

}  // namespace gantry::support
