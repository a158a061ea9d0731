#include "gantry/ir/manifest.hpp"

#include <fmt/core.h>

#include <span>

#include "fixtures.hpp"

namespace gantry::ir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Manifest manifest_of(std::string_view body) {
  return Manifest(parse_verified("file \"k.cl\"\n" + kernel(R"(
    parameter global "a" type "global float*" dtype float32 size 4 align 4
    parameter global "b"
    parameter value "w" dtype int32 size 4 align 4 field 0 1 int32
    parameter value "h" dtype uint32 size 4 align 4
    parameter value "small" dtype uint8 size 1
    %a:global = argument 0
    %b:global = argument 1
    %w:i32 = argument 2
    %h:i32 = argument 3
    %small:i8 = argument 4
    %gx:i64 = global_id 0
    %gy:i64 = global_id 1
    %x:i32 = trunc %gx
    %y:i32 = trunc %gy
    )" + std::string{body})));
}

const gantry_kernel_info& only_kernel(const Manifest& manifest) {
  return *manifest.get().kernels[0];
}

// Each bound of "a", such as "4 bytes at +4*x if x<w".
std::vector<std::string> bounds_of(std::string_view body) {
  const Manifest manifest = manifest_of(body);
  const gantry_parameter* const* parameters = only_kernel(manifest).parameters;
  std::vector<std::string> texts;
  for (const gantry_access_bound* bound :
       std::span{parameters[0]->bounds, parameters[0]->bound_count}) {
    std::string text = fmt::format("{} bytes at", bound->size);
    for (const gantry_affine_term& term : std::span{bound->terms, bound->term_count}) {
      text += fmt::format(" {:+}", term.coefficient);
      if (term.axis >= 0) text += fmt::format("*{}", "xyz"[term.axis]);
      if (term.parameter >= 0) text += fmt::format("*{}", parameters[term.parameter]->name);
    }
    for (int axis = 0; axis < 3; ++axis) {
      const std::int32_t limit = bound->id_limits[axis];
      if (limit >= 0) text += fmt::format(" if {}<{}", "xyz"[axis], parameters[limit] -> name);
    }
    texts.push_back(text);
  }
  return texts;
}

// Stores to a[%i], where %i is an i64.
const std::string kStore =
    "\n%bytes:i64 = mul %i, i64 4\n %e:global = offset %a, %bytes\n store %e, f32 0\n";
const std::string kStoreAtX = "\n%i:i64 = sext %x" + kStore;

TEST(Manifest, DescribesParametersAndOutlivesTheModule) {
  const Manifest manifest = manifest_of("%v:f32 = load %b\n store %a, %v");
  ASSERT_EQ(manifest.get().kernel_count, 1);
  const gantry_kernel_info& info = only_kernel(manifest);
  EXPECT_STREQ(info.name, "k");
  EXPECT_STREQ(info.location.file, "k.cl");
  ASSERT_EQ(info.parameter_count, 5);
  EXPECT_STREQ(info.parameters[0]->type_name, "global float*");
  EXPECT_EQ(info.parameters[0]->access, GANTRY_ACCESS_WRITE);
  EXPECT_EQ(info.parameters[1]->access, GANTRY_ACCESS_READ);
  ASSERT_EQ(info.parameters[2]->field_count, 1);
  EXPECT_EQ(info.parameters[2]->fields[0].dtype, GANTRY_DTYPE_INT32);
  EXPECT_EQ(info.requirement_count, 0);
  EXPECT_FALSE(info.uses_groups);
}

TEST(Manifest, ABufferThatEscapesMayBeWrittenThroughAnyUnknownPointer) {
  const Manifest manifest = manifest_of(R"(
    %bits:i64 = bitcast %a
    %aligned:i64 = and %bits, i64 -16
    %p:global = bitcast %aligned
    store %p, i32 1)");
  EXPECT_EQ(only_kernel(manifest).parameters[0]->access, GANTRY_ACCESS_WRITE);
  EXPECT_EQ(only_kernel(manifest).parameters[1]->access, 0);
}

TEST(Manifest, ListsFeaturesWithTheirFirstUse) {
  const Manifest manifest = manifest_of(R"(
    %half:f16 = load %a
    %single:f32 = fconvert %half
    %double:f64 = fconvert %single @0:31:2
    store %b, %double
    %old:i32 = atomic add %a, %w @0:32:2
    %twice:f16 = fadd %half, %half @0:33:2
    store %a, %twice)");
  const gantry_kernel_info& info = only_kernel(manifest);
  std::vector<std::pair<gantry_feature, std::uint32_t>> found;
  for (const gantry_requirement& it : std::span{info.requirements, info.requirement_count}) {
    found.emplace_back(it.feature, it.location.line);
  }
  using ::testing::Pair;
  EXPECT_THAT(found, ElementsAre(Pair(GANTRY_FEATURE_FP64, 31), Pair(GANTRY_FEATURE_ATOMICS, 32),
                                 Pair(GANTRY_FEATURE_FP16, 33)));
}

TEST(Manifest, LocalMemoryIncludesPaddingAndAnyVote) {
  const std::string tiles = R"(
    variable local "odd" size 3
    variable local "tile" size 64 align 16
    %odd:local = variable_address 0
    %tile:local = variable_address 1
    store %odd, i8 0
    store %tile, i8 0
    %done:bool = slt %x, %w
    )";
  const Manifest uniform = manifest_of(tiles + "barrier local");
  EXPECT_EQ(only_kernel(uniform).local_memory, 80);
  EXPECT_TRUE(only_kernel(uniform).uses_groups);
  EXPECT_EQ(
      only_kernel(manifest_of(tiles + "loop { break_if %done\n barrier local }")).local_memory, 84);
}

TEST(Bounds, CoverUnconditionalAndIdGuardedAccesses) {
  EXPECT_THAT(bounds_of(kStoreAtX), ElementsAre("4 bytes at +4*x"));
  EXPECT_THAT(bounds_of("%in:bool = slt %x, %w\n if %in {" + kStoreAtX + "}"),
              ElementsAre("4 bytes at +4*x if x<w"));
  EXPECT_THAT(
      bounds_of("%n:i64 = zext %small\n %in:bool = ult %gx, %n\n if %in {" + kStoreAtX + "}"),
      ElementsAre("4 bytes at +4*x if x<small"));
}

TEST(Bounds, CoverAnImageAfterAnEarlyReturn) {
  EXPECT_THAT(bounds_of(R"(
    %right:bool = sle %w, %x
    %below:bool = ule %h, %y
    %outside:bool = or %right, %below
    if %outside {} else {
      %row:i32 = mul %y, %w
      %index:i32 = add %row, %x
      %i:i64 = zext %index)" +
                        kStore + "}"),
              ElementsAre("4 bytes at +4*x +4*y*w if x<w if y<h"));
}

TEST(Bounds, KeepTheExtremesOfAStencil) {
  EXPECT_THAT(bounds_of(kStoreAtX + R"(
    %after:global = offset %e, i64 4
    store %after, f32 0, f32 0
    %before:i32 = sub nsw %x, i32 1
    %wide:i64 = sext %before
    %back:i64 = mul %wide, i64 4
    %first:global = offset %a, %back
    store %first, f32 0)"),
              ElementsAre("4 bytes at -4 +4*x", "8 bytes at +4 +4*x"));
}

TEST(Bounds, SkipAccessesThatMayNotHappen) {
  for (const char* guard :
       {"%in:bool = slt %w, %x", "%in:bool = sle %x, %w", "%in:bool = slt %x, i32 9",
        "%next:i32 = add %x, i32 1\n %in:bool = slt %next, %w",
        "%p:bool = slt %x, %w\n %q:bool = slt %y, %h\n %in:bool = or %p, %q",
        "%p:bool = slt %x, %w\n %q:bool = slt %x, %h\n %in:bool = and %p, %q",
        "%n:i32 = sext %small\n %in:bool = slt %x, %n",
        "%low:i8 = trunc %x\n %in:bool = ult %low, %small"}) {
    EXPECT_THAT(bounds_of(guard + ("\n if %in {" + kStoreAtX + "}")), IsEmpty()) << guard;
  }
  EXPECT_THAT(bounds_of("%done:bool = eq %w, i32 0\n loop { break_if %done" + kStoreAtX + "}"),
              IsEmpty());
}

TEST(Bounds, SkipIndicesThatMayWrap) {
  for (const char* index :
       {"%byte:i8 = trunc %x\n %i:i64 = zext %byte", "%less:i32 = sub %x, %w\n %i:i64 = zext %less",
        "%area:i32 = mul %y, %w\n %wide:i64 = zext %area\n %i:i64 = sub %wide, %gx",
        "%i:i64 = mul %gx, %gy", "%i:i64 = mul %gx, i64 0x4000000000000001"}) {
    const std::vector<std::string> bounds = bounds_of(index + kStore);
    EXPECT_THAT(bounds, IsEmpty()) << index;
  }
}

}  // namespace
}  // namespace gantry::ir::testing
