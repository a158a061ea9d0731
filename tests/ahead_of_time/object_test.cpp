// Objects and headers, in a C program that has no Gantry in it.
#include "fixture.hpp"

namespace gantry::test {
namespace {

class Objects : public AheadOfTime {
 protected:
  // Two objects, to show that they can share a program.
  void expect_right_results(const std::string& target, const std::string& compiler,
                            const std::string& emulator = "") {
    folder.write("saxpy.cl", kSaxpy);
    EXPECT_TRUE(shell(fmt::format(R"(
cp '{}'/share/gantry/ahead-of-time/* . &&
for name in saxpy kernels; do
  gantry compile $name.cl --target {} --emit object &&
  gantry compile $name.cl --emit header -o $name.h || exit
done &&
{} -Wall -Wextra -Wpedantic -Werror main.c -x none saxpy.o kernels.o -lm -o main && {} ./main)",
                                  install_tree().string(), target, compiler, emulator)))
        << target << ": " << said;
    EXPECT_THAT(said, HasSubstr("all right"));
  }
};

TEST_F(Objects, RunInPlainCAndCxx) {
  if (!shell("command -v cc && command -v c++")) GTEST_SKIP() << "no C compiler";
  expect_right_results("host", "cc -std=c99");
  expect_right_results("x86-64-linux-debug", "c++ -x c++");
}

TEST_F(Objects, HaveNoHeaderForAKernelThatNeedsTheRuntime) {
  EXPECT_ERROR(UNSUPPORTED, "k.cl:1: kernel 'k' needs Gantry at run time",
               emit("header", "host", R"(kernel void k() { printf("hello"); })"));
}

TEST_F(Objects, ForArmRunUnderAnEmulator) {
  if (!shell("command -v clang-19 && command -v qemu-aarch64 && ls "
             "/usr/aarch64-linux-gnu/lib/libc.a")) {
    GTEST_SKIP() << "it needs clang-19, qemu-user and the arm64 cross libraries";
  }
  expect_right_results("arm-64-linux", "clang-19 --target=aarch64-linux-gnu -static -fuse-ld=lld",
                       "qemu-aarch64");
}

}  // namespace
}  // namespace gantry::test
