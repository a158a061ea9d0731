// The shape of the portable maths functions. The conformance suite checks their accuracy.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "translating.hpp"

namespace gantry::frontend::test {
namespace {

TEST(PortableMathsShape, CommonFunctionsBranchOnlyToReduceALargeAngle) {
  for (const std::string_view call :
       {"exp(x)",      "exp2(x)",  "exp10(x)",  "expm1(x)", "log(x)",  "log2(x)",
        "log10(x)",    "log1p(x)", "pow(x, y)", "asin(x)",  "acos(x)", "atan(x)",
        "atan2(x, y)", "sinh(x)",  "cosh(x)",   "tanh(x)",  "cbrt(x)", "erf(x)",
        "erfc(x)",     "round(x)", "sin(x)",    "tan(x)"}) {
    const ir::Module kernel = prepared(
        fmt::format("kernel void k(global float* out, float x, float y) {{ *out = {}; }}", call));
    EXPECT_EQ(count_of(kernel, ir::Op::If), call == "sin(x)" || call == "tan(x)" ? 1 : 0) << call;
    EXPECT_EQ(count_of(kernel, ir::Op::Loop), 0) << call;
  }
}

TEST(PortableMathsShape, RelaxedFunctionsAreShorterAndNeverBranch) {
  for (const std::string_view call : {"exp(x)", "log(x)", "sin(x)", "cos(x)", "pow(x, y)"}) {
    const std::string source =
        fmt::format("kernel void k(global float* out, float x, float y) {{ *out = {}; }}", call);
    const ir::Module relaxed = prepared(source, {.flags = {"-cl-fast-relaxed-math"}});
    EXPECT_EQ(count_of(relaxed, ir::Op::If), 0) << call;
    EXPECT_LT(relaxed.functions[0].body.instructions.size(),
              prepared(source).functions[0].body.instructions.size())
        << call;
  }
}

}  // namespace
}  // namespace gantry::frontend::test
