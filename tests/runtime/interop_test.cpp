// A runtime's devices: opened, adopted, made the default and removed; and the host's own objects.
#include "fixture.hpp"

namespace gantry::test {
namespace {

using mock::HostObject;
using testing::ElementsAre;

using Devices = MockTest;

TEST_F(Devices, OpenOnceAndOnlyWhenAskedFor) {
  EXPECT_EQ(runtime.list_devices("mock").size(), 2);
  EXPECT_EQ(runtime.device("mock"), device);
  EXPECT_EQ(runtime.device("MOCK:device_id=0"), device);
  EXPECT_EQ(control.live.devices, 1);
  EXPECT_EQ(Runtime(mock_config().set_backend("mock:device=1")).device().info().id, 1);
  EXPECT_EQ(control.live.devices, 1);
}

TEST_F(Devices, TheDefaultCanBeSwitchedAndRemoved) {
  runtime.set_default_backend("mock:device=1");
  EXPECT_EQ(runtime.device().info().id, 1);
  EXPECT_EQ(runtime.default_backend(), "mock");
  runtime.remove_device(runtime.device());
  EXPECT_EQ(control.live.devices, 1);
  EXPECT_EQ(runtime.device(), device);
  EXPECT_ERROR(INVALID_ARGUMENT, "is another runtime's",
               Runtime(mock_config()).set_default_device(device));
}

using Interop = MockTest;

TEST_F(Interop, AdoptingTwiceAndRemovingRestoresTheHostsCounts) {
  for (int round = 0; round < 2; ++round) {
    HostObject context;
    HostObject queue;
    {
      const Device first = runtime.adopt("mock", {{"context", &context}, {"queue", &queue}});
      const Device second = runtime.adopt("mock", {{"context", &context}});
      EXPECT_EQ(first.stream().native<HostObject*>("queue"), &queue);
      EXPECT_EQ(second.stream().native<HostObject*>("queue"), nullptr);
      EXPECT_EQ(second.adopt_stream({{"queue", &queue}}).native<HostObject*>("queue"), &queue);
      EXPECT_EQ(queue.references, 2);
      EXPECT_EQ(second.native<HostObject*>("context", /*retain=*/true), &context);
      EXPECT_EQ(context.references--, 4);

      runtime.set_default_device(first);
      const Buffer buffer = runtime.device().allocate<int>(2);
      first.stream().fill(buffer, 5).launch(first.build("", {.language = "mock"}).kernel("k"),
                                            {.global = {1}});
      runtime.remove_device(first);
      runtime.remove_device(second);
      EXPECT_THAT(buffer.read<int>(), ElementsAre(5, 5));
      EXPECT_ERROR(INVALID_ARGUMENT, "has been removed", runtime.remove_device(first));
    }
    EXPECT_EQ(context.references, 1);
    EXPECT_EQ(queue.references, 1);
    EXPECT_EQ(control.live.kernels, 0);
    EXPECT_EQ(runtime.device(), device);
  }
}

TEST_F(Interop, BadHandlesAreNamed) {
  HostObject context;
  EXPECT_ERROR(NOT_FOUND,
               "a device of backend 'mock' has no native handle 'contex'; did you mean 'context'?",
               runtime.adopt("mock", {{"contex", &context}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "the native handle 'context' is missing",
               runtime.adopt("mock", {}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'queue' is missing or null",
               runtime.adopt("mock", {{"context", &context}, {"queue", 0}}));
  EXPECT_EQ(context.references, 1);
  EXPECT_ERROR(NOT_FOUND, "no native handle 'context'", stream.native("context"));
  EXPECT_ERROR(INVALID_ARGUMENT, "ordinary host memory",
               device.allocate_bytes(1, GANTRY_MEMORY_HOST).native("memory"));
  EXPECT_ERROR(NOT_FOUND, "backend 'mock' has no extension 'mock.control/2'",
               runtime.extension<int>("mock", "mock.control/2"));
}

TEST_F(Interop, AskingForAQueueFirstSubmitsHeldWork) {
  stream.call([](const Error*) {}).fill(floats, 1).fill(floats, 2);
  EXPECT_EQ(stream.native("length"), 2);
}

TEST_F(Interop, AViewsHandleComesWithItsOffset) {
  const auto [whole, zero] = floats.native("memory");
  const auto [same, offset] = floats.view(3, 2).native("memory");
  EXPECT_EQ(same, whole);
  EXPECT_EQ(offset - zero, 12);
}

TEST_F(Interop, WrappedMemoryIsKeptUntilItsWorkEnds) {
  auto memory = std::make_shared<std::array<int, 3>>();
  HostObject object{.memory = reinterpret_cast<std::byte*>(memory->data())};
  const Gate gate(stream);
  stream.fill(device.wrap({{"memory", &object}}, GANTRY_DTYPE_INT32, 3, memory).view(1, 2), 7);
  EXPECT_EQ(memory.use_count(), 2);
  EXPECT_EQ(object.references, 2);
  gate.open();
  stream.wait();
  EXPECT_THAT(*memory, ElementsAre(0, 7, 7));
  EXPECT_EQ(memory.use_count(), 1);
  EXPECT_EQ(object.references, 1);

  ++object.memory;
  EXPECT_ERROR(INVALID_ARGUMENT, "must be aligned to 4 bytes",
               device.wrap({{"memory", &object}}, GANTRY_DTYPE_INT32, 2, memory));
  EXPECT_EQ(memory.use_count(), 1);
  EXPECT_EQ(object.references, 1);
}

}  // namespace
}  // namespace gantry::test
