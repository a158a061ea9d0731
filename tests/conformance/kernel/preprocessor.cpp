// Defines, includes and build flags, which need sources of their own.
#include "common/scratch.hpp"
#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

class PreprocessorTest : public KernelTest {
 protected:
  // What `expression` comes to in a kernel whose file starts with `preamble`.
  int evaluate(const std::string& preamble, const std::string& expression,
               const BuildOptions& options = {}) const {
    folder.write("main.cl", preamble + "\nkernel void value(global int* out) { *out = " +
                                expression + "; }\n");
    auto out = poisoned<int>(1);
    run(device().build_file(folder.path("main.cl"), options).kernel("value"), {{1}}, out);
    return out[0];
  }

  test::ScratchFolder folder;
};

GANTRY_CONFORMANCE_SUITE(Preprocessor, PreprocessorTest);

TEST_P(Preprocessor, EachSetOfDefinesGivesItsOwnKernel) {
  EXPECT_EQ(evaluate("", "A + B", {.defines = {"A", "B=20"}}), 21);
  EXPECT_EQ(evaluate("", "A + B", {.defines = {"A", "B=(3 * 10)"}}), 31);
}

TEST_P(Preprocessor, DefinesHoldTypesFunctionsAndQuotes) {
  const BuildOptions options{
      .defines = {"T=unsigned char", "TWICE(x)=(2 * (x))", "TEXT=\"a -Db\""}};
  EXPECT_EQ(evaluate("", "(T)TWICE(200) + sizeof(TEXT)", options), 150);
}

TEST_P(Preprocessor, IncludesAreFoundBesideTheFileAndInIncludeFolders) {
  folder.write("beside.h", "#include \"inner/deep.h\"\n");
  folder.write("inner/deep.h", "#pragma once\nint deep(void) { return 4; }\n");
  folder.write("library/far.h", "#define FAR 30\n");
  EXPECT_EQ(evaluate("#include \"beside.h\"\n#include \"inner/deep.h\"\n#include <far.h>",
                     "deep() + FAR", {.include_dirs = {folder.path("library")}}),
            34);
}

TEST_P(Preprocessor, AChangedHeaderIsReadAgain) {
  for (const int value : {1, 2}) {
    folder.write("value.h", "#define VALUE " + std::to_string(value) + "\n");
    EXPECT_EQ(evaluate("#include \"value.h\"", "VALUE"), value);
  }
}

TEST_P(Preprocessor, NanIsPositiveAndBuiltinsOfItStillRun) {
  EXPECT_EQ(evaluate("", "as_int(NAN)"), 0x7fc00000);
  EXPECT_EQ(evaluate("constant float kTable[] = {NAN};", "as_int(kTable[0])"), 0x7fc00000);
  EXPECT_EQ(evaluate("", "isnan(rint(NAN)) + isnan(exp(NAN)) + convert_int_sat_rte(NAN)"), 2);
}

TEST_P(Preprocessor, PredefinedMacrosDescribeTheLanguageAndTheDevice) {
  EXPECT_EQ(evaluate("", "__OPENCL_C_VERSION__ + __ENDIAN_LITTLE__"), 121);
  EXPECT_EQ(evaluate("#ifndef cl_khr_fp64\n#define cl_khr_fp64 0\n#endif", "cl_khr_fp64"),
            device().supports(GANTRY_FEATURE_FP64) ? 1 : 0);
  EXPECT_EQ(evaluate("", "__FAST_RELAXED_MATH__", {.flags = {"-cl-fast-relaxed-math"}}), 1);
}

}  // namespace
}  // namespace gantry::conformance
