// Makes an open file behave as if its disk had filled.
#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace gantry::test {

inline void fill_disk_under(int descriptor) {
  const int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
  EXPECT_EQ(dup2(full, descriptor), descriptor);
  close(full);
}

}  // namespace gantry::test
