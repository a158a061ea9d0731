// Options, includes, limits, and what users are told.
#include <gmock/gmock.h>

#include <thread>

#include "../common/scratch.hpp"
#include "translating.hpp"

namespace gantry::frontend::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// `body` is on line 2.
std::string kernel_with(const std::string& body) {
  return "kernel void k(global int* o, int n) {\n" + body + "\n}";
}

TEST(Diagnostics, LookLikeACompilersAndStayOffStandardError) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(error_of(kernel_with("  *o = missing;")),
            "test.cl:2:8: error: use of undeclared identifier 'missing'\n"
            "    2 |   *o = missing;\n"
            "      |        ^");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Diagnostics, WhatIsNotSupportedIsNamedWithItsLine) {
  const std::pair<std::string, const char*> cases[] = {
      {kernel_with("end: goto end;"), "goto is not supported"},
      {kernel_with("__asm__(\"nop\");"), "asm is not supported"},
      {kernel_with("printf(\"%d %n\", n, o);"), "'%n' is not a conversion"},
      {kernel_with("printf(\"%9999d\", n);"), "above 4096"},
      {kernel_with("printf(\"%d %f\", n);"), "no argument for '%f'"},
      {kernel_with("printf(\"%v2hld\", (int4)n);"), "cannot print 'int4'"},
      {kernel_with("printf(\"%s\", o);"), "must be a string literal"},
      {kernel_with("printf(\"" + repeated("%s", 9) + '"' + repeated(R"(, n ? "a" : "b")", 9) +
                   ");"),
       "at most 256 combinations"},
      {kernel_with("switch (n) { case 0: return; if (*o) { case 1: ++*o; } }"),
       "case label inside"},
      {kernel_with("switch (n) { case 1 ... 9999: ++*o; }"), "at most 1024 values"},
      {kernel_with("*o = ({ if (n) return; 1; });"), "jump out of a statement expression"},
      {kernel_with("*o = n ?: 1;"), "not supported"},
      {kernel_with("_Complex float z = 1;"), "not supported"},
      {kernel_with("*o = __builtin_clz(n);"), "'__builtin_clz' is not supported"},
      {kernel_with("char big[1L << 40]; big[n] = 1;"), "too large"},
      {kernel_with("constant int a[1 << 24] = {1}, b[1] = {2}; *o = a[n] + b[n];"),
       "constant data may have at most 67108864 bytes"},
      {kernel_with("#pragma clang __debug crash"), "pragma is not supported"},
      {"int f(int);" + kernel_with("*o = f(n);"), "'f' is declared but never defined"},
      {"extern constant int c;" + kernel_with("*o = c;"), "never given a value"},
      {"int g(int); int f(int n) { return g(n); } int g(int n) {\nreturn f(n); }" +
           kernel_with("*o = f(n);"),
       "'f' calls itself"},
      {"\nconstant int a = 1; constant long p = (long)&a;" + kernel_with("*o = p;"),
       "only numbers known when compiling"},
      {"\nconstant int2 both = (int2)1 && (int2)2;" + kernel_with("*o = both.x;"),
       "only numbers known when compiling"},
      {"constant union U { constant char* p; long n; } u = {\"a\"};" +
           kernel_with("union U copy = u; *o = *copy.p;"),
       "copy its member"},
      {kernel_with("int a[3] = {[0 ... 2] = n++}; *o = a[n];"), "may not have side effects"},
      {"typedef struct { int a[2000]; } S;\nkernel void k(S s) {}", "at most 4096 bytes"},
  };
  for (const auto& [source, message] : cases) {
    EXPECT_THAT(error_of(source), AllOf(StartsWith("test.cl:2:"), HasSubstr(message))) << source;
  }
}

TEST(Diagnostics, RelyingOnLockstepIsAWarning) {
  const auto warnings = [](const std::string& body, const Build& build = {}) {
    const std::string start =
        "void meet() { barrier(CLK_LOCAL_MEM_FENCE); } "
        "kernel void k(volatile local int* s, int i) {\n";
    return translated(start + body + "}", build).warnings;
  };
  const auto lockstep =
      testing::ElementsAre(AllOf(StartsWith("test.cl:2:"), HasSubstr("lockstep")));
  EXPECT_THAT(warnings("s[i] += s[i + 2]; s[i] += s[i + 1];"), lockstep);
  EXPECT_THAT(warnings("for (int k = 16; k; k /= 2) s[i] += s[i + k];"), lockstep);
  EXPECT_THAT(warnings("for (int k = 16; k; k /= 2) { s[i] += s[i + k]; meet(); }"),
              testing::IsEmpty());
  EXPECT_THAT(warnings("s[i] = 1; s[0] += 1;", {.flags = {"-w"}}), testing::IsEmpty());
}

TEST(Diagnostics, AProgramMayBringItsOwnWorkGroupFunctions) {
  const ir::Module module =
      prepared("int work_group_any(int x) { return x; }" + kernel_with("*o = work_group_any(n);"));
  EXPECT_EQ(count_of(module, ir::Op::Barrier), 0);
}

TEST(Diagnostics, HasBuiltinPromisesOnlyWhatIsSupported) {
  const Translation translation = translated(kernel_with(R"(
#if __has_builtin(__builtin_assume) && __has_builtin(__builtin_expect) && \
    __has_builtin(__builtin_unreachable)
      __builtin_assume(n % 4 == 0);
      if (__builtin_expect(n < 0, 0)) __builtin_unreachable();
      *o = n;
#endif
#if __has_builtin(__builtin_clz) || __has_builtin(__builtin_nontemporal_store)
#error these would be refused
#endif
  )"));
  EXPECT_THAT(translation.warnings, testing::IsEmpty());
  EXPECT_GT(count_of(translation.module, ir::Op::Store), 0);
}

TEST(Diagnostics, FunctionsThatNoKernelCallsMayUseAnything) {
  EXPECT_EQ(error_of("void debug() { printf(\"here\"); }" + kernel_with("")), "no error");
}

TEST(Diagnostics, AMissingFeatureIsNamedWithTheDevice) {
  const std::pair<const char*, const char*> cases[] = {
      {"double d = n;", "fp64"},
      {"double4 d;", "fp64"},
      {"*o = (double)n;", "fp64"},
      {"*o = convert_double(n);", "fp64"},
      {"*o = as_double(1L);", "fp64"},
      {"half h = n;", "fp16"},
      {"half4 h;", "fp16"},
      {"atom_inc((global long*)o);", "int64_atomics"},
  };
  for (const auto& [body, feature] : cases) {
    EXPECT_THAT(
        error_of(kernel_with(body), {.features = 0}),
        AllOf(HasSubstr("test.cl:2:"), HasSubstr(std::string("device 'Tiny' has no ") + feature)));
  }
}

TEST(Diagnostics, WithoutFp64LiteralsAreFloatsInSilence) {
  const std::string source = kernel_with("int is_float[sizeof(0.1) == 4 ? 1 : -1]; *o = n * M_PI;");
  EXPECT_THAT(translated(source, {.features = 0}).warnings, testing::IsEmpty());
}

TEST(Diagnostics, WarningsFollowTheirFlags) {
  const std::string source = kernel_with("n == 1;");
  EXPECT_THAT(translated(source).warnings,
              testing::ElementsAre(StartsWith("test.cl:2:3: warning: ")));
  EXPECT_THAT(translated(source, {.flags = {"-w"}}).warnings, testing::IsEmpty());
  EXPECT_THAT(error_of(source, {.flags = {"-Werror"}}), StartsWith("test.cl:2:3: error: "));
}

TEST(Sources, MayHaveAByteOrderMarkAndCrlfOrBeEmpty) {
  EXPECT_THAT(error_of("\xEF\xBB\xBF#define A \\\r\n 1\r\nconstant int a = A + b;\r\n"),
              StartsWith("test.cl:3:22: error"));
  EXPECT_THAT(error_of("\xFF\xFEk"), HasSubstr("not valid UTF-8"));
  EXPECT_THAT(translated({}).module.functions, testing::IsEmpty());
  EXPECT_THAT(error_of("?", {.name = ""}), StartsWith("<source>:1:1"));
  EXPECT_THAT(error_of("?", {.name = "/"}), StartsWith("/:1:1"));
}

TEST(Sources, IncludeFromBesideThemselvesAndThenFromTheGivenFolders) {
  const gantry::test::ScratchFolder folder;
  const std::string other = folder.path("other dir");
  folder.write("both.h", "");
  folder.write("other dir/both.h", "#error the wrong one\n");
  folder.write("other dir/far.h", "\n#error reached\n");
  const std::string source = "#include \"both.h\"\n#include <far.h>\n";
  const std::string name = folder.path("main.cl");
  for (const Build& build : {Build{.name = name, .include_dirs = {other.c_str()}},
                             Build{.name = name, .flags = {"-I", other.c_str()}}}) {
    EXPECT_THAT(error_of(source, build),
                AllOf(HasSubstr("far.h:2:2: error: reached"), testing::Not(HasSubstr("wrong"))));
  }
  EXPECT_THAT(error_of(source, {.name = name}), HasSubstr("'far.h' file not found"));
}

TEST(Options, DefinesAreDataAndNeverSplit) {
  const std::string source = "constant int right[A + B + C(2) + D == 9 ? 1 : -1] = {0};";
  EXPECT_EQ(
      error_of(source, {.defines = {"A=5 -DB", "DB=1", "B"}, .flags = {"-DC(x)=x", "-D", "D=2"}}),
      "no error");
}

TEST(Options, BadOnesAreRefusedByName) {
  EXPECT_THAT(error_of("", {.flags = {"-load"}}), HasSubstr("unknown build option '-load'"));
  EXPECT_THAT(error_of("", {.flags = {"-w -Werror"}}), HasSubstr("one at a time"));
  EXPECT_THAT(error_of("", {.flags = {"-cl-std=CL2.0"}}), HasSubstr("'-cl-std=CL2.0'"));
  EXPECT_THAT(error_of("", {.flags = {"-I"}}), HasSubstr("needs a value"));
  EXPECT_THAT(error_of("", {.defines = {"A B=1"}}), HasSubstr("NAME=VALUE"));
  EXPECT_THAT(error_of("", {.defines = {"A=1\n#include \"x\""}}), HasSubstr("one line"));
}

TEST(Options, RelaxedMathReachesTheSourceAndTheModule) {
  EXPECT_TRUE(
      translated("constant int a = __FAST_RELAXED_MATH__;", {.flags = {"-cl-fast-relaxed-math"}})
          .module.relaxed_math);
  EXPECT_FALSE(translated("", {.flags = {"-cl-mad-enable"}}).module.relaxed_math);
}

TEST(Limits, DeepSourcesAreRefused) {
  constexpr std::size_t kDepth = 100'000;
  const std::string bodies[] = {
      "*o = n" + repeated(" + n", kDepth) + ";",
      "n" + repeated(", n", kDepth) + ";",
      "*o = " + repeated("!", kDepth) + "n;",
      "*o = " + repeated("(", kDepth) + "n" + repeated(")", kDepth) + ";",
      "*o = " + repeated("(", 200) + "n" + repeated(repeated("+n", 500) + ")", 200) + ";",
      repeated("{", kDepth) + repeated("}", kDepth),
      repeated("if (n) ++n; else ", kDepth) + ";",
      repeated("while (n) ", 600) + ";",
  };
  for (const std::string& body : bodies) {
    const std::string error = error_of(kernel_with(body), {.flags = {"-w"}});
    EXPECT_THAT(error, AllOf(StartsWith("test.cl:2:"), HasSubstr("nest"))) << body.substr(0, 40);
    EXPECT_LT(error.size(), 2000);
  }
}

TEST(Limits, RunawayPreprocessingIsRefused) {
  std::string doubling = "#define M0 0+\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string lower = " M" + std::to_string(level - 1);
    doubling += "#define M" + std::to_string(level) + repeated(lower, 2) + "\n";
  }
  EXPECT_THAT(error_of(doubling + "#if M40 0\n#endif"), HasSubstr("expands to more than"));
  EXPECT_THAT(error_of("#if " + repeated("!", 4'000'000) + "0\n#endif"), HasSubstr("too deeply"));
}

TEST(Limits, LongButShallowSourcesAreAccepted) {
  EXPECT_EQ(error_of(kernel_with("*o = n" + repeated(" + n", 5000) + ";")), "no error");
  EXPECT_EQ(error_of(kernel_with(repeated("if (n) ++n; else ", 400) + ";")), "no error");
  EXPECT_EQ(error_of(kernel_with(repeated("while (n) { --n; }", 5000))), "no error");
  EXPECT_EQ(error_of("constant int t[] = {" + repeated("-1, ", 50'000) + "};" +
                     kernel_with("*o = t[n];")),
            "no error");
}

TEST(Threads, TranslateAtOnce) {
  const std::string source = kernel_with("*o = exp((float)n);");
  const ir::Module expected = translated(source).module;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([&] {
      for (int round = 0; round < 5; ++round) EXPECT_TRUE(translated(source).module == expected);
    });
  }
}

}  // namespace
}  // namespace gantry::frontend::test
