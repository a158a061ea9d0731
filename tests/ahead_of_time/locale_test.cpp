// The host's locale changes nothing.
#include <clocale>
#include <locale>

#include "fixture.hpp"

namespace gantry::test {
namespace {

class Locale : public AheadOfTime {
 protected:
  void TearDown() override { std::locale::global(std::locale::classic()); }

  // Config values, generated code and results, all with long numbers and fractions in them.
  std::vector<std::string> observe() const {
    const std::string source = R"(
#line 12345
kernel void k(global int* out) {
  volatile float x = 1234.5f;
  *out = x * GAIN + 1000000;
})";
    const BuildOptions build{.defines = {"GAIN=2000.5f"}};
    const Runtime fresh = runtime_with(
        "{memory: {step_size: 1.5KiB, cache_limit: 12.5%}, cache: false, backends: "
        "{cpu: {num_threads: 2}}, require: {memory: 1234567}}");
    std::vector<std::string> seen{fresh.config().to_yaml(), Target::host(fresh).to_string()};
    const std::pair<const char*, const char*> files[] = {
        {"host", "ir"},       {"host", "llvm"},   {"host", "asm"},
        {"host", "header"},   {"cuda", "source"}, {"opencl", "source"},
        {"vulkan", "source"}, {"cuda", "asm"},    {"vulkan", "object"}};
    for (const auto& [target, kind] : files) {
      if (!compiles_for(target)) continue;
      seen.push_back(
          compile(fresh, source, {.targets = {target}, .emit = kind, .build = build}).bytes);
    }
    for (const BackendReport& backend : fresh.backends()) {
      if (!fresh.is_usable(backend.name)) continue;
      EXPECT_EQ(answer_of(fresh.device(backend.name).build(source, build)), 3'469'617)
          << backend.name;
    }
    seen.push_back(failure_of([&] { fresh.device("cpu").build(source); }));
    return seen;
  }
};

TEST_F(Locale, WithADecimalCommaAndGroupedDigitsChangesNothing) {
  if (!shell("localedef -i de_DE -f ISO-8859-1 ./decimal-comma")) GTEST_SKIP() << said;
  const std::vector<std::string> plain = observe();

  setenv("LOCPATH", folder.path().c_str(), 1);
  std::locale::global(std::locale("decimal-comma"));  // It sets C's locale too.
  unsetenv("LOCPATH");
  ASSERT_EQ((std::ostringstream() << 1234.5).str(), "1.234,5");
  ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  EXPECT_EQ(observe(), plain);
}

}  // namespace
}  // namespace gantry::test
