// simplify, and the elimination of dead code that it ends with.
#include "gantry/ir/passes/simplify.hpp"

#include "fixtures.hpp"
#include "gantry/ir/builder.hpp"

namespace gantry::ir::testing {
namespace {

std::string with_inputs(std::string_view body) {
  return "constant \"table\" bytes 1 2 3 4\n" +
         helper("%x:i32, %y:i32, %n:i64, %f:f32, %b:bool, %c:bool, %p:global", body);
}

void simplify_first(Module& module) { simplify(module.functions[0], module.constants); }

void expect_simplified(std::string_view before, std::string_view after) {
  EXPECT_EQ(printed(with_inputs(before), simplify_first), printed(with_inputs(after))) << before;
}

void expect_unchanged(std::string_view body) { expect_simplified(body, body); }

TEST(Simplify, FoldsConstantsAndConstantData) {
  expect_simplified("%a:i32 = mul i32 6, i32 7\n %r:f32 = stof %a\n yield %r", "yield f32 42");
  expect_simplified(R"(%t:constant = constant_address 0
                       %q:constant = offset %t, i64 2
                       %r:i16 = load %q
                       yield %r)",
                    "yield i16 0x0403");
  expect_unchanged("%t:constant = constant_address 0\n %r:i64 = load %t\n yield %r");
}

TEST(Simplify, AppliesIntegerIdentities) {
  expect_simplified("%a:i32 = add i32 0, %x\n %r:i32 = mul %a, i32 1\n yield %r", "yield %x");
  expect_simplified("%a:i32 = sub i32 0, %x\n %r:i32 = sub i32 0, %a\n yield %r", "yield %x");
  expect_simplified("%a:i64 = sext %x\n %r:i32 = trunc %a\n yield %r", "yield %x");
  expect_simplified("%a:i32 = add nsw %x, i32 5\n %r:i32 = sub nsw %a, i32 2\n yield %r",
                    "%r:i32 = add nsw %x, i32 3\n yield %r");
  expect_simplified("%a:i32 = add nsw %x, i32 0x7fffffff\n %r:i32 = add nsw %a, i32 2\n yield %r",
                    "%r:i32 = add %x, i32 0x80000001\n yield %r");
  expect_simplified("%r:i32 = mul %x, i32 8\n yield %r", "%r:i32 = shl %x, i32 3\n yield %r");
  expect_unchanged("%r:i32 = mul nsw %x, i32 8\n yield %r");
}

TEST(Simplify, LeavesFloatsExact) {
  expect_unchanged("%r:f32 = fadd %f, f32 0\n yield %r");
  expect_unchanged("%r:bool = feq %f, %f\n yield %r");
  expect_unchanged("%l:bool = flt %f, f32 1\n %r:bool = xor %l, true\n yield %r");
  expect_unchanged("%h:f16 = fconvert %f\n %r:f32 = fconvert %h\n yield %r");
  expect_simplified("%a:f32 = fneg %f\n %r:f32 = fneg %a\n yield %r", "yield %f");
}

TEST(Simplify, RemovesTheGuardsOfConstantDivisorsAndCounts) {
  const auto divide_and_shift = [](Module& module) {
    Function& function = module.functions[0];
    Builder builder(function, function.body);
    const Value x = function.body.parameters[0];
    function.body.yields = {builder.divide(Op::SignedDiv, x, builder.constant(Type::I32, 3)),
                            builder.divide(Op::UnsignedDiv, x, builder.constant(Type::I32, 16)),
                            builder.divide(Op::UnsignedRem, x, builder.constant(Type::I32, 16)),
                            builder.shift(Op::ShiftLeft, x, builder.constant(Type::I8, 33))};
    simplify_first(module);
  };
  EXPECT_EQ(printed(with_inputs(""), divide_and_shift), printed(with_inputs(R"(
    %0:i32 = sdiv %x, i32 3
    %1:i32 = ushr %x, i32 4
    %2:i32 = and %x, i32 15
    %3:i32 = shl %x, i32 1
    yield %0, %1, %2, %3)")));
}

// Without its guard, the division could no longer run on inactive lanes.
TEST(Simplify, KeepsADivisionsGuardUnderTheSameTest) {
  expect_unchanged(R"(
    %zero:bool = eq %y, i32 0
    if %zero {
      store %p, %x
    } else {
      %safe:i32 = select %zero, i32 1, %y
      %q:i32 = udiv %x, %safe
      store %p, %q
    })");
}

TEST(Simplify, MovesConstantOffsetsOutwards) {
  expect_simplified(R"(%q:global = offset %p, i64 4
                       %r:global = offset %q, %n
                       %s:global = offset %r, i64 8
                       yield %s)",
                    "%r:global = offset %p, %n\n %s:global = offset %r, i64 12\n yield %s");
}

TEST(Simplify, SeesThroughFlags) {
  expect_simplified("%a:i8 = zext %b\n %r:bool = ne %a, i8 0\n yield %r", "yield %b");
  expect_simplified("%r:bool = select %b, true, false\n yield %r", "yield %b");
  expect_simplified("%l:bool = slt %x, %y\n %r:bool = xor %l, true\n yield %r",
                    "%r:bool = sle %y, %x\n yield %r");
}

TEST(Simplify, MergesPureInstructionsWhereTheFirstIsVisible) {
  expect_simplified(R"(%a:i32 = add %x, %y
                       %s:f32 = builtin "sin.f32" %f
                       if %b {
                         %again:i32 = add %y, %x
                         %t:f32 = builtin "sin.f32" %f
                         store %p, %again
                         store %p, %t
                       })",
                    R"(%a:i32 = add %x, %y
                       %s:f32 = builtin "sin.f32" %f
                       if %b {
                         store %p, %a
                         store %p, %s
                       })");
  expect_unchanged(
      "if %b {\n %a:i32 = add %x, %y\n store %p, %a }\n %r:i32 = add %x, %y\n yield %r");
  expect_unchanged("%a:i32 = load %p\n %r:i32 = load %p\n yield %a, %r");
}

TEST(Simplify, ResolvesKnownConditions) {
  expect_simplified("switch i32 2 case 1 { store %p, %x } case 3 2 { store %p, %y }",
                    "store %p, %y");
  expect_simplified("%a:bool = and %b, %c\n if %a { if %c { store %p, %x } else { store %p, %y } }",
                    "%a:bool = and %b, %c\n if %a { store %p, %x }");
  expect_simplified("%r:i32 = loop { store %p, %x\n break_if true, %y\n store %p, %y }\n yield %r",
                    "store %p, %x\n yield %y");
}

TEST(Simplify, TurnsCheapBranchesIntoSelectsButNeverSpeculatesALoad) {
  expect_simplified(
      "%r:i32 = if %b { %a:i32 = add nsw %x, %y\n yield %a } else { yield %y }\n yield %r",
      "%a:i32 = add %x, %y\n %r:i32 = select %b, %a, %y\n yield %r");
  expect_unchanged("%r:i32 = if %b { %a:i32 = load %p\n yield %a } else { yield %y }\n yield %r");
  expect_simplified("%r:i32 = if %b { store %p, %y\n yield %x } else { yield %x }\n yield %r",
                    "if %b { store %p, %y }\n yield %x");
}

TEST(Simplify, DropsLoopParametersThatNeverChangeOrOnlyFeedThemselves) {
  expect_simplified(R"(
    %r:i32, %unused:i32 = loop %x, %y, i32 0, false (%i:i32, %same:i32, %sum:i32, %left:bool) {
      %done:bool = slt %same, %i
      %stop:bool = or %left, %done
      break_if %stop, %i, %sum
      %next:i32 = add %i, i32 1
      %more:i32 = add %sum, %i
      yield %next, %same, %more, %stop
    }
    yield %r)",
                    R"(
    %r:i32 = loop %x (%i:i32) {
      %done:bool = slt %y, %i
      break_if %done, %i
      %next:i32 = add %i, i32 1
      yield %next
    }
    yield %r)");
}

TEST(DeadCode, DropsVariablesThatAreOnlyWritten) {
  expect_simplified(
      R"(variable private "unread" size 64
                       variable local "shared" size 4
                       %v:private = variable_address 0
                       %s:local = variable_address 1
                       %e:private = offset %v, %n
                       store %e, %x
                       store %s, %x)",
      "variable local \"shared\" size 4\n %s:local = variable_address 0\n store %s, %x");
}

TEST(DeadCode, KeepsEffects) {
  expect_unchanged(
      "%a:i32 = load volatile %p\n %o:i32 = atomic add %p, %x\n if %b { barrier local }");
  expect_unchanged(
      "variable private \"v\" size 4\n %v:private = variable_address 0\n store %v, %x\n yield %v");
  expect_simplified("loop { %a:i32 = load %p\n break_if %b }", "");
}

}  // namespace
}  // namespace gantry::ir::testing
