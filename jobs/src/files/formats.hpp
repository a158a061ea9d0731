// The formats of files that describe their own layout.
#ifndef GANTRY_JOBS_FILES_FORMATS_HPP
#define GANTRY_JOBS_FILES_FORMATS_HPP

#include <functional>
#include <string_view>

#include "gantry/ndarray.hpp"
#include "gantry/support/byte_stream.hpp"

namespace gantry::jobs {

using support::fail_io;
using support::fail_with_errno;
using support::InputFile;
using support::write_bytes;

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr std::string_view kPngMagic = "\x89PNG\r\n\x1a\n";

// A reader calls this once it has read the header, and decodes the elements into the array that
// comes back. Given none, it stops there.
using ArraySink = std::function<NdArray*(ArrayLayout)>;

void read_npy(InputFile& file, const ArraySink& sink);
void read_png(InputFile& file, const ArraySink& sink);
void read_jpeg(InputFile& file, const ArraySink& sink);

void write_png(std::FILE* file, const NdArray& array);

struct NpyHeader {
  void fix_byte_order(std::span<std::byte> elements) const;

  ArrayLayout layout;
  bool big_endian = false;
  bool fortran_order = false;
};

// The elements follow both.
NpyHeader read_npy_header(InputFile& file);
void write_npy_header(std::FILE* file, const ArrayLayout& layout);

// Fails unless `layout` is that of an image that PNG can hold.
void check_png_layout(const ArrayLayout& layout);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_FILES_FORMATS_HPP
