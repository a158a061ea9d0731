// Checks that a statement throws gantry::Error with a status, and with a text in its message.
#pragma once

#include <gmock/gmock.h>

#include "gantry/error.hpp"

// As in `EXPECT_ERROR(NOT_FOUND, "no kernel 'x'", program.kernel("x"))`.
#define EXPECT_ERROR(expected_status, text, ...)                                                  \
  try {                                                                                           \
    __VA_ARGS__;                                                                                  \
    ADD_FAILURE() << "no error; expected: " << (text);                                            \
  } catch (const ::gantry::Error& error) {                                                        \
    ::gantry::test::check_error(error, GANTRY_ERROR_##expected_status, text, __FILE__, __LINE__); \
  }

namespace gantry::test {

inline void check_error(const Error& error, gantry_status status, const std::string& text,
                        const char* file, int line) {
  const testing::ScopedTrace trace(file, line, error.what());
  EXPECT_EQ(error.status(), status);
  EXPECT_THAT(error.what(), testing::HasSubstr(text));
}

}  // namespace gantry::test
