#include "gantry/support/print_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cstdio>
#include <utility>

#include "gantry/error.hpp"

namespace gantry::support {
namespace {

// Longer ones first. The last two are C's, which kernels use for `long` and `size_t`.
constexpr auto kLengths = std::to_array<std::pair<std::string_view, unsigned>>(
    {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}});

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool skip_prefix(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

// Stops growing just past the limit.
unsigned take_count(std::string_view& rest) {
  unsigned count = 0;
  for (; !rest.empty() && is_one_of(rest[0], "0123456789"); rest.remove_prefix(1)) {
    count = std::min(count * 10 + static_cast<unsigned>(rest[0] - '0'), kMaxPrintWidth + 1);
  }
  return count;
}

// `rest` starts after the percent sign.
Conversion take_conversion(std::string_view& rest) {
  const std::string_view start = rest;
  Conversion conversion;
  for (; !rest.empty() && is_one_of(rest[0], "-+ #0"); rest.remove_prefix(1)) {
    if (!is_one_of(rest[0], conversion.flags)) conversion.flags += rest[0];
  }
  conversion.width = take_count(rest);
  if (skip_prefix(rest, ".")) conversion.precision = take_count(rest);
  const bool is_vector = skip_prefix(rest, "v");
  if (is_vector) conversion.components = take_count(rest);
  for (const auto& [length, bits] : kLengths) {
    if (!skip_prefix(rest, length)) continue;
    conversion.bits = bits;
    break;
  }
  conversion.letter = rest.empty() ? '\0' : rest[0];
  rest = rest.substr(rest.empty() ? 0 : 1);

  const auto require = [&](bool holds, std::string_view fault) {
    if (holds) return;
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("'%{}' {}", start.substr(0, start.size() - rest.size()), fault));
  };
  require(is_one_of(conversion.letter, is_vector ? "diouxXaAeEfFgG" : "diouxXaAeEfFgGcsp"),
          "is not a conversion of OpenCL C's printf");
  require(
      !is_vector || std::ranges::count(std::array{2U, 3U, 4U, 8U, 16U}, conversion.components) != 0,
      "must have 2, 3, 4, 8 or 16 components");
  require(std::max(conversion.width, conversion.precision.value_or(0)) <= kMaxPrintWidth,
          fmt::format("has a width or precision above {}", kMaxPrintWidth));
  return conversion;
}

// "%-8.3": what C and OpenCL C have in common.
std::string layout_of(const Conversion& conversion) {
  return fmt::format("%{}{}{}", conversion.flags,
                     conversion.width != 0 ? std::to_string(conversion.width) : "",
                     conversion.precision ? fmt::format(".{}", *conversion.precision) : "");
}

// For this thread, for as long as it lives.
class PlainLocale {
 public:
  PlainLocale() = default;
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { freelocale(uselocale(outer_)); }

 private:
  locale_t outer_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

// `format` is made from a checked conversion, and never holds a user's text.
std::string c_printed(const std::string& format, auto number) {
  std::array<char, 2 * std::size_t{kMaxPrintWidth}> text;
  const int size = std::snprintf(text.data(), text.size(), format.c_str(), number);
  return {text.data(), static_cast<std::size_t>(std::max(size, 0))};
}

std::string printed_number(const Conversion& conversion, std::uint64_t bits) {
  const char letter = conversion.letter;
  if (letter == 'c' || letter == 'p') {
    return padded(
        {conversion.flags, conversion.width},
        letter == 'c' ? std::string(1, static_cast<char>(bits)) : fmt::format("{:#x}", bits));
  }
  if (conversion.is_real()) {
    const double single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return c_printed(layout_of(conversion) + letter,
                     conversion.bits == 64 ? std::bit_cast<double>(bits) : single);
  }
  const std::string format = layout_of(conversion) + "ll" + letter;
  const unsigned unused = 64 - conversion.bits;
  const unsigned long long at_top = bits << unused;
  return is_one_of(letter, "di") ? c_printed(format, static_cast<long long>(at_top) >> unused)
                                 : c_printed(format, at_top >> unused);
}

}  // namespace

bool Conversion::is_real() const { return is_one_of(letter, "aAeEfFgG"); }

std::string Conversion::spelling() const {
  return fmt::format("{}{}{}{}", layout_of(*this),
                     components != 1 ? fmt::format("v{}", components) : "",
                     bits == 8    ? "hh"
                     : bits == 16 ? "h"
                     : bits == 64 ? "l"
                                  : "",
                     letter);
}

PrintFormat parse_print_format(std::string_view format) {
  PrintFormat pieces(1);
  while (!format.empty()) {
    if (skip_prefix(format, "%%")) {
      pieces.back().text += '%';
    } else if (skip_prefix(format, "%")) {
      pieces.back().conversion = take_conversion(format);
      pieces.emplace_back();
    } else {
      pieces.back().text += format[0];
      format.remove_prefix(1);
    }
  }
  return pieces;
}

std::string spelling_of(const PrintFormat& format) {
  std::string spelling;
  for (const auto& [text, conversion] : format) {
    for (const char c : text) spelling.append(c == '%' ? 2 : 1, c);
    if (conversion) spelling += conversion->spelling();
  }
  return spelling;
}

std::string padded(const Conversion& conversion, std::string_view text) {
  std::string result(text.substr(0, conversion.precision.value_or(text.size())));
  const std::size_t gap = conversion.width - std::min<std::size_t>(conversion.width, result.size());
  return result.insert(is_one_of('-', conversion.flags) ? result.size() : 0, gap, ' ');
}

std::size_t value_count(const PrintFormat& format) {
  std::size_t count = 0;
  for (const PrintPiece& piece : format)
    count += piece.conversion ? piece.conversion->components : 0;
  return count;
}

std::string printed(const PrintFormat& format, std::span<const std::uint64_t> values) {
  const PlainLocale locale;
  std::string result;
  std::size_t next = 0;
  for (const auto& [text, conversion] : format) {
    result += text;
    for (unsigned i = 0; conversion && i < conversion->components; ++i) {
      if (i != 0) result += ',';
      result += printed_number(*conversion, values[next++]);
    }
  }
  return result;
}

}  // namespace gantry::support
