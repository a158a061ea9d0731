// Values as bytes, for cache entries and bundles. Numbers are little-endian, and a string or a list
// starts with its length. A struct takes part by having `static auto fields(auto& self)`, a tuple
// of references.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "gantry/error.hpp"
#include "store/enumerations.hpp"

struct gantry_argument_origin;

namespace gantry::core {

static_assert(std::endian::native == std::endian::little);

// What is stored as it lies in memory. The two structs have no padding.
template <typename T>
concept PlainValue = std::is_integral_v<T> || std::is_enum_v<T> || std::same_as<T, gantry_range> ||
                     std::same_as<T, gantry_argument_origin>;

class Writer {
 public:
  void operator()(const auto&... values) { (write(values), ...); }

  std::string bytes;

 private:
  template <typename T>
  void write(const T& value) {
    if constexpr (PlainValue<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::convertible_to<T, const char*>) {
      const char* const text = value;
      write(std::string_view(text != nullptr ? text : ""));
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      write(std::uint64_t{value.size()});
      bytes += value;
    } else if constexpr (std::ranges::range<T>) {
      write(std::uint64_t{std::size(value)});
      for (const auto& element : value) write(element);
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else {
      std::apply(*this, T::fields(value));
    }
  }
};

// Throws GANTRY_ERROR_INVALID_ARGUMENT if the bytes run out, or hold an unknown enumerator. Lists
// grow as they are read, so a false length costs nothing.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (read(values), ...); }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "its data is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  void read(T& value) {
    if constexpr (std::same_as<T, bool>) {
      value = take(1).front() != 0;
    } else if constexpr (std::is_enum_v<T>) {
      std::make_unsigned_t<T> code = 0;
      read(code);
      if (code > static_cast<decltype(code)>(last_enumerator(T{}))) {
        throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                    "its data has an unknown code, " + std::to_string(code));
      }
      value = static_cast<T>(code);
    } else if constexpr (PlainValue<T>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (std::ranges::range<T>) {
      std::uint64_t size = 0;
      read(size);
      if constexpr (std::same_as<T, std::string>) {
        value = take(size);
      } else if constexpr (requires { typename T::mapped_type; }) {
        for (typename T::key_type key; size-- != 0; read(value[key])) read(key);
      } else {
        while (size-- != 0) read(value.emplace_back());
      }
    } else {
      std::apply(*this, T::fields(value));
    }
  }

  std::string_view rest_;
};

std::string encode(const auto&... values) {
  Writer writer;
  writer(values...);
  return std::move(writer.bytes);
}

template <typename T>
T decode(std::string_view bytes) {
  T value{};
  Reader{bytes}(value);
  return value;
}

}  // namespace gantry::core
