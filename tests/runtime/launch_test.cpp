// Programs, ranges, access bounds and variants.
#include <cstdlib>
#include <new>
#include <random>
#include <thread>

#include "common/scratch.hpp"
#include "fixture.hpp"

namespace {

thread_local std::size_t heap_allocations = 0;

}  // namespace

// Replaced for the whole process, so that a test can count.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++heap_allocations;
  return std::malloc(size);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace gantry::test {
namespace {

using testing::ElementsAre;

using Programs = MockTest;

TEST_F(Programs, GoThroughTheFrontEndThenThePasses) {
  const ScratchFolder folder;
  const Program program = device.build_file(folder.write("a.mock", "before"), {.defines = {"N=2"}});
  EXPECT_THAT(program.warnings(), ElementsAre("N=2 is defined", "rewritten"));
  EXPECT_THAT(program.kernel_names(), ElementsAre("k"));
  EXPECT_EQ(launched(program.kernel("k"), {.global = {1}}).code, "after known=0");
  EXPECT_EQ(launched(device.build("other ", {}, "b.mock").kernel("k"), {.global = {1}}).code,
            "other known=0");
}

TEST_F(Programs, InABackendsOwnLanguageGoStraightToIt) {
  script.useful_facts = GANTRY_FACT_LOCAL_SIZE;
  for (const Program& program : {device.build("before", {}, "A.MASM"),
                                 device.build("before", {.language = "mock-assembly"})}) {
    EXPECT_EQ(launched(program.kernel("k"), {.global = {1}}).code, "mock-assembly: before");
  }
  EXPECT_ERROR(UNAVAILABLE, "backend 'mock': 'mock-assembly'",
               device.build("", {.language = "ptx"}));
  EXPECT_ERROR(UNSUPPORTED, "backend 'mock' cannot run a function",
               device.build_function("f", [](const WorkGroup&) {}));
}

TEST_F(Programs, FailuresNameThePlace) {
  EXPECT_ERROR(COMPILE, "b.mock:1: bad", device.build("bad", {}, "b.mock"));
  EXPECT_ERROR(IO, "absent.mock", device.build_file("absent.mock"));
  EXPECT_ERROR(NOT_FOUND, "b.mock has no kernel 'K'; did you mean 'k'?",
               device.build("", {}, "b.mock").kernel("K"));
  EXPECT_ERROR(INVALID_ARGUMENT, "the limit is 64",
               device.build(std::string(GANTRY_MAX_SOURCE_SIZE + 1, ' '), {}, "b.mock"));
}

TEST_F(Programs, AMissingFeatureNamesItselfTheDeviceAndTheLine) {
  const std::array<gantry_requirement, 2> needs{
      {{GANTRY_FEATURE_ATOMICS, {"k.cl", 2, 1}}, {GANTRY_FEATURE_FP64, {"k.cl", 7, 3}}}};
  info.requirement_count = needs.size();
  info.requirements = needs.data();
  EXPECT_ERROR(UNSUPPORTED,
               "k.cl:7:3: kernel 'k': it needs fp64, which mock device 0 (Mock GPU) lacks",
               kernel({}));
}

using Ranges = MockTest;

TEST_F(Ranges, BadOnesAreRefused) {
  const Kernel k = kernel({});
  const auto refused = [&](const Range& range, const std::string& text) {
    EXPECT_ERROR(INVALID_ARGUMENT, text, stream.launch(k, range));
  };
  refused({}, "1 to 3 dimensions, not 0");
  refused({.global = {-5}}, "the global size [-5] is out of range");
  refused({.global = {1L << 32, 1L << 32}}, "the limit is 2^62 work-items");
  refused({.global = {4}, .offset = {-1}}, "the offset [-1] is out of range");
  refused({.global = {4}, .local = {2, 2}}, "1 dimension, but a size or offset is given for y");
  refused({.global = {4, 4}, .local = {2}}, "the local size [2, 0] needs a size above zero");
  refused({.global = {4, 4}, .local = {0, 2}}, "the local size [0, 2] needs a size above zero");
  refused({.global = {100}, .local = {64}},
          "the local size [64] does not divide the global size [100]");
  refused({.global = {1, 1, 128}, .local = {1, 1, 128}},
          "too large in z: the limit on mock device 0 (Mock GPU) is 64");
  refused({.global = {64, 64}, .local = {64, 64}}, "a group of 4096 work-items");
  refused({.global = {1024}, .local = {1024}},
          "the limit for this kernel on mock device 0 (Mock GPU) is 512");
  EXPECT_EQ(k.max_group_size(), 512);
}

TEST_F(Ranges, AnEmptyOneIsCheckedAndRunsNothing) {
  const Kernel k = kernel({kOut});
  stream.launch(k, {.global = {0}}, floats)
      .launch(k, {.global = {8, 0}, .local = {4, 4}}, floats)
      .wait();
  EXPECT_TRUE(launches.empty());
  EXPECT_ERROR(INVALID_ARGUMENT, "takes a buffer", stream.launch(k, {.global = {0}}, 1));
}

TEST_F(Ranges, RoundUpRaisesTheGlobalSize) {
  const gantry_range range =
      launched(kernel({}), {.global = {100, 3}, .local = {64, 2}, .round_up = true}).range;
  EXPECT_THAT(range.global, ElementsAre(128, 4, 1));
  EXPECT_THAT(range.local, ElementsAre(64, 2, 1));
  EXPECT_THAT(launched(kernel({}), {.global = {1009}, .round_up = true}).range.global,
              ElementsAre(1009, 1, 1));
  info.uses_groups = true;
  EXPECT_THAT(launched(kernel({}), {.global = {1009}, .round_up = true}).range.global,
              ElementsAre(1024, 1, 1));
}

TEST_F(Ranges, ARequiredLocalSizeIsTakenOrMatched) {
  std::ranges::copy(std::array{8, 4, 1}, info.required_local_size);
  const Kernel k = kernel({});
  EXPECT_THAT(launched(k, {.global = {16, 8}}).range.local, ElementsAre(8, 4, 1));
  EXPECT_ERROR(INVALID_ARGUMENT,
               "requires the local size [8, 4, 1] (reqd_work_group_size), but got [4, 4, 1]",
               stream.launch(k, {.global = {16, 8}, .local = {4, 4}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not divide", stream.launch(k, {.global = {16, 6}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "but the global size is [16]", stream.launch(k, {.global = {16}}));
}

TEST_F(Ranges, ChosenGroupsAreFullAndWide) {
  const Kernel any = kernel({});
  EXPECT_THAT(launched(any, {.global = {1009}}).range.local, ElementsAre(256, 1, 1));
  EXPECT_THAT(launched(any, {.global = {1920, 1080}}).range.local, ElementsAre(32, 8, 1));
  EXPECT_THAT(launched(any, {.global = {4096, 3}}).range.local, ElementsAre(256, 1, 1));
  EXPECT_THAT(launched(any, {.global = {4096, 12}}).range.local, ElementsAre(64, 4, 1));
  EXPECT_THAT(launched(any, {.global = {300, 300}}).range.local, ElementsAre(32, 8, 1));
  EXPECT_THAT(launched(any, {.global = {3, 1000}}).range.local, ElementsAre(4, 64, 1));
  info.uses_groups = true;
  const Kernel grouped = kernel({});
  EXPECT_THAT(launched(grouped, {.global = {1920, 1080}}).range.local, ElementsAre(192, 1, 1));
  EXPECT_THAT(launched(grouped, {.global = {1000}}).range.local, ElementsAre(250, 1, 1));
  EXPECT_THAT(launched(grouped, {.global = {1009, 512}}).range.local, ElementsAre(1, 256, 1));
}

TEST_F(Ranges, SmallGroupsGrowOnlyWhereNobodyCanTell) {
  const auto width = [&](std::uint64_t global, std::uint64_t local) {
    return launched(kernel({}), {.global = {global}, .local = {local}}).range.local[0];
  };
  EXPECT_EQ(width(1 << 20, 32), 32);
  script.useful_facts = GANTRY_FACT_LARGE_RANGE;
  EXPECT_EQ(width(1 << 20, 32), 256);
  EXPECT_EQ(width(1 << 20, 512), 512);
  EXPECT_EQ(width(1 << 19, 32), 32);
  info.uses_groups = true;
  EXPECT_EQ(width(1 << 20, 32), 32);
  info.uses_groups = false;
  std::ranges::copy(std::array{32, 1, 1}, info.required_local_size);
  EXPECT_EQ(width(1 << 20, 32), 32);
}

TEST_F(Ranges, ChosenGroupsAlwaysKeepTheRules) {
  script.max_group_size = 96;
  std::mt19937 random(1);
  for (const bool uses_groups : {false, true}) {
    info.uses_groups = uses_groups;
    const Kernel k = kernel({});
    for (int i = 0; i < 300; ++i) {
      const auto size = [&] { return 1 + random() % (1U << random() % 12); };
      const Sizes global{size(), size(), size()};
      const gantry_range range = launched(k, {.global = global}).range;
      ASSERT_LE(range.local[0] * range.local[1] * range.local[2], 96);
      ASSERT_LE(range.local[2], 64);
      for (int axis = 0; axis < 3; ++axis) {
        ASSERT_EQ(range.global[axis], global[axis]);
        ASSERT_TRUE(!uses_groups || range.global[axis] % range.local[axis] == 0);
      }
    }
  }
}

struct Bounds : MockTest {
  // k(out, n), which surely writes four bytes at the sum of `terms`.
  Kernel writing(const std::vector<gantry_affine_term>& terms, std::int32_t x_limit = -1) {
    const gantry_access_bound bound{sizeof bound,      4,
                                    terms.data(),      static_cast<std::uint32_t>(terms.size()),
                                    {x_limit, -1, -1}, {"k.cl", 3, 5}};
    const gantry_access_bound* const bounds = &bound;
    gantry_parameter out = kOut;
    out.bound_count = 1;
    out.bounds = &bounds;
    return kernel({out, kCount});
  }
};

TEST_F(Bounds, ACertainOverrunIsRefused) {
  const Kernel k = writing({{4, 0, -1}});
  EXPECT_NO_THROW(stream.launch(k, {.global = {64}}, floats, 0));
  EXPECT_ERROR(INVALID_ARGUMENT,
               "k.cl:3:5: kernel 'k': this launch would overrun argument 1 (global float* out): "
               "it reaches element 64, but the buffer has 64 (256 bytes)",
               stream.launch(k, {.global = {65}}, floats, 0));
  EXPECT_ERROR(INVALID_ARGUMENT, "element 64",
               stream.launch(k, {.global = {60}, .offset = {5}}, floats, 0));
  EXPECT_ERROR(INVALID_ARGUMENT, "element 95",
               stream.launch(k, {.global = {60}, .local = {48}, .round_up = true}, floats, 0));
  EXPECT_ERROR(INVALID_ARGUMENT, "the buffer is null or empty",
               stream.launch(k, {.global = {1}}, nullptr, 0));
  EXPECT_ERROR(INVALID_ARGUMENT, "overrun", stream.launch(k, {.global = {1L << 62}}, floats, 0));
}

TEST_F(Bounds, ARepeatedLaunchIsCheckedAgainIfAnythingThatMattersDiffers) {
  const Kernel k = writing({{4, 0, -1}}, 1);
  const Range range{.global = {100}};
  const auto accepted = [&] { EXPECT_NO_THROW(stream.launch(k, range, floats, 64)); };
  accepted();
  accepted();
  EXPECT_ERROR(INVALID_ARGUMENT, "overrun", stream.launch(k, range, floats, 65));
  EXPECT_ERROR(INVALID_ARGUMENT, "overrun", stream.launch(k, range, floats, 65));
  accepted();
  EXPECT_ERROR(INVALID_ARGUMENT, "overrun", stream.launch(k, range, floats.view(0, 63), 64));
  accepted();
  EXPECT_ERROR(INVALID_ARGUMENT, "local size",
               stream.launch(k, {.global = {100}, .local = {7}}, floats, 64));
}

TEST_F(Bounds, AnArgumentWithWhichTheIndexMayWrapProvesNothing) {
  const Kernel shifted = writing({{4, 0, -1}, {4, -1, 1}});  // out[x + n]
  EXPECT_ERROR(INVALID_ARGUMENT, "overrun", stream.launch(shifted, {.global = {64}}, floats, 1));
  EXPECT_NO_THROW(stream.launch(shifted, {.global = {64}}, floats, -1));
}

TEST_F(Bounds, AnIdThatMayWrapProvesNothing) {
  const Kernel k = writing({{4, 0, -1}});
  EXPECT_NO_THROW(stream.launch(k, {.global = {64}, .offset = {1L << 32}}, floats, 0));
}

TEST_F(Bounds, AGuardLimitsTheReach) {
  const Kernel k = writing({{4, 0, -1}}, 1);
  EXPECT_NO_THROW(stream.launch(k, {.global = {1000}}, floats, 64));
  EXPECT_NO_THROW(stream.launch(k, {.global = {1000}}, nullptr, -1));
  EXPECT_ERROR(INVALID_ARGUMENT, "element 64", stream.launch(k, {.global = {1000}}, floats, 65));
}

TEST_F(Bounds, ArgumentsScaleAndReverseIds) {
  const Kernel rows = writing({{4, 0, -1}, {4, 1, 1}});  // out[y * n + x]
  EXPECT_NO_THROW(stream.launch(rows, {.global = {8, 8}}, floats, 8));
  EXPECT_ERROR(INVALID_ARGUMENT, "element 70", stream.launch(rows, {.global = {8, 8}}, floats, 9));
  const Kernel reversed = writing({{4, -1, 1}, {-4, 0, -1}});  // out[n - x]
  EXPECT_NO_THROW(stream.launch(reversed, {.global = {64}}, floats, 63));
  EXPECT_ERROR(INVALID_ARGUMENT, "element -1",
               stream.launch(reversed, {.global = {64}}, floats, 62));
}

struct Variants : MockTest {
  Variants() {
    script.on_compile = [this](const gantry_facts&) { ++compiles; };
  }

  template <typename... Values>
  bool knows(gantry_fact fact, const Range& range, const Values&... values) {
    script.useful_facts = fact;
    return launched(kernel({kOut, kIn, kIn}), range, values...).code != "known=0";
  }

  std::atomic<int> compiles = 0;
};

TEST_F(Variants, FactsAreStatedOnlyWhenTrue) {
  const Buffer low = floats.view(0, 32);
  const Buffer high = floats.view(32, 32);
  const Range some{.global = {512}};
  EXPECT_TRUE(knows(GANTRY_FACT_NO_ALIASING, some, low, high, high));
  EXPECT_TRUE(knows(GANTRY_FACT_NO_ALIASING, some, low, device.allocate<float>(1), nullptr));
  EXPECT_FALSE(knows(GANTRY_FACT_NO_ALIASING, some, low, high, floats.view(31, 1)));
  EXPECT_TRUE(knows(GANTRY_FACT_ALIGNED_BUFFERS, some, low, high, nullptr));
  EXPECT_FALSE(knows(GANTRY_FACT_ALIGNED_BUFFERS, some, low, high, floats.view(2, 1)));
  EXPECT_TRUE(knows(GANTRY_FACT_SMALL_IDS, {.global = {INT32_MAX - 256}}, low, low, low));
  EXPECT_FALSE(
      knows(GANTRY_FACT_SMALL_IDS, {.global = {INT32_MAX - 256}, .offset = {1}}, low, low, low));
  EXPECT_TRUE(knows(GANTRY_FACT_ZERO_OFFSET, some, low, low, low));
  EXPECT_FALSE(knows(GANTRY_FACT_ZERO_OFFSET, {.global = {1, 1}, .offset = {0, 1}}, low, low, low));
  EXPECT_TRUE(knows(GANTRY_FACT_WHOLE_GROUPS, some, low, low, low));
  EXPECT_FALSE(knows(GANTRY_FACT_WHOLE_GROUPS, {.global = {513}}, low, low, low));
}

TEST_F(Variants, WrappedMemoryIsJudgedByItsAddress) {
  const auto wrap = [&](mock::HostObject& object, std::uint64_t count) {
    return device.wrap({{"memory", &object}}, GANTRY_DTYPE_FLOAT32, count);
  };
  alignas(16) std::array<std::byte, 64> memory{};
  mock::HostObject first{.memory = memory.data()};
  mock::HostObject second{.memory = memory.data() + 20};
  const Range one{.global = {1}};
  EXPECT_TRUE(knows(GANTRY_FACT_NO_ALIASING, one, wrap(first, 5), wrap(second, 5), floats));
  EXPECT_FALSE(knows(GANTRY_FACT_NO_ALIASING, one, wrap(first, 6), wrap(second, 5), nullptr));
  EXPECT_FALSE(knows(GANTRY_FACT_ALIGNED_BUFFERS, one, wrap(second, 5), nullptr, nullptr));
  EXPECT_TRUE(knows(GANTRY_FACT_SMALL_BUFFERS, one, wrap(first, GANTRY_SMALL_BUFFER_LIMIT / 4),
                    nullptr, nullptr));
  EXPECT_FALSE(knows(GANTRY_FACT_SMALL_BUFFERS, one, wrap(first, GANTRY_SMALL_BUFFER_LIMIT / 4 + 1),
                     nullptr, nullptr));
  mock::HostObject own{.memory = floats.native<std::byte*>("memory").handle};
  EXPECT_FALSE(knows(GANTRY_FACT_NO_ALIASING, one, wrap(own, 5), floats, nullptr));
}

TEST_F(Variants, OnlyUsefulFactsCauseACompile) {
  script.useful_facts = GANTRY_FACT_LOCAL_SIZE | GANTRY_FACT_LOCAL_ARGUMENT_SIZES;
  const Kernel k = kernel({kOut, kCount, local("tile")});
  EXPECT_EQ(compiles, 0);
  for (int n = 1; n < 20; ++n) {
    EXPECT_EQ(launched(k, {.global = {n}, .offset = {n}}, floats.view(n, 1), n, Local{64}).code,
              "known=3 local=256,1,1 first=64");
  }
  EXPECT_EQ(compiles, 1);
  EXPECT_EQ(launched(k, {.global = {8}, .local = {8}}, floats, 0, Local{32}).code,
            "known=3 local=8,1,1 first=32");
  EXPECT_EQ(compiles, 2);
}

TEST_F(Variants, PastTheLimitLaunchesShareTheOneWithNoFacts) {
  script.useful_facts = GANTRY_FACT_LOCAL_SIZE;
  const Kernel k = kernel({});
  for (int size = 1; size <= 100; ++size) stream.launch(k, {.global = {size}, .local = {size}});
  stream.wait();
  EXPECT_EQ(compiles, 17);
  EXPECT_EQ(launches.back().code, "known=0");
  EXPECT_EQ(launched(k, {.global = {2}, .local = {2}}).code, "known=1 local=2,1,1");
}

TEST_F(Variants, ACompileHoldsUpOnlyLaunchesThatNeedIt) {
  script.useful_facts = GANTRY_FACT_LOCAL_SIZE;
  const Kernel k = kernel({});
  const Gate started;
  const Gate may_end;
  script.on_compile = [&](const gantry_facts& facts) {
    ++compiles;
    if (facts.local_size[0] != 7) return;
    started.open();
    may_end.waiter()();
  };
  const auto slow = [&] { stream.launch(k, {.global = {7}, .local = {7}}); };
  std::thread first(slow);
  std::thread second(slow);
  started.waiter()();
  EXPECT_EQ(launched(k, {.global = {2}, .local = {2}}).code, "known=1 local=2,1,1");
  may_end.open();
  first.join();
  second.join();
  stream.wait();
  EXPECT_EQ(compiles, 2);
}

TEST_F(Variants, AFailedCompileIsTriedAgain) {
  const Kernel k = kernel({});
  script.on_compile = [](const gantry_facts&) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY, "not now");
  };
  EXPECT_ERROR(OUT_OF_MEMORY, "not now", stream.launch(k, {.global = {1}}));
  script.on_compile = nullptr;
  EXPECT_EQ(launched(k, {.global = {1}}).code, "known=0");
}

TEST_F(Variants, LaunchAndWaitTakeNothingFromTheHeap) {
  script.useful_facts = UINT32_MAX;
  script.drops_launches = true;
  const Kernel k = kernel({kOut, kIn, kCount, local("tile"), hidden(GANTRY_HIDDEN_BUFFER_SIZE)});
  const auto launch_and_wait = [&] {
    device.stream().launch(k, {.global = {64}}, floats, floats, 2.0, Local{8}).wait();
  };
  launch_and_wait();
  const std::size_t before = heap_allocations;
  ASSERT_GT(before, 0);
  for (int i = 0; i < 10000; ++i) launch_and_wait();
  EXPECT_EQ(heap_allocations, before);
}

}  // namespace
}  // namespace gantry::test
