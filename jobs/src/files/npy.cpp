// NumPy's format: magic, version, a Python dict with the layout, then the elements.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "files/formats.hpp"
#include "gantry/names.hpp"
#include "gantry/support/text.hpp"

namespace gantry::jobs {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t kMaxHeaderBytes = 1 << 20;
constexpr std::size_t kHeaderAlignment = 64;

constexpr auto kTypeCodes = std::to_array<Named<gantry_dtype>>({
    {GANTRY_DTYPE_INT8, "i1"},
    {GANTRY_DTYPE_UINT8, "u1"},
    {GANTRY_DTYPE_INT16, "i2"},
    {GANTRY_DTYPE_UINT16, "u2"},
    {GANTRY_DTYPE_INT32, "i4"},
    {GANTRY_DTYPE_UINT32, "u4"},
    {GANTRY_DTYPE_INT64, "i8"},
    {GANTRY_DTYPE_UINT64, "u8"},
    {GANTRY_DTYPE_FLOAT16, "f2"},
    {GANTRY_DTYPE_FLOAT32, "f4"},
    {GANTRY_DTYPE_FLOAT64, "f8"},
    {GANTRY_DTYPE_COMPLEX64, "c8"},
    {GANTRY_DTYPE_COMPLEX128, "c16"},
    {GANTRY_DTYPE_BOOL, "b1"},
});

// What NumPy calls the types that are refused, by the start of their code.
std::string_view refused_type_name(std::string_view code) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"O", "object"},     {"U", "str"},         {"S", "bytes"},      {"V", "void"},
      {"M", "datetime64"}, {"m", "timedelta64"}, {"f16", "float128"}, {"c32", "complex256"}};
  for (const auto& [start, name] : kNames) {
    if (code.starts_with(start)) return name;
  }
  return "unknown";
}

// Reads text such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
class NpyHeaderParser {
 public:
  explicit NpyHeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    std::vector<std::string_view> missing = {"descr", "fortran_order", "shape"};
    expect("{");
    read_items("}", [&] {
      const std::string_view key = read_string();
      if (std::erase(missing, key) == 0) fail(fmt::format("unexpected key '{:.40}'", key));
      expect(":");
      if (key == "descr") read_type();
      if (key == "fortran_order") read_order();
      if (key == "shape") read_shape();
    });
    if (!missing.empty()) fail(fmt::format("no '{}'", missing.front()));
    return header_;
  }

 private:
  [[noreturn]] static void fail(std::string_view cause) {
    fail_io(fmt::format("its .npy header is damaged: {}", cause));
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected {}", token));
  }

  std::string_view read_until(std::string_view stops) {
    const std::string_view text = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(text.size());
    return text;
  }

  template <typename ReadItem>
  void read_items(std::string_view closer, ReadItem read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view read_string() {
    if (!accept("'") && !accept("\"")) fail("expected a quoted string");
    const std::string_view text = read_until("'\"");
    if (!accept("'") && !accept("\"")) fail("a quote is never closed");
    return text;
  }

  void read_type() {
    if (accept("[")) fail_io("it has a structured dtype; only numeric arrays are read");
    const std::string_view descr = read_string();
    header_.big_endian = descr.starts_with('>');
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    const std::optional<gantry_dtype> dtype = value_named(kTypeCodes, code);
    if (!dtype) {
      fail_io(fmt::format("its dtype, {} ('{:.40}'), is not supported", refused_type_name(code),
                          descr));
    }
    header_.layout.dtype = *dtype;
  }

  void read_order() {
    header_.fortran_order = accept("True");
    if (!header_.fortran_order) expect("False");
  }

  void read_shape() {
    expect("(");
    read_items(")", [&] {
      const auto size = support::parse_unsigned(support::trim(read_until("L,)")));
      if (!size) fail("a size is not a whole number");
      accept("L");  // Python 2 wrote this after long integers.
      header_.layout.shape.push_back(*size);
    });
  }

  std::string_view rest_;
  NpyHeader header_;
};

// Reads elements whose first axis is contiguous, and puts each in its row-major place.
void read_fortran_order(InputFile& file, NdArray& array) {
  constexpr std::size_t kChunkBytes = 1 << 20;
  struct Axis {
    std::uint64_t size;
    std::uint64_t stride;
    std::uint64_t index = 0;
  };
  const std::size_t width = size_of(array.layout().dtype);
  std::vector<Axis> axes;
  std::uint64_t stride = array.bytes().size();
  for (const std::uint64_t size : array.layout().shape) {
    if (size > 1) axes.push_back({size, stride /= size});
  }

  std::byte* const elements = array.bytes().data();
  std::uint64_t place = 0;
  while (file.remaining() > 0) {
    const std::string chunk = file.read_text(std::min(kChunkBytes, file.remaining()));
    for (std::size_t at = 0; at < chunk.size(); at += width) {
      std::memcpy(elements + place, &chunk[at], width);
      for (Axis& axis : axes) {
        place += axis.stride;
        if (++axis.index < axis.size) break;
        place -= axis.stride * axis.size;
        axis.index = 0;
      }
    }
  }
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  if (file.remaining() < kNpyMagic.size() || file.read_text(kNpyMagic.size()) != kNpyMagic) {
    fail_io("it is not a .npy file");
  }
  const int version = static_cast<unsigned char>(file.read_text(2)[0]);
  if (version < 1 || version > 3) fail_io(fmt::format(".npy version {} is not known", version));
  std::uint32_t size = 0;
  file.read(std::as_writable_bytes(std::span{&size, 1}).first(version == 1 ? 2 : 4));
  if (size > kMaxHeaderBytes) {
    fail_io(fmt::format("its header of {} bytes passes the limit of {}", size, kMaxHeaderBytes));
  }
  NpyHeader header = NpyHeaderParser(file.read_text(size)).parse();
  if (const std::uint64_t bytes = header.layout.byte_size(); bytes != file.remaining()) {
    fail_io(fmt::format("the file is {}: {} takes {} bytes, and {} follow the header",
                        bytes > file.remaining() ? "truncated" : "too long",
                        header.layout.to_string(), bytes, file.remaining()));
  }
  return header;
}

void NpyHeader::fix_byte_order(std::span<std::byte> elements) const {
  if (!big_endian) return;
  const std::size_t width = size_of(scalar_of(layout.dtype));
  for (std::size_t at = 0; at < elements.size(); at += width) {
    std::ranges::reverse(elements.subspan(at, width));
  }
}

void read_npy(InputFile& file, const ArraySink& sink) {
  const NpyHeader header = read_npy_header(file);
  NdArray* array = sink(header.layout);
  if (!array) return;
  if (header.fortran_order) {
    read_fortran_order(file, *array);
  } else {
    file.read(array->bytes());
  }
  header.fix_byte_order(array->bytes());
}

void write_npy_header(std::FILE* file, const ArrayLayout& layout) {
  const auto& [dtype, shape] = layout;
  std::string dict = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 size_of(dtype) == 1 ? '|' : '<', name_in(kTypeCodes, dtype),
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  std::string header = std::string(kNpyMagic) + '\1' + '\0';
  const std::size_t unpadded = header.size() + sizeof(std::uint16_t) + dict.size() + 1;
  dict.append(-unpadded % kHeaderAlignment, ' ') += '\n';
  if (dtype == GANTRY_DTYPE_NONE || dict.size() > UINT16_MAX) {
    fail_io(fmt::format("a .npy file cannot hold {:.80}", layout.to_string()));
  }
  header += {static_cast<char>(dict.size()), static_cast<char>(dict.size() >> 8)};
  header += dict;
  write_bytes(file, std::as_bytes(std::span{header}));
}

}  // namespace gantry::jobs
