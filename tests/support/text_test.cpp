// Numbers, sizes, suggestions and bounded reads.
#include "gantry/support/text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <random>

#include "gantry/error.hpp"
#include "gantry/support/file.hpp"
#include "gantry/support/suggest.hpp"

namespace gantry::support {
namespace {

TEST(Text, IntegersAreWholeAndInRange) {
  EXPECT_EQ(parse_integer("+010"), 10);
  EXPECT_EQ(parse_integer("-0x1F"), -31);
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parse_unsigned("18446744073709551615"), UINT64_MAX);
  EXPECT_FALSE(parse_unsigned("-1"));
  for (const char* bad :
       {"", "-", "+-1", "--1", "1 ", "1,000", "1.0", "0x", "9223372036854775808"}) {
    EXPECT_FALSE(parse_integer(bad)) << bad;
  }
}

TEST(Text, RealsAndBooleans) {
  EXPECT_EQ(parse_real("+.5e1"), 5.0);
  for (const char* bad : {"", "1,5", "1.5f", "1e999"}) EXPECT_FALSE(parse_real(bad)) << bad;
  EXPECT_EQ(parse_boolean("Yes"), true);
  EXPECT_EQ(parse_boolean("OFF"), false);
  EXPECT_FALSE(parse_boolean("2").has_value());
}

TEST(Text, ByteSizes) {
  EXPECT_EQ(parse_byte_size("1.5GiB"), 3U << 29);
  EXPECT_EQ(parse_byte_size("2 MB"), 2'000'000U);
  EXPECT_EQ(parse_byte_size("4k"), 4096U);
  for (const char* bad : {"", "GiB", "-1", "1.5", "1,5GiB", "16EiB", "16.5EiB", "1 GiBs"}) {
    EXPECT_FALSE(parse_byte_size(bad)) << bad;
  }
  EXPECT_EQ(readable_byte_size(1536), "1.5 KiB");
  EXPECT_EQ(readable_byte_size(UINT64_MAX), "16 EiB");
}

TEST(Text, AnExactSizeParsesBack) {
  std::mt19937_64 random(7);
  for (int i = 0; i < 1000; ++i) {
    const std::uint64_t bytes = random() << (i % 64);
    ASSERT_EQ(parse_byte_size(exact_byte_size(bytes)), bytes);
  }
}

TEST(Suggestion, NamesTheNearestAndListsAllIfNoneIsClose) {
  const std::vector<std::string> names{"cpu", "cuda", "vulkan"};
  EXPECT_EQ(suggestion("CUAD", names), "; did you mean 'cuda'?");
  EXPECT_EQ(suggestion("metal", names), "; the nearest is 'cuda' (valid: cpu, cuda, vulkan)");
  EXPECT_EQ(suggestion("cpu", {}), "");
}

TEST(ReadFile, StopsAtItsLimitAndNamesTheFile) {
  using testing::HasSubstr, testing::ThrowsMessage;
  EXPECT_EQ(read_file("/dev/null", 0), "");
  EXPECT_THAT([] { read_file("/dev/zero", 1 << 20); },
              ThrowsMessage<Error>(HasSubstr("/dev/zero: it is larger than the limit of 1 MiB")));
  EXPECT_THAT([] { read_file("/", 1); }, ThrowsMessage<Error>(HasSubstr("cannot read /:")));
}

}  // namespace
}  // namespace gantry::support
