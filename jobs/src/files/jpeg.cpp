// JPEG, through TurboJPEG. Colour profiles and orientation tags are not applied.
#include <fmt/core.h>
#include <turbojpeg.h>

#include "files/formats.hpp"
#include "files/image_layout.hpp"

namespace gantry::jobs {

void read_jpeg(InputFile& file, const ArraySink& sink) {
  const std::string text = file.read_text(file.remaining());
  const auto* const data = reinterpret_cast<const unsigned char*>(text.data());
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto check = [&](int status) {
    if (status != 0) fail_io(fmt::format("libjpeg: {}", tjGetErrorStr2(decoder.get())));
  };

  int columns = 0;
  int rows = 0;
  int subsampling = 0;
  int colour_space = 0;
  check(tjDecompressHeader3(decoder.get(), data, text.size(), &columns, &rows, &subsampling,
                            &colour_space));
  if (rows == 0) fail_io("the file holds no image");
  if (colour_space == TJCS_CMYK || colour_space == TJCS_YCCK) {
    fail_io("a CMYK JPEG is not supported; convert it to RGB");
  }
  const bool is_grey = colour_space == TJCS_GRAY;
  NdArray* array = sink(image_layout(GANTRY_DTYPE_UINT8, rows, columns, is_grey ? 1 : 3));
  if (!array) return;
  // libjpeg only warns of a truncated file, and fills the rest in with grey.
  check(tjDecompress2(decoder.get(), data, text.size(),
                      reinterpret_cast<unsigned char*>(array->bytes().data()), columns, 0, rows,
                      is_grey ? TJPF_GRAY : TJPF_RGB,
                      TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS));
}

}  // namespace gantry::jobs
