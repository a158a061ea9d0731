// PNG, through libpng. Samples are passed on as they are stored, with no gamma or colour profile.
#include <fmt/core.h>
#include <png.h>

#include <csetjmp>
#include <exception>

#include "files/formats.hpp"
#include "files/image_layout.hpp"

namespace gantry::jobs {
namespace {

std::uint64_t channel_count(const ArrayLayout& layout) {
  return layout.shape.size() == 3 ? layout.shape[2] : 1;
}

// Owns libpng's state, and turns its longjmp into an exception.
class PngCodec {
 public:
  enum class Mode { Read, Write };

  PngCodec(Mode mode, std::FILE* file) : mode_(mode), file_(file) {
    const auto create = mode == Mode::Read ? png_create_read_struct : png_create_write_struct;
    png_ = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    info_ = png_create_info_struct(png_);
    if (!info_) {
      destroy();
      throw std::bad_alloc();
    }
    if (mode == Mode::Read) {
      png_init_io(png_, file);
    } else {
      png_set_write_fn(png_, this, on_write, [](png_structp) {});
    }
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  PngCodec(const PngCodec&) = delete;
  PngCodec& operator=(const PngCodec&) = delete;
  ~PngCodec() { destroy(); }

  // An error jumps out of `calls`, which must therefore hold nothing with a destructor.
  template <typename Calls>
  void run(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) {
      if (write_failure_) std::rethrow_exception(write_failure_);
      if (std::ferror(file_) != 0) fail_with_errno();
      fail_io(std::feof(file_) != 0 ? "the file is truncated" : "libpng: " + message_);
    }
    calls(png_, info_);
  }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngCodec*>(png_get_error_ptr(png))->message_ = message;
    png_longjmp(png, 1);
  }

  static void on_write(png_structp png, png_bytep data, std::size_t size) {
    auto& codec = *static_cast<PngCodec*>(png_get_io_ptr(png));
    try {
      return write_bytes(codec.file_, std::as_bytes(std::span{data, size}));
    } catch (...) {
      codec.write_failure_ = std::current_exception();
    }
    png_longjmp(png, 1);
  }

  void destroy() {
    if (mode_ == Mode::Read) {
      png_destroy_read_struct(&png_, &info_, nullptr);
    } else {
      png_destroy_write_struct(&png_, &info_);
    }
  }

  Mode mode_;
  std::FILE* file_;
  std::string message_;
  std::exception_ptr write_failure_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

void read_png(InputFile& file, const ArraySink& sink) {
  PngCodec codec(PngCodec::Mode::Read, file.handle());
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  int channels = 0;
  bool is_wide = false;
  int passes = 0;
  codec.run([&](png_structp png, png_infop info) {
    png_read_info(png, info);
    rows = png_get_image_height(png, info);
    columns = png_get_image_width(png, info);
    channels = png_get_channels(png, info);
    is_wide = png_get_bit_depth(png, info) == 16;
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
      png_set_palette_to_rgb(png);
      channels = png_get_valid(png, info, PNG_INFO_tRNS) != 0 ? 4 : 3;
    } else if (png_get_bit_depth(png, info) < 8) {
      png_set_expand_gray_1_2_4_to_8(png);
    }
    png_set_swap(png);
    passes = png_set_interlace_handling(png);
  });

  NdArray* array = sink(
      image_layout(is_wide ? GANTRY_DTYPE_UINT16 : GANTRY_DTYPE_UINT8, rows, columns, channels));
  if (!array) return;
  auto* const pixels = reinterpret_cast<png_bytep>(array->bytes().data());
  const std::size_t pitch = array->bytes().size() / rows;
  codec.run([&](png_structp png, png_infop info) {
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != pitch) png_error(png, "unexpected row size");
    for (int pass = 0; pass < passes; ++pass) {
      for (std::uint64_t row = 0; row < rows; ++row)
        png_read_row(png, pixels + row * pitch, nullptr);
    }
    png_read_end(png, nullptr);
  });
}

void check_png_layout(const ArrayLayout& layout) {
  const auto& [dtype, shape] = layout;
  if ((dtype != GANTRY_DTYPE_UINT8 && dtype != GANTRY_DTYPE_UINT16) || shape.size() < 2 ||
      shape.size() > 3 || channel_count(layout) > 4 || layout.byte_size() == 0) {
    fail_io(
        fmt::format("a PNG needs uint8 or uint16 with the shape [rows, columns] or [rows, columns, "
                    "1 to 4], not {}",
                    layout.to_string()));
  }
  image_layout(dtype, shape[0], shape[1], channel_count(layout));
}

void write_png(std::FILE* file, const NdArray& array) {
  static constexpr int kColourTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                         PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const ArrayLayout& layout = array.layout();
  const std::uint64_t rows = layout.shape[0];
  const auto* const pixels = reinterpret_cast<png_const_bytep>(array.bytes().data());
  const std::size_t pitch = array.bytes().size() / rows;
  PngCodec(PngCodec::Mode::Write, file).run([&](png_structp png, png_infop info) {
    png_set_IHDR(png, info, layout.shape[1], rows, layout.dtype == GANTRY_DTYPE_UINT16 ? 16 : 8,
                 kColourTypes[channel_count(layout) - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (std::uint64_t row = 0; row < rows; ++row) png_write_row(png, pixels + row * pitch);
    png_write_end(png, nullptr);
  });
}

}  // namespace gantry::jobs
