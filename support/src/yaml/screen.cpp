#include "screen.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tree.hpp"

namespace gantry::yaml {
namespace {

class Screen {
 public:
  Screen(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  void run() {
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (c == '\n' && depth_ == 0) start_block_line();
      if (!is_one_of(at_, kBlanks)) visit(c);
    }
  }

 private:
  static constexpr std::string_view kBlanks = " \t\r\n";

  void start_block_line() {
    in_plain_scalar_ = false;
    const std::size_t first = text_.find_first_not_of(" \t", at_ + 1);
    if (is_one_of(first, "#\r\n") || text_.find_first_not_of(' ', at_ + 1) == first) return;
    ++at_;
    fail_at(file_, position(), "this line is indented with a tab; YAML takes only spaces");
  }

  // Each case leaves `at_` on the last character that it consumed.
  void visit(char c) {
    const bool starts_token = !in_plain_scalar_;
    if (text_.substr(at_).starts_with("\xC2\xA0") && (starts_token || is_one_of(at_ - 1, ":-"))) {
      fail_at(file_, position(), "this is a no-break space (U+00A0); YAML takes only plain spaces");
    } else if (c == '#' && (starts_token || is_one_of(at_ - 1, kBlanks))) {
      skip_until("\n");
    } else if ((c == '[' || c == '{') && (starts_token || depth_ > 0)) {
      if (++depth_ > kMaxDepth) fail_too_deep(file_, position());
      if (++collections_ > kMaxNodes) fail_too_many_nodes(file_, position());
      in_plain_scalar_ = false;
    } else if ((c == ']' || c == '}') && depth_ > 0) {
      --depth_;
      in_plain_scalar_ = false;
    } else if (c == ',' && depth_ > 0) {
      if (++items_ > kMaxNodes) fail_too_many_nodes(file_, position());
      in_plain_scalar_ = false;
    } else if (c == ':' && (starts_token || is_one_of(at_ + 1, kBlanks))) {
      in_plain_scalar_ = false;
    } else if (starts_token) {
      start_token(c);
    }
  }

  void start_token(char c) {
    if (c == '"' || c == '\'') {
      skip_quoted(c);
    } else if (c == '&' || c == '!') {
      skip_until(" \t\r\n,[]{}");
    } else if ((c == '|' || c == '>') && depth_ == 0) {
      skip_block_scalar();
    } else {
      in_plain_scalar_ = (c != '-' && c != '?') || !is_one_of(at_ + 1, kBlanks);
    }
  }

  void skip_until(std::string_view stops) {
    at_ = std::min(text_.find_first_of(stops, at_), text_.size()) - 1;
  }

  void skip_quoted(char quote) {
    std::size_t end = at_ + 1;
    for (; end < text_.size(); ++end) {
      if (text_.substr(end).starts_with(quote == '"' ? "\\" : "''")) {
        ++end;
      } else if (text_[end] == quote) {
        break;
      }
    }
    // A later line's opening quote has text right after it, which no closing quote has.
    const bool spans_lines = text_.substr(at_, end - at_).find('\n') != std::string_view::npos;
    if (end >= text_.size() || (spans_lines && !is_one_of(end + 1, " \t\r\n,]}"))) {
      fail_at(file_, position(), "this quote is never closed");
    }
    at_ = end;
  }

  // Skips the lines that are indented further than the present one.
  void skip_block_scalar() {
    const std::size_t start = line_start();
    const bool has_key = text_.find_first_not_of(" -", start) != at_;
    const std::size_t indent = text_.find_first_not_of(has_key ? " -" : " ", start) - start;
    for (skip_until("\n"); at_ + 2 < text_.size(); skip_until("\n")) {
      const std::size_t next = at_ + 2;
      const std::size_t first = text_.find_first_not_of(' ', next);
      if (first - next <= indent && !is_one_of(first, "\r\n")) return;
      at_ = next;
    }
  }

  // The end of the text counts as any of `set`.
  bool is_one_of(std::size_t index, std::string_view set) const {
    return index >= text_.size() || set.find(text_[index]) != std::string_view::npos;
  }

  std::size_t line_start() const { return text_.rfind('\n', at_) + 1; }

  Position position() const {
    return {static_cast<std::uint32_t>(std::ranges::count(text_.substr(0, at_), '\n') + 1),
            static_cast<std::uint32_t>(at_ - line_start() + 1)};
  }

  std::string_view text_;
  const std::string& file_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
  std::size_t collections_ = 0;
  std::size_t items_ = 0;
  bool in_plain_scalar_ = false;
};

struct Encoding {
  std::size_t unit_size;
  bool is_big_endian;
};

// YAML text starts with a byte order mark or with an ASCII character.
Encoding encoding_of(std::string_view bytes) {
  const auto is_zero = [&](std::size_t at) { return at < bytes.size() && bytes[at] == '\0'; };
  if (is_zero(0) && is_zero(1)) return {4, true};
  if (is_zero(0) || bytes.starts_with("\xFE\xFF")) return {2, true};
  if (!is_zero(1) && !bytes.starts_with("\xFF\xFE")) return {1, false};
  return {is_zero(2) && is_zero(3) ? 4U : 2U, false};
}

}  // namespace

void check_is_text(std::string_view bytes, const std::string& file) {
  constexpr std::uint32_t kLastCharacter = 0x10FFFF;
  const auto [size, is_big_endian] = encoding_of(bytes);
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    std::uint32_t unit = 0;
    for (std::size_t i = 0; i < size; ++i) {
      unit = unit << 8 | static_cast<unsigned char>(bytes[at + (is_big_endian ? i : size - 1 - i)]);
    }
    if (unit >= '\t' && unit <= kLastCharacter) continue;
    fail_at(file, {}, fmt::format("this is not a text file: it has binary data at byte {}", at));
  }
}

void screen(std::string text, const std::string& file) {
  // With no zero bytes and no byte order mark, the syntax reads the same in every encoding.
  std::erase(text, '\0');
  text.erase(0, text.find_first_not_of("\xEF\xBB\xBF\xFE\xFF"));
  Screen(text, file).run();
}

}  // namespace gantry::yaml
