// Reads and writes numbers, booleans and sizes, the same in every locale.
// A parser takes the whole of its text, with no spaces around it, or returns nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::support {

std::string to_lower(std::string_view text);  // ASCII only.
std::string_view trim(std::string_view text);
// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

// Decimal, or hexadecimal after "0x", with an optional sign.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

// Such as "1", "-.5", "+2e-3", "inf" or "nan".
std::optional<double> parse_real(std::string_view text);

// true, yes, on or 1, and their opposites, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

// Such as "4096", "1.5GiB" or "2 MB". KiB and a bare K are 1024 bytes; kB is 1000.
std::optional<std::uint64_t> parse_byte_size(std::string_view text);

// For files: "2GiB", "1500". parse_byte_size gives the value back.
std::string exact_byte_size(std::uint64_t bytes);
// For people: "79.6 GiB", "512 B".
std::string readable_byte_size(std::uint64_t bytes);

}  // namespace gantry::support
