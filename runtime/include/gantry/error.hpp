// The one exception type of Gantry's C++ code: in the wrapper, in plugins and in the runtime.
#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <string>

#include "gantry/c/base.h"

namespace gantry {

class Error : public std::runtime_error {
 public:
  Error(gantry_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  gantry_status status() const noexcept { return status_; }

 private:
  gantry_status status_;
};

// What an exception becomes at a C boundary.
struct Failure {
  gantry_status status;
  const char* message;  // Valid until the enclosing catch block ends.
};

// Describes the exception being handled. Call it only inside a catch block.
inline Failure current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {error.status(), error.what()};
  } catch (const std::bad_alloc&) {
    return {GANTRY_ERROR_OUT_OF_MEMORY, "out of host memory"};
  } catch (const std::exception& error) {
    return {GANTRY_ERROR_INTERNAL, error.what()};
  } catch (...) {
    return {GANTRY_ERROR_INTERNAL, "an exception of unknown type"};
  }
}

}  // namespace gantry
