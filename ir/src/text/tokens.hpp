// Splits text into words, strings, punctuation and line ends. A `;` starts a comment.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gantry/error.hpp"

namespace gantry::ir {

class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return token_; }  // Empty at the end.
  std::uint32_t line() const { return line_; }

  std::string_view take() {
    const std::string_view token = token_;
    advance();
    return token;
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}'", token));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    const std::string found =
        token_.empty() || token_ == "\n" ? "the end of the line" : fmt::format("'{}'", token_);
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("IR text, line {}: expected {}, found {}", line_, expected, found));
  }

  bool at_digit() const { return !token_.empty() && token_[0] >= '0' && token_[0] <= '9'; }

  template <typename T>
  T number() {
    T value{};
    const bool is_hex = std::is_integral_v<T> && token_.starts_with("0x");
    if (!convert(token_.substr(is_hex ? 2 : 0), is_hex ? 16 : 10, value)) fail("a number");
    advance();
    return value;
  }

  std::string string() {
    if (token_.size() < 2 || token_.front() != '"' || token_.back() != '"') fail("a string");
    std::string text;
    for (std::size_t i = 1; i + 1 < token_.size(); ++i) {
      auto byte = static_cast<std::uint8_t>(token_[i]);
      if (byte == '\\') {
        if (!convert(token_.substr(i + 1, 2), 16, byte)) fail("two hex digits after a backslash");
        i += 2;
      }
      text += static_cast<char>(byte);
    }
    advance();
    return text;
  }

  // The position of the next token among `names`.
  template <typename T>
  T one_of(std::span<const std::string_view> names, std::string_view expected) {
    const auto found = std::ranges::find(names, token_);
    if (found == names.end()) fail(expected);
    advance();
    return static_cast<T>(found - names.begin());
  }

 private:
  template <typename T>
  static bool convert(std::string_view digits, int base, T& value) {
    const char* const begin = std::to_address(digits.begin());
    const char* const end = begin + digits.size();
    std::from_chars_result result{};
    if constexpr (std::is_integral_v<T>) {
      result = std::from_chars(begin, end, value, base);
    } else {
      result = std::from_chars(begin, end, value);
    }
    return result.ec == std::errc{} && result.ptr == end;
  }

  void skip_to(std::size_t position) { rest_.remove_prefix(std::min(position, rest_.size())); }

  void advance() {
    if (token_ == "\n") ++line_;
    skip_to(rest_.find_first_not_of(" \t\r"));
    if (rest_.starts_with(';')) skip_to(rest_.find('\n'));
    const std::size_t length =
        rest_.starts_with('"') ? std::min(rest_.find_first_of("\"\n", 1), rest_.size()) + 1
                               : std::max<std::size_t>(rest_.find_first_of(" \t\r\n;,:=@(){}"), 1);
    token_ = rest_.substr(0, length);
    skip_to(length);
  }

  std::string_view rest_;
  std::string_view token_;
  std::uint32_t line_ = 1;
};

}  // namespace gantry::ir
