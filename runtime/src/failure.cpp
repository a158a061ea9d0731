#include "failure.hpp"

namespace gantry::core {
namespace {

// Made while there is memory, and never destroyed. A copy of an error allocates nothing.
const Error* const kOutOfHostMemory = new Error(GANTRY_ERROR_OUT_OF_MEMORY, "out of host memory");

}  // namespace

Error caught_error() noexcept {
  const Failure failure = current_failure();
  try {
    return {failure.status, failure.message};
  } catch (const std::bad_alloc&) {
    return *kOutOfHostMemory;
  }
}

}  // namespace gantry::core
