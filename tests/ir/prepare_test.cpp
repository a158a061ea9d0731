// Linking, inlining, specialising, promoting and unrolling, as prepare_kernel applies them.
#include "gantry/ir/prepare.hpp"

#include <fmt/core.h>

#include <cfenv>

#include "fixtures.hpp"
#include "gantry/ir/passes/promote.hpp"
#include "gantry/ir/passes/simplify.hpp"

namespace gantry::ir::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string with_output(std::string_view body) {
  return kernel("parameter global \"out\"\n %p:global = argument 0\n" + std::string{body});
}

std::string prepared(std::string_view text, const Preparation& preparation = {}) {
  return printed(text, [&](Module& module) { module = prepare_kernel(module, "k", preparation); });
}

TEST(Prepare, FoldsToNearestWhateverTheCallersRoundingMode) {
  Module module = parse_verified(with_output("%r:f32 = fadd f32 1, f32 1e-10\n store %p, %r"));
  std::fesetround(FE_UPWARD);
  module = prepare_kernel(module, "k", {});
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(to_text(module), printed(with_output("store %p, f32 1")));
}

const Module& test_builtins() {
  static const Module builtins = parse_verified(R"(
    constant "unused" bytes 9
    constant "squares" bytes 0 1 4 9
    function "square.i64" (%i:i64) {
      %table:constant = constant_address 1
      %entry:constant = offset %table, %i
      %byte:i8 = load %entry
      %r:i8 = builtin "inner.i8" %byte
      yield %r
    })");
  return builtins;
}

constexpr std::string_view kUsesBuiltin = R"(file "user.cl"
  constant "dropped" bytes 5
  kernel "k" {
    %i:i64 = global_id 0
    %r:i8 = builtin "square.i64" %i @0:12:5
    store global 0, %r
  })";

TEST(Link, BringsInBodiesAndTheirConstantsAtThePlaceOfTheCall) {
  const Preparation preparation{&test_builtins(), [](auto name) { return name == "inner.i8"; }};
  const Module module = prepare_kernel(parse_verified(kUsesBuiltin), "k", preparation);
  verify(module);
  ASSERT_EQ(module.constants.size(), 1);
  EXPECT_EQ(module.constants[0].name, "squares");
  EXPECT_THAT(to_text(module, Locations::Show), HasSubstr("builtin \"inner.i8\" %3 @0:12:5"));
}

TEST(Link, NamesWhatIsMissing) {
  EXPECT_EQ(error_of([] { prepared(kUsesBuiltin, {&test_builtins()}); }),
            "user.cl:12:5: the built-in 'inner.i8' is not available on this backend");
  EXPECT_THAT(error_of([] {
                prepared(kernel("%r:i8 = builtin \"square.i64\" i32 1"), {&test_builtins()});
              }),
              HasSubstr("types that its body does not have"));
  EXPECT_EQ(error_of([] { prepare_kernel({}, "blur", {}); }), "the program has no kernel 'blur'");
}

// Each helper calls the one before it `calls` times.
std::string call_tree(int depth, int calls) {
  std::string text = helper("%p:global", "store %p, i32 1");
  for (int i = 0; i < depth; ++i)
    text += helper("%p:global", repeated(fmt::format("call {} %p\n", i), calls));
  return text + with_output(fmt::format("call {} %p", depth));
}

TEST(Inline, CopiesEveryCall) {
  EXPECT_EQ(prepared(call_tree(2, 2)), printed(with_output(repeated("store %p, i32 1\n", 4))));
  EXPECT_EQ(prepared(call_tree(kMaxNesting - 1, 1)), printed(with_output("store %p, i32 1")));
}

TEST(Inline, RefusesWhatWouldBeTooLargeOrTooDeep) {
  EXPECT_THAT(error_of([] { prepared(call_tree(200, 2)); }),
              HasSubstr("'k' has more than 1000000"));
  EXPECT_THAT(error_of([] { prepared(call_tree(5000, 1)); }), HasSubstr("more than 1000 deep"));
}

TEST(Specialize, TurnsFactsIntoConstantsAndVariables) {
  const std::string parameters =
      "parameter local \"unused\"\n parameter value \"n\" size 4\n parameter local \"tile\"\n";
  const std::array<std::uint64_t, 2> sizes{8, 256};
  const gantry_facts facts{
      .known = GANTRY_FACT_LOCAL_SIZE | GANTRY_FACT_ZERO_OFFSET | GANTRY_FACT_LOCAL_ARGUMENT_SIZES,
      .local_size = {64, 1, 1},
      .local_argument_sizes = sizes.data()};
  EXPECT_EQ(prepared(kernel(parameters + R"(
                       %t:local = argument 2
                       %size:i64 = local_size 0
                       %x:i64 = local_id 0
                       %y:i64 = local_id 1
                       %offset:i64 = global_offset 0
                       store %t, %size, %x, %y, %offset)"),
                     {.facts = facts}),
            printed(kernel(parameters + R"(
                       variable local "tile" size 256 align 16
                       %t:local = variable_address 0
                       %x:i64 = local_id 0
                       store %t, i64 64, %x, i64 0, i64 0 align 16)")));
}

TEST(Specialize, UsesTheRequiredLocalSize) {
  EXPECT_THAT(
      prepared("kernel \"k\" local_size 4 2 1 { %s:i64 = local_size 1\n store global 0, %s }"),
      HasSubstr("store global 0, i64 2"));
}

std::string with_variable(std::string_view body) {
  return helper("%x:i32, %f:f32, %b:bool, %n:i64, %p:global",
                "variable private \"v\" size 16 align 8\n %v:private = variable_address 0\n" +
                    std::string{body});
}

void expect_promoted(std::string_view before, std::string_view after) {
  const auto promote = [](Module& module) {
    EXPECT_TRUE(promote_variables(module.functions[0]));
    simplify(module.functions[0], {});
  };
  EXPECT_EQ(printed(with_variable(before), promote),
            printed(helper("%x:i32, %f:f32, %b:bool, %n:i64, %p:global", after)));
}

TEST(Promote, SplitsVectorsAndReinterpretsTypes) {
  expect_promoted(
      "store %v, %f, f32 2\n %a:i32, %c:i32, %unset:i32 = load %v\n yield %a, %c, %unset",
      "%a:i32 = bitcast %f\n yield %a, i32 0x40000000, i32 0");
}

TEST(Promote, JoinsAndCutsOverlappingAccesses) {
  expect_promoted(R"(store %v, i32 0x11223344
                     %second:private = offset %v, i64 1
                     store %second, i8 0x55
                     %r:i32 = load %v
                     yield %r)",
                  "yield i32 0x11225544");
}

TEST(Promote, KeepsFieldsApartThroughAWideCopy) {
  expect_promoted(R"(store %v, %f, f32 2
                     %both:i64 = load %v
                     %copy:private = offset %v, i64 8
                     store %copy, %both
                     %a:f32, %c:f32 = load %copy
                     yield %a, %c)",
                  "yield %f, f32 2");
}

TEST(Promote, CarriesOnlyWhatAConstructWritesAndOthersMayRead) {
  const auto promote = [](Module& module) { promote_variables(module.functions[0]); };
  EXPECT_THAT(printed(with_variable(R"(
                %read:private = offset %v, i64 4
                %inner:private = offset %v, i64 8
                store %v, %x, %x
                loop {
                  break_if %b
                  %a:i32 = load %read
                  store %inner, %a
                  %c:i32 = load %inner
                  store %v, %c
                }
                %r:i32 = load %v
                yield %r)"),
                      promote),
              HasSubstr("  %5:i32 = loop %0 (%6:i32) {\n"
                        "    break_if %2, %6\n"
                        "    yield %0\n"
                        "  }\n"
                        "  yield %5\n"));
}

TEST(Promote, LeavesVariablesThatNeedMemory) {
  for (const char* body : {"%e:private = offset %v, %n\n store %e, %x", "store %p, %v",
                           "store volatile %v, %x", "%e:private = offset %v, i64 14\n store %e, %x",
                           "%e:private = offset %v, i64 -4\n store %e, %x", "yield %v"}) {
    Module module = parse_verified(with_variable("store %v, %x\n" + std::string{body}));
    EXPECT_FALSE(promote_variables(module.functions[0])) << body;
  }
}

TEST(Promote, FollowsPointersThroughVariablesAndHelpers) {
  const std::string set = helper("%pp:private", R"(
    %target:private = load %pp
    %is_given:bool = ne %target, private 0
    if %is_given { store %target, i32 7 })");
  EXPECT_EQ(prepared(set + with_output(R"(
              variable private "value" size 4
              variable private "pointer" size 8
              %value:private = variable_address 0
              %pointer:private = variable_address 1
              store %pointer, %value
              call 0 %pointer
              %r:i32 = load %value
              store %p, %r)")),
            printed(with_output("store %p, i32 7")));
}

// Fills an array in a loop, and stores the element at `index`.
std::string array_kernel(int trips, std::string_view index) {
  return with_output(fmt::format(R"(
    variable private "array" size 1024
    %array:private = variable_address 0
    %id:i64 = global_id 0
    loop i64 0 (%i:i64) {{
      %done:bool = sle i64 {}, %i
      break_if %done
      %element:private = offset %array, %i
      %byte:i8 = trunc %i
      store %element, %byte
      %next:i64 = add %i, i64 1
      yield %next
    }}
    %chosen:private = offset %array, {}
    %r:i8 = load %chosen
    store %p, %r)",
                                 trips, index));
}

TEST(Unroll, LetsAnArrayBePromoted) {
  EXPECT_EQ(prepared(array_kernel(64, "i64 63")), printed(with_output("store %p, i8 63")));
}

TEST(Unroll, LeavesLoopsThatAreLongOrWouldNotHelp) {
  EXPECT_THAT(prepared(array_kernel(65, "i64 3")), HasSubstr("loop"));
  EXPECT_THAT(prepared(array_kernel(4, "%id")), HasSubstr("loop"));
}

// `depth` loops of four trips, with an index that is the sum of their counters.
std::string loop_nest(int depth) {
  std::string body = "variable private \"a\" size 256\n %a0:private = variable_address 0\n";
  for (int i = 1; i <= depth; ++i) {
    body += fmt::format(R"(loop i64 0 (%i{0}:i64) {{
                             %done{0}:bool = eq %i{0}, i64 4
                             break_if %done{0}
                             %a{0}:private = offset %a{1}, %i{0}
                             %next{0}:i64 = add %i{0}, i64 1
                             )",
                        i, i - 1);
  }
  body += fmt::format("%r:i8 = load %a{}\n store %p, %r\n", depth);
  for (int i = depth; i >= 1; --i) body += fmt::format("yield %next{} }}\n", i);
  return with_output(body);
}

TEST(Unroll, TakesNestsWholeAndWithinABudget) {
  EXPECT_THAT(prepared(loop_nest(3)), Not(HasSubstr("loop")));
  EXPECT_LT(prepared(loop_nest(30)).size(), 20'000);
}

TEST(SplitExits, GivesEachTestOfAConditionItsOwnExit) {
  const std::string split = prepared(kernel(R"(
      parameter global "p"
      %p:global = argument 0
      %found:i64 = loop i64 7 (%k:i64) {
        %inside:bool = slt i64 0, %k
        %goes_on:bool = if %inside {
          %at:global = offset %p, %k
          %v:i8 = load %at
          %is_set:bool = ne %v, i8 0
          yield %is_set
        } else {
          yield false
        }
        %stops:bool = xor %goes_on, true
        break_if %stops, %k
        %next:i64 = add %k, i64 -1
        yield %next
      }
      store %p, %found)"));
  EXPECT_THAT(split, ::testing::Not(::testing::HasSubstr(" if ")));
  EXPECT_THAT(split, ::testing::ContainsRegex("sle .*break_if .*load .*eq .*break_if"));
}

}  // namespace
}  // namespace gantry::ir::testing
