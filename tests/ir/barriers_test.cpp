// The pass that makes barriers uniform.
#include <cstring>

#include "fixtures.hpp"
#include "gantry/ir/passes/uniform_barriers.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/testing/interpreter.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir::testing {
namespace {

using ::testing::ElementsAre;

// %out is the work-item's own long, %mine and %next are its cell in a tile and its neighbour's.
Module group_kernel(std::string_view body) {
  return parse_verified(kernel(R"(
    parameter global "out"
    parameter global "in"
    variable local "tile" size 32 align 8
    %base:global = argument 0
    %in:global = argument 1
    %tile:local = variable_address 0
    %l:i64 = local_id 0
    %g:i64 = global_id 0
    %g8:i64 = mul %g, i64 8
    %out:global = offset %base, %g8
    %l8:i64 = mul %l, i64 8
    %mine:local = offset %tile, %l8
    %ahead:i64 = add %l8, i64 8
    %wrapped:i64 = and %ahead, i64 31
    %next:local = offset %tile, %wrapped
    )" + std::string{body}));
}

// Two groups of four, with the input 2.
std::vector<std::int64_t> run_prepared(const Module& module) {
  const Module prepared = prepare_kernel(module, "k", {});
  verify(prepared);
  const Launch launch{
      .local = {4, 1, 1}, .groups = {2, 1, 1}, .arguments = {Bytes(64), {2, 0, 0, 0, 0, 0, 0, 0}}};
  const Outcome outcome = interpret(prepared, "k", launch);
  EXPECT_FALSE(outcome.skipped_a_barrier);
  EXPECT_EQ(interpret(prepared, "k", launch, nullptr, Order::Backward).arguments,
            outcome.arguments);
  std::vector<std::int64_t> results(8);
  std::memcpy(results.data(), outcome.arguments[0].data(), 64);
  return results;
}

TEST(UniformBarriers, LeavesUniformKernelsAlone) {
  const Module original = group_kernel(R"(
    %n:i64 = load %in
    %many:bool = slt i64 1, %n
    %low:bool = slt %l, i64 2
    if %many {
      if %low { store %mine, %l }
      barrier local
    })");
  Module module = original;
  EXPECT_FALSE(make_barriers_uniform(module.functions[0]));
  EXPECT_TRUE(module == original);
}

TEST(UniformBarriers, SkippedWorkIsNotDone) {
  EXPECT_THAT(run_prepared(group_kernel(R"(
    %inside:bool = slt %g, i64 6
    %r:i64 = if %inside {
      store %mine, %g
      barrier local
      %v:i64 = load %next
      yield %v
    } else {
      yield i64 -1
    }
    store %out, %r)")),
              ElementsAre(1, 2, 3, 0, 5, 0, -1, -1));
}

TEST(UniformBarriers, EveryArmArrivesBeforeAnyGoesOn) {
  EXPECT_THAT(run_prepared(group_kernel(R"(
    switch %l case 0 1 {
      store %mine, i64 10
      barrier local
      %a:i64 = load %next
      store %out, %a
    } case 2 {
      store %mine, i64 20
    } else {
      store %mine, i64 30
      barrier local
      %b:i64 = load %next
      store %out, %b
    })")),
              ElementsAre(10, 20, 0, 10, 10, 20, 0, 10));
}

// The limit is 3 in group 0, and is never reached in group 1, where everyone has returned.
TEST(UniformBarriers, AUniformLoopNeedsNoVoteEachTripAndIsSkippedByAnIdleGroup) {
  Module module = group_kernel(R"(
    %inside:bool = slt %g, i64 3
    if %inside {
      %group:i64 = group_id 0
      %less:i64 = mul %group, i64 4
      %limit:i64 = sub i64 3, %less
      %r:i64 = loop i64 0 (%i:i64) {
        %done:bool = eq %i, %limit
        break_if %done, %i
        barrier local
        %step:i64 = add %i, i64 1
        yield %step
      }
      store %out, %r
    })");
  EXPECT_THAT(run_prepared(module), ElementsAre(3, 3, 3, 0, 0, 0, 0, 0));
  ASSERT_TRUE(make_barriers_uniform(module.functions[0]));
  for_each_instruction(module.functions[0].body, [](const Instruction& instruction) {
    EXPECT_FALSE(instruction.op == Op::Loop && contains(instruction, Op::Load));
  });
}

// Those that skip the load would see a step of 0, and never finish.
TEST(UniformBarriers, ALoopOnAGuardedLoadRunsOnlyForTheActive) {
  EXPECT_THAT(run_prepared(group_kernel(R"(
    %inside:bool = slt %g, i64 3
    if %inside {
      %step:i64 = load %in
      %r:i64 = loop i64 0 (%i:i64) {
        %done:bool = slt i64 5, %i
        break_if %done, %i
        barrier local
        %more:i64 = add %i, %step
        yield %more
      }
      store %out, %r
    })")),
              ElementsAre(6, 6, 6, 0, 0, 0, 0, 0));
}

TEST(UniformBarriers, ADivergentLoopRunsUntilTheLastWorkItemLeaves) {
  EXPECT_THAT(run_prepared(group_kernel(R"(
    store %mine, i64 0
    %r:i64 = loop i64 0, i64 0 (%i:i64, %sum:i64) {
      %done:bool = slt %l, %i
      break_if %done, %sum
      %step:i64 = add nsw %i, i64 1
      barrier local
      store %mine, %step
      barrier local
      %seen:i64 = load %next
      %more:i64 = add %sum, %seen
      yield %step, %more
    }
    store %out, %r)")),
              ElementsAre(1, 3, 6, 4, 1, 3, 6, 4));
}

TEST(UniformBarriers, UnguardedArithmeticMayOverflow) {
  EXPECT_THAT(run_prepared(group_kernel(R"(
    %first:bool = eq %l, i64 0
    if %first {
      %big:i64 = add nsw %l, i64 0x7fffffffffffffff
      barrier local
      store %out, %big
    })")),
              ElementsAre(INT64_MAX, 0, 0, 0, INT64_MAX, 0, 0, 0));
}

}  // namespace
}  // namespace gantry::ir::testing
