// Plain values between Python and C++: text, paths, shapes, enumerations and element types.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/names.hpp"
#include "gantry/native.hpp"
#include "interpreter.hpp"

namespace gantry::python {

template <std::size_t N>
struct Hint {
  constexpr Hint(const char (&given)[N]) { std::copy_n(given, N, text); }
  char text[N]{};
};

constexpr bool is_anything(PyObject* /*object*/) { return true; }

// Any object, which signatures and stubs show as the type `Shown`.
template <Hint Shown>
class As : public nb::object {
  NB_OBJECT_DEFAULT(As, object, Shown.text, is_anything)
  As(nb::object value) : object(std::move(value)) {}
};

using ArrayLike = As<"gantry.hints.ArrayLike">;
using BytesLike = As<"str | bytes">;
using DTypeLike = As<"gantry.hints.DTypeLike">;
using HandlesLike = As<"collections.abc.Mapping[str, int]">;
using PathLike = As<"gantry.hints.PathLike">;
using ShapeLike = As<"gantry.hints.ShapeLike">;
using ShapeTuple = As<"tuple[int, ...]">;
using StrList = As<"list[str]">;
using Strings = As<"collections.abc.Iterable[str]">;
using ValueLike = As<"gantry.hints.Value">;

// Bytes that are not UTF-8 are shown as escapes.
nb::str to_str(std::string_view text);
nb::object to_str_or_none(const char* text);
nb::object to_list(const std::vector<std::string>& texts);

// `text` is a str or bytes. The first stays valid while that does.
std::string_view bytes_from(nb::handle text);
std::string text_from(nb::handle text);  // Refuses a null character, at which C would cut it.
std::string path_from(nb::handle path);
std::string setting_from(nb::handle value);  // As a file would spell it.
// None is an empty list, and a lone string a list of one.
std::vector<std::string> texts_from(nb::handle list,
                                    std::string (*convert)(nb::handle) = text_from);

// `what` is for messages.
std::uint64_t size_from(nb::handle number, const char* what);

using Shape = std::vector<std::uint64_t>;
Shape shape_from(nb::handle shape);
nb::object to_tuple(const Shape& shape);
std::uint64_t count_of(const Shape& shape);  // Saturates.

// Names and their handles, valid while this is.
class NativeHandles {
 public:
  explicit NativeHandles(nb::handle mapping);
  const std::vector<NativeHandle>& get() const { return handles_; }

 private:
  std::vector<std::string> names_;
  std::vector<NativeHandle> handles_;
};

// An enumeration is a StrEnum whose values are Gantry's own spellings, so plain strings work too.
void define_enum(nb::handle module, const char* name, const char* doc,
                 const std::vector<std::string>& values);
nb::object enum_member(const char* type, std::string_view value);
[[noreturn]] void refuse_name(nb::handle value, const char* what,
                              const std::vector<std::string>& names);

template <typename Enum, std::size_t N>
Enum enum_from(const std::array<Named<Enum>, N>& names, nb::handle value, const char* what) {
  const auto found =
      PyUnicode_Check(value.ptr()) ? value_named(names, bytes_from(value)) : std::nullopt;
  if (!found) refuse_name(value, what, all_names(names));
  return *found;
}

// What an array holds: numbers, or records, which to Gantry are untyped bytes.
struct Element {
  static Element from(nb::handle dtype);

  std::uint64_t size() const { return record ? record_size : size_of(dtype); }
  // How many of the buffer's elements make `count` of these. Saturates.
  std::uint64_t units(std::uint64_t count) const;
  nb::object numpy_dtype() const;

  gantry_dtype dtype = GANTRY_DTYPE_NONE;
  nb::object record{};  // A record's NumPy dtype.
  std::uint64_t record_size = 0;
};

}  // namespace gantry::python
