// gantry/c/error.h, and the refusals of boundary.hpp.
#include <cstdlib>
#include <cstring>
#include <string>

#include "api/boundary.hpp"

namespace gantry::core {
namespace {

constexpr gantry_error kNoMemoryForError{GANTRY_ERROR_OUT_OF_MEMORY, "out of host memory"};

}  // namespace

// The message follows the struct, in the same allocation.
gantry_error* current_error() noexcept {
  const Failure failure = current_failure();
  const std::size_t size = std::strlen(failure.message) + 1;
  auto* error = static_cast<gantry_error*>(std::malloc(sizeof(gantry_error) + size));
  if (error == nullptr) return const_cast<gantry_error*>(&kNoMemoryForError);
  *error = {failure.status, static_cast<char*>(std::memcpy(error + 1, failure.message, size))};
  return error;
}

void refuse_null(const char* what) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, std::string(what) + " is null");
}

void refuse_launch_flags() {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the launch has an unknown flag");
}

}  // namespace gantry::core

gantry_status gantry_error_status(const gantry_error* error) {
  return error != nullptr ? error->status : GANTRY_OK;
}

const char* gantry_error_message(const gantry_error* error) {
  return error != nullptr ? error->message : "";
}

void gantry_error_destroy(gantry_error* error) {
  if (error != &gantry::core::kNoMemoryForError) std::free(error);
}
