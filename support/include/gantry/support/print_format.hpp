// The format strings of OpenCL C's printf, which the front end reads and the runtime fills in.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::support {

inline constexpr unsigned kMaxPrintWidth = 4096;  // Also of a precision.

// As in "%-8.3v4hlf".
struct Conversion {
  std::string flags;
  unsigned width = 0;
  std::optional<unsigned> precision;
  unsigned components = 1;
  unsigned bits = 32;  // As the length says.
  char letter = 'd';

  bool is_real() const;
  std::string spelling() const;
};

// Plain text, and the conversion that follows it unless the format ends there.
struct PrintPiece {
  std::string text;
  std::optional<Conversion> conversion;
};

using PrintFormat = std::vector<PrintPiece>;

// Throws an Error that quotes the first malformed conversion.
PrintFormat parse_print_format(std::string_view format);
std::string spelling_of(const PrintFormat& format);
// What "%s" makes of `text`.
std::string padded(const Conversion& conversion, std::string_view text);

// The numbers that the format converts.
std::size_t value_count(const PrintFormat& format);
// `values` are as GANTRY_REPORT_PRINT has them. The result does not depend on the locale.
std::string printed(const PrintFormat& format, std::span<const std::uint64_t> values);

}  // namespace gantry::support
