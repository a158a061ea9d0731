// What only callers of the C API can get wrong.
#include "fixture.hpp"
#include "gantry/gantry.h"

namespace gantry::test {
namespace {

using CApi = MockTest;

TEST_F(CApi, NullPointersAreErrors) {
  const Kernel k = kernel({kCount});
  const gantry_range range{.dimensions = 1, .global = {1}};
  gantry_buffer* buffer = nullptr;
  gantry_program* program = nullptr;
  EXPECT_ERROR(INVALID_ARGUMENT, "the stream is null", Stream().wait());
  EXPECT_ERROR(INVALID_ARGUMENT, "the kernel is null", stream.launch(Kernel(), {.global = {1}}));
  EXPECT_ERROR(
      INVALID_ARGUMENT, "the device is null",
      check(gantry_device_allocate(nullptr, GANTRY_MEMORY_DEVICE, GANTRY_DTYPE_NONE, 1, &buffer)));
  EXPECT_ERROR(INVALID_ARGUMENT, "the place for the result is null",
               check(gantry_buffer_view(floats.handle(), 0, 1, nullptr)));
  EXPECT_ERROR(INVALID_ARGUMENT, "the source is null",
               check(gantry_device_build(device.handle(), nullptr, &program)));
  EXPECT_ERROR(INVALID_ARGUMENT, "the list of arguments is null",
               check(gantry_stream_launch(stream.handle(), k.handle(), &range, 0, nullptr, 1)));
  EXPECT_ERROR(INVALID_ARGUMENT, "the callback is null",
               check(gantry_stream_call(stream.handle(), nullptr, nullptr)));
  EXPECT_ERROR(
      INVALID_ARGUMENT, "the host's array is null",
      check(gantry_buffer_read(floats.handle(), {nullptr, floats.bytes(), GANTRY_DTYPE_NONE})));
  EXPECT_EQ(buffer, nullptr);
  EXPECT_EQ(program, nullptr);
}

TEST_F(CApi, NullHandlesHaveEmptyProperties) {
  EXPECT_EQ(Buffer().bytes(), 0);
  EXPECT_FALSE(Buffer().device());
  EXPECT_EQ(Device().name(), "");
  EXPECT_TRUE(Program().kernels().empty());
  EXPECT_EQ(Kernel().name(), "");
  EXPECT_EQ(gantry_error_status(nullptr), GANTRY_OK);
}

TEST_F(CApi, ValuesOutsideTheirEnumerationsAreErrors) {
  const Kernel k = kernel({kCount});
  const gantry_range range{.dimensions = 1, .global = {1}};
  const gantry_argument nested{.kind = GANTRY_ARGUMENT_LIST, .size = 1, .items = &nested};
  EXPECT_ERROR(INVALID_ARGUMENT, "15 is not a dtype",
               device.allocate(static_cast<gantry_dtype>(15), 1));
  EXPECT_ERROR(INVALID_ARGUMENT, "3 is not a kind of memory",
               device.allocate_bytes(1, static_cast<gantry_memory_kind>(3)));
  EXPECT_ERROR(
      INVALID_ARGUMENT, "unknown flag",
      check(gantry_stream_launch(stream.handle(), k.handle(), &range, 1U << 31, &nested, 1)));
  EXPECT_ERROR(INVALID_ARGUMENT, "something other than numbers",
               check(gantry_stream_launch(stream.handle(), k.handle(), &range, 0, &nested, 1)));
}

}  // namespace
}  // namespace gantry::test
