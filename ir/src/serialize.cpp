// After a signature and a version come the module's fields in the order that `transfer` lists them.
// Numbers are LEB128, and a list or string starts with its length.
#include "gantry/ir/serialize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <concepts>
#include <limits>
#include <type_traits>

#include "gantry/error.hpp"
#include "gantry/ir/verify.hpp"

namespace gantry::ir {
namespace {

constexpr std::string_view kSignature = "GantryIR";
constexpr std::uint32_t kVersion = 2;  // Changes with any field, operation or type.

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T, typename Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

// One description of each struct serves both the writer and the reader.
void transfer(auto& archive, MaybeConst<Location> auto& it) {
  archive(it.file, it.line, it.column);
}
void transfer(auto& archive, MaybeConst<Block> auto& it) {
  archive(it.parameters, it.instructions, it.yields);
}
void transfer(auto& archive, MaybeConst<Instruction> auto& it) {
  archive(it.op, it.operands, it.results, it.location);
  archive.sparse(it.index, it.immediate, it.no_signed_wrap, it.is_volatile, it.name, it.cases,
                 it.blocks);
}
void transfer(auto& archive, MaybeConst<Variable> auto& it) {
  archive(it.name, it.pointer_type, it.size, it.alignment, it.location);
}
void transfer(auto& archive, MaybeConst<Constant> auto& it) {
  archive(it.name, it.bytes, it.alignment);
}
void transfer(auto& archive, MaybeConst<Field> auto& it) { archive(it.offset, it.count, it.dtype); }
void transfer(auto& archive, MaybeConst<Parameter> auto& it) {
  archive(it.kind, it.name, it.type_name, it.dtype, it.vector_width, it.size, it.alignment,
          it.fields, it.hidden, it.hidden_index, it.opaque);
}
void transfer(auto& archive, MaybeConst<ReportSite> auto& it) {
  archive(it.kind, it.message, it.value_count, it.location);
}
void transfer(auto& archive, MaybeConst<Function> auto& it) {
  archive(it.name, it.is_kernel, it.parameters, it.variables, it.types, it.body, it.location);
  for (auto& size : it.required_local_size) archive(size);
}
void transfer(auto& archive, MaybeConst<Module> auto& it) {
  archive(it.files, it.constants, it.functions, it.report_sites, it.relaxed_math);
}

class ByteWriter {
 public:
  explicit ByteWriter(std::string& bytes) : bytes_(bytes) {}

  void operator()(const auto&... fields) { (write(fields), ...); }

  // Fields that are mostly zero or empty: a bit for each, then those that are not.
  void sparse(const auto&... fields) {
    unsigned present = 0;
    unsigned bit = 0;
    ((present |= unsigned{is_set(fields)} << bit++), ...);
    write(present);
    ((is_set(fields) ? write(fields) : void()), ...);
  }

 private:
  template <typename T>
  static bool is_set(const T& field) {
    if constexpr (Number<T>) {
      return field != T{};
    } else {
      return !field.empty();
    }
  }

  template <typename T>
  void write(const T& field) {
    if constexpr (Number<T>) {
      auto rest = static_cast<std::uint64_t>(field);
      for (; rest >= 0x80; rest >>= 7) bytes_ += static_cast<char>(rest | 0x80);
      bytes_ += static_cast<char>(rest);
    } else if constexpr (std::same_as<T, std::string>) {
      write(field.size());
      bytes_ += field;
    } else if constexpr (std::ranges::range<T>) {
      write(field.size());
      for (const auto& element : field) write(element);
    } else {
      transfer(*this, field);
    }
  }

  std::string& bytes_;
};

// The largest number that a field can hold. A C enumeration holds only its enumerators.
template <typename T>
constexpr std::uint64_t largest() {
  if constexpr (std::same_as<T, gantry_dtype>) {
    return GANTRY_DTYPE_BOOL;
  } else if constexpr (std::same_as<T, gantry_parameter_kind>) {
    return GANTRY_PARAMETER_LOCAL;
  } else if constexpr (std::same_as<T, gantry_hidden>) {
    return GANTRY_HIDDEN_IMAGE_LAYOUT;
  } else if constexpr (std::same_as<T, gantry_opaque>) {
    return GANTRY_OPAQUE_IMAGE_2D_ARRAY;
  } else if constexpr (std::same_as<T, gantry_report_kind>) {
    return GANTRY_REPORT_PRINT;
  } else if constexpr (std::is_enum_v<T>) {
    return largest<std::underlying_type_t<T>>();
  } else {
    return std::numeric_limits<T>::max();
  }
}

class ByteReader {
 public:
  ByteReader(std::string_view bytes, std::size_t position) : bytes_(bytes), position_(position) {}

  void operator()(auto&... fields) { (read(fields), ...); }

  void sparse(auto&... fields) {
    const std::uint64_t present = number((1U << sizeof...(fields)) - 1);
    unsigned bit = 0;
    (((present >> bit++ & 1) != 0 ? read(fields) : void()), ...);
  }

  void finish() const { require(position_ == bytes_.size(), "bytes follow the end"); }

 private:
  void require(bool holds, std::string_view fault) const {
    if (holds) return;
    throw Error(GANTRY_ERROR_COMPILE, fmt::format("damaged IR at byte {}: {}", position_, fault));
  }

  std::uint64_t number(std::uint64_t limit) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(position_ < bytes_.size(), "it ends early");
      const std::uint64_t byte = static_cast<std::uint8_t>(bytes_[position_++]);
      require(shift < 63 || byte <= 1, "a number is too long");
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    require(value <= limit, "a number is out of range");
    return value;
  }

  std::size_t length() {
    const std::uint64_t count = number(largest<std::uint64_t>());
    require(count <= bytes_.size() - position_, "it ends early");
    return count;
  }

  template <typename T>
  void read(T& field) {
    if constexpr (Number<T>) {
      field = static_cast<T>(number(largest<T>()));
    } else if constexpr (std::same_as<T, std::string>) {
      const std::size_t size = length();
      field = bytes_.substr(position_, size);
      position_ += size;
    } else if constexpr (std::ranges::range<T>) {
      // Memory follows what has been read, not what a length claims.
      const std::size_t count = length();
      field.reserve(std::min<std::size_t>(count, 64));
      while (field.size() < count) read(field.emplace_back());
    } else if constexpr (std::same_as<T, Block>) {
      require(depth_++ <= kMaxNesting, "blocks nest too deeply");
      transfer(*this, field);
      --depth_;
    } else {
      transfer(*this, field);
    }
  }

  std::string_view bytes_;
  std::size_t position_;
  unsigned depth_ = 0;
};

}  // namespace

std::string serialize(const Module& module) {
  std::string bytes{kSignature};
  ByteWriter{bytes}(kVersion, module);
  return bytes;
}

Module deserialize(std::string_view bytes) {
  if (!bytes.starts_with(kSignature)) throw Error(GANTRY_ERROR_COMPILE, "this is not Gantry IR");
  ByteReader reader{bytes, kSignature.size()};
  std::uint32_t version = 0;
  reader(version);
  if (version != kVersion) {
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("the IR has version {}, but this build reads {}", version, kVersion));
  }
  Module module;
  reader(module);
  reader.finish();
  verify(module);
  return module;
}

}  // namespace gantry::ir
