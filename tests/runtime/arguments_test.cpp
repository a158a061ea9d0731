// What a launch's arguments become, and which are refused.
#include <cmath>
#include <limits>

#include "fixture.hpp"

namespace gantry::test {
namespace {

const Range kOne{.global = {1}};

struct LaunchArguments : MockTest {
  // What a parameter of type T gets.
  template <typename T, typename Given>
  T received(const Given& given) {
    return value_of<T>(
        launched(kernel({value("T", "x", dtype_of<T>())}), kOne, given).arguments.at(0));
  }
};

TEST_F(LaunchArguments, WrongCountListsTheParameters) {
  const Kernel k = kernel({kOut, kCount});
  EXPECT_ERROR(INVALID_ARGUMENT,
               "k.cl:1:13: kernel 'k': it takes 2 arguments (global float* out, int n), but got 1",
               stream.launch(k, kOne, floats));
  EXPECT_ERROR(INVALID_ARGUMENT, "but got 3", stream.launch(k, kOne, floats, 1, 2));
}

TEST_F(LaunchArguments, WrongKindNamesTheParameter) {
  const Kernel k = kernel({kOut, kCount, local("tile")});
  EXPECT_ERROR(INVALID_ARGUMENT,
               "argument 1 (global float* out) takes a buffer, but got the number 3",
               stream.launch(k, kOne, 3, 3, Local{4}));
  EXPECT_ERROR(INVALID_ARGUMENT, "argument 2 (int n) takes a number, but got a buffer",
               stream.launch(k, kOne, floats, floats, Local{4}));
  EXPECT_ERROR(INVALID_ARGUMENT, "argument 3 (local float* tile) takes a size of local memory",
               stream.launch(k, kOne, floats, 3, nullptr));
  EXPECT_ERROR(INVALID_ARGUMENT, "but got 0 bytes of local memory",
               stream.launch(k, kOne, floats, 3, Local{0}));
  stream.wait();
  EXPECT_TRUE(launches.empty());
}

TEST_F(LaunchArguments, NumbersTakeTheDeclaredType) {
  EXPECT_EQ(received<float>(3), 3.0F);
  EXPECT_EQ(received<float>(0.1), 0.1F);
  EXPECT_EQ(received<double>(0.1F), double{0.1F});
  EXPECT_EQ(received<std::int8_t>(-128), -128);
  EXPECT_EQ(received<std::uint8_t>(true), 1);
  EXPECT_EQ(received<std::int32_t>(std::size_t{7}), 7);
  EXPECT_EQ(received<std::int32_t>(-2.0), -2);
  EXPECT_EQ(received<std::int64_t>(-0x1p63), INT64_MIN);
  EXPECT_EQ(received<std::uint64_t>(UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(received<float>(INFINITY), INFINITY);
  EXPECT_EQ(received<float>(double{std::numeric_limits<float>::max()}),
            std::numeric_limits<float>::max());
}

TEST_F(LaunchArguments, NumbersThatDoNotFitAreRefused) {
  EXPECT_ERROR(INVALID_ARGUMENT, "argument 1 (T x): the number 256 does not fit uint8",
               received<std::uint8_t>(256));
  EXPECT_ERROR(INVALID_ARGUMENT, "-1 does not fit uint32", received<std::uint32_t>(-1));
  EXPECT_ERROR(INVALID_ARGUMENT, "2147483648 does not fit int32", received<std::int32_t>(1U << 31));
  EXPECT_ERROR(INVALID_ARGUMENT, "2.5 does not fit int32", received<std::int32_t>(2.5));
  EXPECT_ERROR(INVALID_ARGUMENT, "nan does not fit int32", received<std::int32_t>(NAN));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not fit int64", received<std::int64_t>(0x1p63));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not fit uint64", received<std::uint64_t>(0x1p64));
  EXPECT_ERROR(INVALID_ARGUMENT, "1e+39 does not fit float32", received<float>(1e39));
  EXPECT_ERROR(INVALID_ARGUMENT, "65520 does not fit float16", received<Half>(65520));
}

TEST_F(LaunchArguments, HalvesRoundToNearestEven) {
  EXPECT_EQ(received<Half>(1).bits, 0x3c00);
  EXPECT_EQ(received<Half>(-0.0).bits, 0x8000);
  EXPECT_EQ(received<Half>(65519).bits, 0x7bff);
  EXPECT_EQ(received<Half>(2049).bits, 0x6800);
  EXPECT_EQ(received<Half>(2051).bits, 0x6802);
  EXPECT_EQ(received<Half>(2047.9).bits, 0x6800);
  EXPECT_EQ(received<Half>(0x1p-24).bits, 1);
  EXPECT_EQ(received<Half>(0x1p-25).bits, 0);
  for (const std::uint16_t bits : {0x0001, 0x03ff, 0x0400, 0x3555, 0xfbff, 0xfc00}) {
    EXPECT_EQ(received<Half>(Half{bits}).bits, bits);
  }
}

TEST_F(LaunchArguments, ListsFillVectors) {
  const Kernel k = kernel({value("float3", "v", GANTRY_DTYPE_FLOAT32, 3)});
  using Padded = std::array<float, 4>;
  const Padded expected{1, 2, 3, 0};
  EXPECT_EQ(value_of<Padded>(launched(k, kOne, std::array{1, 2, 3}).arguments[0]), expected);
  EXPECT_EQ(value_of<Padded>(launched(k, kOne, std::vector<Number>{1, 2.0, 3U}).arguments[0]),
            expected);
  EXPECT_ERROR(INVALID_ARGUMENT,
               "takes a list of 3 numbers, or 16 bytes, but got a list of 2 numbers",
               stream.launch(k, kOne, std::complex<float>{}));
  EXPECT_ERROR(INVALID_ARGUMENT, "but got the number 1", stream.launch(k, kOne, 1));
}

TEST_F(LaunchArguments, StructsComeAsListsOrBytes) {
  struct Mixed {
    std::int8_t tag;
    std::array<float, 2> pair;
    bool operator==(const Mixed&) const = default;
  };
  const std::array<gantry_field, 2> fields{
      {{0, 1, GANTRY_DTYPE_INT8}, {4, 2, GANTRY_DTYPE_FLOAT32}}};
  gantry_parameter parameter = value("Mixed", "m", GANTRY_DTYPE_NONE);
  parameter.size = sizeof(Mixed);
  parameter.field_count = fields.size();
  parameter.fields = fields.data();
  const Kernel k = kernel({parameter});
  const Mixed expected{-3, {0.5F, 7}};
  EXPECT_EQ(value_of<Mixed>(launched(k, kOne, expected).arguments[0]), expected);
  EXPECT_EQ(value_of<Mixed>(launched(k, kOne, std::array{-3.0, 0.5, 7.0}).arguments[0]), expected);
  EXPECT_ERROR(INVALID_ARGUMENT, "0.5 does not fit int8",
               stream.launch(k, kOne, std::array{0.5, 0.5, 7.0}));
  EXPECT_ERROR(INVALID_ARGUMENT, "or 12 bytes, but got 8 bytes",
               stream.launch(k, kOne, std::array<std::byte, 8>{}));
}

TEST_F(LaunchArguments, ADynamicListOwnsWhatItIsGiven) {
  const Kernel k = kernel({kOut, kIn, value("int2", "v", GANTRY_DTYPE_INT32, 2), local("tile")});
  Arguments arguments;
  arguments.add(device.allocate<float>(5))
      .add(nullptr)
      .add(std::vector<Number>{4, 5})
      .add(Local{24});
  const mock::Launch seen = launched(k, kOne, Arguments(arguments));
  EXPECT_EQ(seen.arguments[0].size, 20);
  EXPECT_EQ(seen.arguments[1].memory, nullptr);
  EXPECT_EQ((value_of<std::array<int, 2>>(seen.arguments[2])), (std::array{4, 5}));
  EXPECT_EQ(seen.arguments[3].size, 24);
}

TEST_F(LaunchArguments, ThousandsOfParametersWork) {
  constexpr int kParameters = 3000;
  Arguments arguments;
  for (int i = 0; i < kParameters; ++i) arguments.add(i);
  const mock::Launch seen = launched(kernel(std::vector(kParameters, kCount)), kOne, arguments);
  for (int i = 0; i < kParameters; ++i) ASSERT_EQ(value_of<int>(seen.arguments.at(i)), i);
}

TEST_F(LaunchArguments, ABufferOfAnotherScalarTypeIsRefused) {
  const auto takes = [&](gantry_dtype pointee, std::uint32_t width, gantry_dtype dtype) {
    try {
      stream.launch(kernel({pointer("T*", "p", pointee, width)}), kOne, device.allocate(dtype, 16));
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  EXPECT_TRUE(takes(GANTRY_DTYPE_INT32, 1, GANTRY_DTYPE_UINT32));
  EXPECT_TRUE(takes(GANTRY_DTYPE_FLOAT32, 4, GANTRY_DTYPE_FLOAT32));
  EXPECT_TRUE(takes(GANTRY_DTYPE_FLOAT32, 2, GANTRY_DTYPE_COMPLEX64));
  EXPECT_TRUE(takes(GANTRY_DTYPE_UINT8, 1, GANTRY_DTYPE_BOOL));
  EXPECT_TRUE(takes(GANTRY_DTYPE_INT8, 1, GANTRY_DTYPE_FLOAT64));
  EXPECT_TRUE(takes(GANTRY_DTYPE_NONE, 1, GANTRY_DTYPE_FLOAT64));
  EXPECT_TRUE(takes(GANTRY_DTYPE_FLOAT32, 1, GANTRY_DTYPE_NONE));
  EXPECT_FALSE(takes(GANTRY_DTYPE_FLOAT32, 1, GANTRY_DTYPE_INT32));
  EXPECT_FALSE(takes(GANTRY_DTYPE_INT32, 1, GANTRY_DTYPE_INT64));
  EXPECT_FALSE(takes(GANTRY_DTYPE_FLOAT32, 2, GANTRY_DTYPE_COMPLEX128));
  EXPECT_FALSE(takes(GANTRY_DTYPE_FLOAT16, 1, GANTRY_DTYPE_UINT16));
  EXPECT_FALSE(takes(GANTRY_DTYPE_UINT8, 1, GANTRY_DTYPE_FLOAT32));

  const Buffer doubles = device.allocate<double>(4);
  EXPECT_ERROR(
      INVALID_ARGUMENT,
      "argument 1 (global float* out) reads its buffer as float32, but the buffer holds float64",
      stream.launch(kernel({kOut}), kOne, doubles));
  EXPECT_EQ(launched(kernel({kOut}), kOne, doubles.reinterpret()).arguments[0].size, 32);
}

TEST_F(LaunchArguments, ViewsMustBeAlignedForThePointer) {
  const Kernel k = kernel({pointer("global float4*", "p", GANTRY_DTYPE_FLOAT32, 4)});
  EXPECT_EQ(launched(k, kOne, floats.view(4, 8)).arguments[0].memory,
            floats.native<std::byte*>("memory").handle + 16);
  EXPECT_ERROR(INVALID_ARGUMENT, "must be aligned to 16 bytes, but the buffer starts 4 bytes past",
               stream.launch(k, kOne, floats.view(1, 8)));
}

TEST_F(LaunchArguments, BuffersAndKernelsMustBeOnTheStreamsDevice) {
  const Kernel k = kernel({kOut});
  const Device second = runtime.device("mock:device=1");
  EXPECT_ERROR(INVALID_ARGUMENT,
               "(global float* out) is a buffer on another device, mock device 1 (Mock GPU), and "
               "not on mock device 0",
               stream.launch(k, kOne, second.allocate<float>(1)));
  EXPECT_ERROR(INVALID_ARGUMENT, "kernel 'k': it was built on another device, mock device 0",
               second.stream().launch(k, kOne, floats));
  EXPECT_ERROR(INVALID_ARGUMENT, "by another runtime",
               stream.launch(k, kOne, Runtime(mock_config()).device().allocate<float>(1)));
  EXPECT_ERROR(INVALID_ARGUMENT, "ordinary host memory",
               stream.launch(k, kOne, device.allocate<float>(1, GANTRY_MEMORY_HOST)));
}

TEST_F(LaunchArguments, LocalMemoryIsLimited) {
  info.local_memory = 30000;
  const Kernel k = kernel({local("a"), local("b")});
  EXPECT_EQ(launched(k, kOne, Local{2000}, Local{768}).arguments[1].size, 768);
  EXPECT_ERROR(INVALID_ARGUMENT,
               "needs 32769 bytes of local memory (30000 of them declared in the kernel), but mock "
               "device 0 (Mock GPU) has 32768",
               stream.launch(k, kOne, Local{2000}, Local{769}));
  EXPECT_ERROR(INVALID_ARGUMENT, "of local memory",
               stream.launch(k, kOne, Local{UINT64_MAX - 100}, Local{200}));
}

TEST_F(LaunchArguments, HiddenParametersAreSuppliedAndNotShown) {
  const Kernel k =
      kernel({kOut, hidden(GANTRY_HIDDEN_BUFFER_SIZE, 0), hidden(GANTRY_HIDDEN_GLOBAL_OFFSET, 1)});
  EXPECT_EQ(k.parameters().size(), 1);
  const mock::Launch seen = launched(k, {.global = {2, 2}, .offset = {3, 9}}, floats.view(1, 5));
  EXPECT_EQ(value_of<std::uint64_t>(seen.arguments.at(1)), 20);
  EXPECT_EQ(value_of<std::uint64_t>(seen.arguments.at(2)), 9);
}

TEST_F(LaunchArguments, AMalformedManifestIsRefused) {
  EXPECT_ERROR(INVALID_ARGUMENT, "a hidden parameter before a visible one",
               kernel({hidden(GANTRY_HIDDEN_REPORT), kOut}));
  EXPECT_ERROR(INVALID_ARGUMENT, "index is out of range",
               kernel({kOut, hidden(GANTRY_HIDDEN_BUFFER_SIZE, 1)}));
  gantry_parameter cramped = value("int4", "v", GANTRY_DTYPE_INT32, 4);
  cramped.size = 8;
  EXPECT_ERROR(INVALID_ARGUMENT, "a field outside its parameter", kernel({cramped}));
}

TEST_F(LaunchArguments, ParametersOfUnknownTypeGoBySize) {
  const auto unknown = [](std::uint32_t size) {
    return gantry_parameter{
        .struct_size = sizeof(gantry_parameter), .kind = GANTRY_PARAMETER_UNKNOWN, .size = size};
  };
  gantry_parameter shared = local("shared");
  shared.is_optional = true;
  const Kernel k = kernel({unknown(8), unknown(4), unknown(4), unknown(0), shared});
  const mock::Launch seen =
      launched(k, kOne, floats, std::size_t{3000000000}, 0.5, std::int16_t{-2});
  EXPECT_EQ(seen.arguments[0].size, floats.bytes());
  EXPECT_EQ(value_of<std::uint32_t>(seen.arguments[1]), 3000000000);
  EXPECT_EQ(value_of<float>(seen.arguments[2]), 0.5F);
  EXPECT_EQ(value_of<std::int16_t>(seen.arguments[3]), -2);
  EXPECT_EQ(seen.arguments.at(4).size, 0);
  EXPECT_EQ(launched(k, kOne, 1, 2, 3, 4, Local{64}).arguments[4].size, 64);
  EXPECT_ERROR(INVALID_ARGUMENT, "argument 2 takes a value of 4 bytes, but got a buffer",
               stream.launch(k, kOne, 1, floats, 3, 4));
}

}  // namespace
}  // namespace gantry::test
