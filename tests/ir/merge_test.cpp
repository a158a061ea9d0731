#include "fixtures.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir::testing {
namespace {

// The loads and stores of the prepared kernel, such as "load 3/4" for three scalars aligned to 4.
// It has the buffers %a and %b and the int %i.
std::string merged(const std::string& body, std::uint32_t facts = 0,
                   Merging merging = Merging::Longest) {
  const Module program = parse_verified(kernel(R"(
    parameter global "a" type "global void*"
    parameter global "b" type "global void*"
    %a:global = argument 0
    %b:global = argument 1
    %id:i64 = global_id 0
    %i:i32 = trunc %id
  )" + body));
  const Module prepared =
      prepare_kernel(program, "k", {.facts = {.known = facts}, .merging = merging});
  verify(prepared);
  std::string list;
  for_each_instruction(prepared.functions.front().body, [&](const Instruction& access) {
    if (access.op != Op::Load && access.op != Op::Store) return;
    list += (list.empty() ? "" : ", ") + std::string(name_of(access.op)) + " " +
            std::to_string(moved_values(access).size()) + "/" + std::to_string(access.immediate);
  });
  return list;
}

// Defines %a0, %b0, %a1 and so on as the addresses of the 4-byte elements `pitch * i + k`.
std::string elements(int pitch, int count, const std::string& wrap = "nsw") {
  std::string text = "%row:i32 = mul " + wrap + " %i, i32 " + std::to_string(pitch) + "\n";
  for (int k = 0; k < count; ++k) {
    std::string lines = "%j#:i32 = add " + wrap + R"( %row, i32 #
      %wide#:i64 = sext %j#
      %bytes#:i64 = mul %wide#, i64 4
      %a#:global = offset %a, %bytes#
      %b#:global = offset %b, %bytes#
    )";
    std::ranges::replace(lines, '#', static_cast<char>('0' + k));
    text += lines;
  }
  return text;
}

const std::string kLoadsThenStores = R"(
  %y:f32 = load %a1 align 4
  %x:i32 = load %a0 align 4
  %z:i32 = load %a2 align 4
  store %b2, %x align 4
  store %b0, %y align 4
  store %b1, %z align 4)";

const std::string kCopyOneByOne = R"(
  %x:i32 = load %a0 align 4
  store %b0, %x align 4
  %y:i32 = load %a1 align 4
  store %b1, %y align 4)";

TEST(MergeAccesses, JoinsNeighboursInAnyOrderAndOfAnyTypeOfOneSize) {
  EXPECT_EQ(merged(elements(3, 3) + kLoadsThenStores), "load 3/4, store 3/4");
}

TEST(MergeAccesses, SeesThroughAnIndexThatMayWrapOnlyInSmallBuffers) {
  const std::string body = elements(3, 3, "") + kLoadsThenStores;
  EXPECT_EQ(merged(body), "load 1/4, load 1/4, load 1/4, store 1/4, store 1/4, store 1/4");
  EXPECT_EQ(merged(body, GANTRY_FACT_SMALL_BUFFERS), "load 3/4, store 3/4");
}

TEST(MergeAccesses, PassesAnotherBuffersAccessOnlyIfTheyCannotAlias) {
  const std::string body = elements(2, 2) + kCopyOneByOne;
  EXPECT_EQ(merged(body), "load 1/4, store 1/4, load 1/4, store 1/4");
  EXPECT_EQ(merged(body, GANTRY_FACT_NO_ALIASING), "load 2/4, store 2/4");
}

TEST(MergeAccesses, KeepsALoadAfterTheStoreThatItReads) {
  EXPECT_EQ(merged(elements(2, 2) + R"(
    %x:i32 = load %a0 align 4
    store %a1, %x align 4
    %y:i32 = load %a1 align 4
    store %a0, %y align 4)"),
            "load 1/4, store 1/4, load 1/4, store 1/4");
}

TEST(MergeAccesses, StopsAtABarrier) {
  EXPECT_EQ(merged(elements(2, 2) + "store %a0, %i align 4\nbarrier global\nstore %a1, %i align 4"),
            "store 1/4, store 1/4");
}

TEST(MergeAccesses, CutsRunsAtTheAlignmentThatItCanProve) {
  constexpr std::uint32_t kFacts = GANTRY_FACT_ALIGNED_BUFFERS | GANTRY_FACT_NO_ALIASING;
  EXPECT_EQ(merged(elements(4, 3) + kLoadsThenStores, kFacts, Merging::Aligned),
            "load 3/16, store 3/16");
  EXPECT_EQ(merged(elements(6, 3) + kLoadsThenStores, kFacts, Merging::Aligned),
            "load 2/8, load 1/8, store 1/8, store 2/8");
}

}  // namespace
}  // namespace gantry::ir::testing
