// OpenCL C that goes to the driver untouched.
#include <array>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

BuildOptions native(std::vector<std::string> defines = {}) {
  return {.defines = std::move(defines), .language = "opencl-native"};
}

TEST_F(OpenCl, NativeKernelsTakeEveryKindOfArgument) {
  struct Pair {
    int a, b;
  };
  const Kernel kernel = device
                            .build(R"(
    typedef struct { int a, b; } Pair;
    kernel void k(global int* y, constant int* x, local int* held, float scale, int2 v, Pair p) {
      int i = get_local_id(0);
      held[i] = x[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i == 5) goto end;
      y[get_global_id(0)] = held[1 - i] * scale + v.y + p.b;
      end:;
    })",
                                   native())
                            .kernel("k");
  EXPECT_STREQ(kernel.parameters()[3]->name, "scale");

  const Buffer y = device.upload(std::vector{0, 0, 0});
  const Buffer x = device.upload(std::vector<int>(2048, 1));
  const Stream stream = device.stream();
  const Range range{.global = {2}, .local = {2}, .offset = {1}};
  stream.fill(x.view(1025, 1), 2);
  stream.launch(kernel, range, y, x.view(1024, 2), Local{8}, 10, std::array{0, 100}, Pair{0, 1000})
      .wait();
  EXPECT_THAT(y.read<int>(), ElementsAre(0, 1120, 1110));

  const auto refusal = [&](const Buffer& input, const auto& last) {
    return failure_of([&] {
      stream.launch(kernel, range, y, input, Local{8}, 1, std::array{0, 0}, last).wait();
    });
  };
  EXPECT_THAT(refusal(x.view(1, 2), Pair{}), HasSubstr("is a view at byte 4"));
  EXPECT_THAT(refusal(x, x), HasSubstr("takes a value"));
  EXPECT_THAT(refusal(device.allocate<float>(2), Pair{}), HasSubstr("float32"));
}

TEST_F(OpenCl, NativeKernelsTakeSeveralViewsOfOneBuffer) {
  const Kernel kernel = device
                            .build(R"(typedef struct { int gain; } image_info_t;
    kernel void k(global int* y, global int* x, global int* same, image_info_t info) {
      *x += 1;
      *y = *same * info.gain;
    })",
                                   native())
                            .kernel("k");
  const Buffer whole = device.upload(std::vector<int>(2048, 1));
  const Buffer x = whole.view(1024, 1);
  device.stream().launch(kernel, {{1}}, whole.view(0, 1), x, x, std::array{10}).wait();
  EXPECT_EQ(whole.read<int>().front(), 20);
}

TEST_F(OpenCl, NativeSourceGetsItsDefinesAndHeaders) {
  const ScratchFolder folder;
  folder.write("inner/beside.h", "#define BESIDE 100\n");
  const std::string path = folder.write("inner/k.cl",
                                        "\xEF\xBB\xBF"
                                        R"(#include "beside.h"
    kernel void k(global int* y) { *y = BESIDE + sizeof(TEXT) + FLAG; })");
  const Buffer y = device.allocate<int>(1);
  const Kernel kernel = device.build_file(path, native({"TEXT=\"a -Db\"", "FLAG"})).kernel("k");
  device.stream().launch(kernel, {{1}}, y).wait();
  EXPECT_EQ(y.read<int>().front(), 107);
}

TEST_F(OpenCl, NativeFaultsNameTheirPlace) {
  EXPECT_THAT(
      failure_of([&] { device.build("\nkernel void k() { oops; }", native({"A"}), "bad.cl"); }),
      AllOf(HasSubstr("bad.cl:2"), HasSubstr("oops")));
  // This makes any driver count and name lines as one does that ignores `#line`.
  const std::string as_if_ignored = "#line 4 \"<kernel>\"\nkernel void k() { oops; }";
  EXPECT_THAT(failure_of([&] { device.build(as_if_ignored, native({"A"}), "bad.cl"); }),
              HasSubstr("bad.cl:2:19"));
  EXPECT_THAT(
      failure_of([&] {
        device.build("kernel void k(sampler_t s) {}", native()).kernel("k").max_group_size();
      }),
      HasSubstr("cannot pass"));
}

}  // namespace
}  // namespace gantry::test
