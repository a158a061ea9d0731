#include "gantry/support/yaml.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "common/repeated.hpp"
#include "common/scratch.hpp"

namespace gantry::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

yaml::Node tree(std::string_view text) { return yaml::parse(text, "t.yaml"); }

std::string refusal(std::string_view text) {
  return failure_of([&] { tree(text); });
}

TEST(Yaml, NodesKnowTheirPlace) {
  const yaml::Node root = tree("a: 1\nb:\n  - x\n  - {c: y}\nd:\n\ne: 2\n");
  EXPECT_EQ(root.at("a").place(), "t.yaml:1:4");
  EXPECT_EQ(root.at("b").items()[1].at("c").place(), "t.yaml:4:9");
  EXPECT_EQ(root.at("d").place(), "t.yaml:5:1");
}

TEST(Yaml, TypedReadsIgnoreQuotesAndLetterCase) {
  const yaml::Node root = tree("a: '12'\nb: TRUE\nc: \"False\"\nd: 1.5\n");
  EXPECT_EQ(root.at("a").as_integer(), 12);
  EXPECT_TRUE(root.at("b").as_bool());
  EXPECT_FALSE(root.at("c").as_bool());
  EXPECT_EQ(failure_of([&] { root.at("d").as_integer(); }),
            "t.yaml:4:4: expected a whole number, found '1.5'");
  EXPECT_EQ(failure_of([&] { root.at("e"); }), "t.yaml:1:1: the key 'e' is missing");
}

TEST(Yaml, UnknownKeyGetsTheNearestName) {
  EXPECT_EQ(failure_of([] { tree("shape: 1\ndtpye: 2").check_keys({"shape", "dtype"}); }),
            "t.yaml:2:1: unknown key 'dtpye'; did you mean 'dtype'?");
}

TEST(Yaml, ReadsWhatEditorsSave) {
  const std::string plain = "# it's a [note\na: 'x'\nb: 2\n";
  std::string utf16 = "\xFF\xFE", utf16_big, utf32, utf32_big;
  for (const char c : plain) {
    utf16 += {c, '\0'};
    utf16_big += {'\0', c};
    utf32 += {c, '\0', '\0', '\0'};
    utf32_big += {'\0', '\0', '\0', c};
  }
  for (const std::string& text :
       {"\xEF\xBB\xBF" + plain, utf16, utf16_big, utf32, utf32_big, "---\n" + plain + "...\n",
        std::string("# note\r\na: 'x'\r\nb: 2\r\n"), std::string("# note\ra: x\rb: 2\r")}) {
    EXPECT_EQ(tree(text).at("a").as_string(), "x");
    EXPECT_EQ(tree(text).at("b").as_integer(), 2);
  }
  EXPECT_TRUE(tree("# nothing\n").is_null());
}

TEST(Yaml, OwnKeysBeatMergedOnesAndEarlierMergesBeatLater) {
  const yaml::Node root = tree("p: &p {a: 1, b: 1}\nq: &q {b: 2, c: 2}\nr: {<<: [*p, *q], a: 3}");
  const yaml::Node& merged = root.at("r");
  EXPECT_EQ(merged.entries().size(), 3);
  EXPECT_EQ(merged.at("a").as_integer(), 3);
  EXPECT_EQ(merged.at("b").as_integer(), 1);
  EXPECT_EQ(merged.at("c").as_integer(), 2);
}

TEST(Yaml, RefusesWhatWouldBeMisread) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"a: 1\nb: 2\n'a': 3", "t.yaml:3:1: the key 'a' is repeated; it is first given on line 1"},
      {"a: 1\n---\nb: 2", "t.yaml:2:1: a second document"},
      {"a: 1\nb: \"x\nc: 2\n", "t.yaml:2:4: this quote is never closed"},
      {"a: 'x\nb: 'y'\n", "t.yaml:1:4: this quote is never closed"},
      {"a: &a [*a]", "t.yaml:1:8: this alias is inside"},
      {"a:\n\tb: 1", "t.yaml:2:1: this line is indented with a tab"},
      {"a:\u00a0b", "t.yaml:1:3: this is a no-break space"},
      {"a: *b", "t.yaml:1:4: not valid YAML"},
      {"a: {<<: 1}", "t.yaml:1:9: expected a map"},
      {"[a]: 1", "t.yaml:1:1: expected a name as the key"},
      {"a: !include b", "t.yaml:1:4: the tag '!include'"},
      {"a: \"x\\0y\"", "t.yaml:1:4: text must not hold a zero byte"},
      {",", "t.yaml:1:1: "}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(refusal(text), StartsWith(std::string(message)));
}

TEST(Yaml, ABinaryFileIsCalledOne) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, int> cases[] = {
      {"\177ELF\2\1\1\0\n\tx"sv, 4},      {"\x93NUMPY\1\0v\0{"sv, 6},
      {"\x89PNG\r\n\x1a\n\0\0\0\r"sv, 8}, {"\1\0\0\0\2\0\0\0"sv, 0},
      {"\0\0\x80?\0\0\0@\0\0\0\0"sv, 8},  {"a\0:\0\0\0"sv, 4}};
  for (const auto& [bytes, place] : cases) {
    EXPECT_THAT(refusal(bytes), testing::EndsWith(fmt::format(
                                    "not a text file: it has binary data at byte {}", place)));
  }
}

TEST(Yaml, QuotesAndBracketsInTextAreText) {
  const std::string open = repeated("[", 100);
  const yaml::Node root = tree(fmt::format(
      "a: it's x{0}\nb: '{0}''s'\nc: \"\\\"{0}\"\nd: |\n  '{0}\n\n  \"\ne: \"one\n  two\" # '{0}\n",
      open));
  EXPECT_EQ(root.at("a").as_string(), "it's x" + open);
  EXPECT_EQ(root.at("b").as_string(), open + "'s");
  EXPECT_EQ(root.at("c").as_string(), '"' + open);
  EXPECT_EQ(root.at("d").as_string(), "'" + open + "\n\n\"\n");
  EXPECT_EQ(root.at("e").as_string(), "one two");
  EXPECT_EQ(tree("- |\n  'x\n- {\n\ta: 1}").items().size(), 2);
}

TEST(Yaml, AVariableIsTextInsideBracketsToo) {
  const yaml::Node root = tree(R"({a: ${N:-[1,2]?}, b: [x${A}${B:-}/y, "${", '${C}'], c: 1})");
  EXPECT_EQ(root.at("a").as_string(), "${N:-[1,2]?}");
  std::vector<std::string> texts;
  for (const yaml::Node& item : root.at("b").items()) texts.push_back(item.as_string());
  EXPECT_THAT(texts, testing::ElementsAre("x${A}${B:-}/y", "${", "${C}"));
  EXPECT_EQ(root.at("c").place(), "t.yaml:1:56");
}

TEST(Yaml, ControlCharactersAreNotTakenForAVariablesPunctuation) {
  EXPECT_EQ(tree(R"("${a\x15\u0013}")").as_string(), "${a\x15\x13}");
  EXPECT_EQ(tree(R"("$\x11-\x12")").as_string(), "$\x11-\x12");
  EXPECT_EQ(tree("${a\x15}").as_string(), "${a\x15}");
}

TEST(Yaml, NestingStopsAtTheLimit) {
  EXPECT_TRUE(tree(repeated("[", 64) + repeated("]", 64)).is_sequence());
  EXPECT_TRUE(tree(repeated("- ", 64) + "x").is_sequence());
  const std::string deep = repeated("[", 40) + "{}" + repeated("]", 40);
  for (const std::string& text : {repeated("[", 65) + repeated("]", 65), repeated("- ", 65),
                                  std::string(4'000'000, '['), repeated("[\"]\",", 500'000),
                                  "a: &a " + fmt::format(fmt::runtime(deep), "x") +
                                      "\nb: " + fmt::format(fmt::runtime(deep), "*a")}) {
    EXPECT_THAT(refusal(text), HasSubstr("limit of 64 levels"));
  }
}

TEST(Yaml, SizeAndExpansionStopAtTheirLimits) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 50; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  const std::string long_text =
      "- &a " + std::string(100'000, 'x') + "\n" + repeated("- *a\n", 1000);
  for (const std::string& text : {bomb, long_text, "[" + repeated("1,", 1'100'000) + "]"}) {
    EXPECT_THAT(refusal(text), HasSubstr("limit of 1000000 nodes"));
  }
  EXPECT_THAT(refusal(std::string(yaml::kMaxBytes + 1, ' ')), HasSubstr("limit of 4 MiB"));
}

TEST(Yaml, AnyTextGivesATreeOrAPlace) {
  constexpr std::string_view kPieces[] = {"[",    "]",  "{",  "}", ",",   ": ",  "- ", "? ", "\n",
                                          "\n  ", " ",  "\t", "a", "b",   "&a ", "*a", "<<", "'",
                                          "\"",   "\\", "#",  "|", "---", "!",   "%"};
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto count = random() % 12; count > 0; --count)
      text += kPieces[random() % std::size(kPieces)];
    ASSERT_THAT(refusal(text), testing::AnyOf("(no failure)", StartsWith("t.yaml:"))) << text;
  }
}

}  // namespace
}  // namespace gantry::test
