// kernels/printing.cl.
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

class PrintTest : public KernelTest {
 protected:
  void TearDown() override {
    if (device().handle() != nullptr) device().restore_printf();
  }

  Kernel named(const std::string& name) const { return kernel("printing.cl", name); }

  // The lines that `work` prints.
  std::vector<std::string> output_of(const std::function<void()>& work) {
    device().redirect_printf(&receiver_);
    work();
    stream().wait();
    std::vector<std::string> lines;
    for (std::string line; std::getline(text_, line);) lines.push_back(line);
    text_.clear();
    return lines;
  }

 private:
  std::stringstream text_;
  std::function<void(std::string_view)> receiver_ = [this](std::string_view more) {
    text_ << more;
  };
};

GANTRY_CONFORMANCE_SUITE(Printing, PrintTest);

TEST_P(Printing, Formats) {
  EXPECT_THAT(
      output_of([&] { run(named("formats"), {.global = {1}}, 42, 1.75f); }),
      testing::ElementsAre("plain", "-42 42 4294967254    42|42   |00042 +42 2a 0X2A 52",
                           "-14 65494 46179488366592 ffffffffffffffff",
                           "1.750000 1.75 1.750000e+00 1.75E-06   -1.750|3. 0x1.cp+0 inf -INF",
                           "50%d|ab   |   xy|A|  z|100%|{}",
                           "1,-2,3,42|0xff,0x2a|1.8,2.0,3.0|18446744073709551615,0"));
}

TEST_P(Printing, EachWorkItemChoosesItsStrings) {
  EXPECT_THAT(output_of([&] { run(named("choices"), {.global = {4}}); }),
              testing::UnorderedElementsAre("choices 0 even|zero", "choices 1 odd |few",
                                            "choices 2 even|few", "choices 3 odd |many"));
}

TEST_P(Printing, DoublesKeepTheirDigits) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP64);
  const Program program = device().build(
      R"(kernel void k(double x) { printf("%.12f %v2lg", x, (double2)(x * 1e300, 0)); })");
  EXPECT_THAT(output_of([&] { run(program.kernel("k"), {.global = {1}}, 1.0 / 3); }),
              testing::ElementsAre("0.333333333333 3.33333e+299,0"));
}

TEST_P(Printing, EachActiveWorkItemPrintsOnce) {
  EXPECT_THAT(output_of([&] { run(named("some_items"), {.global = {23}}, 7); }),
              testing::UnorderedElementsAre("7:1", "7:6", "7:11", "7:16", "7:21"));
}

TEST_P(Printing, LaunchesPrintInOrder) {
  const auto alternate = [&] {
    for (int round = 0; round < 2; ++round) {
      stream().launch(named("some_items"), {.global = {2}}, round);
      stream().launch(named("other"), {.global = {1}}, round);
    }
  };
  EXPECT_THAT(output_of(alternate), testing::ElementsAre("0:1", "other 0", "1:1", "other 1"));
}

TEST_P(Printing, WhatDoesNotFitIsDroppedWithAMessage) {
  constexpr std::size_t kCalls = 60'000;
  std::vector<int> failures{0};
  const auto lines = output_of([&] { run(named("flood"), {.global = {kCalls}}, failures); });
  ASSERT_GT(failures[0], 0);
  EXPECT_EQ(lines.size() - 1 + failures[0], kCalls);
  EXPECT_THAT(lines.back(), testing::HasSubstr("printf output was dropped"));
  EXPECT_THAT(output_of([&] { run(named("other"), {.global = {1}}, 5); }),
              testing::ElementsAre("other 5"));
}

}  // namespace
}  // namespace gantry::conformance
