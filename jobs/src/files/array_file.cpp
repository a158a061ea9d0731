#include "files/array_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "context.hpp"
#include "files/formats.hpp"
#include "gantry/support/text.hpp"

namespace gantry::jobs {
namespace {

enum class FileFormat { Npy, Png, Jpeg, Raw };

FileFormat format_of(const std::string& path) {
  // Taking one of these for raw bytes would be a silent misread.
  constexpr std::string_view kOtherFormats =
      ".avif .bmp .dcm .dng .exr .gif .hdr .heic .jp2 .jxl .pam .pbm .pfm .pgm .pnm .ppm .psd .svg "
      ".tga .tif .tiff .webp "
      ".arrow .fit .fits .h5 .hdf .hdf5 .mat .nc .nii .npz .nrrd .parquet .pickle .pkl .pt .pth "
      ".safetensors "
      ".csv .json .tsv .txt .xls .xlsx .xml .yaml .yml "
      ".avi .flac .mp3 .mp4 .ogg .wav "
      ".7z .bz2 .gz .tar .xz .zip .zst ";
  const std::string extension = support::to_lower(std::filesystem::path(path).extension().string());
  if (extension == ".npy") return FileFormat::Npy;
  if (extension == ".png") return FileFormat::Png;
  if (extension == ".jpg" || extension == ".jpeg" || extension == ".jfif") return FileFormat::Jpeg;
  if (!extension.empty() && kOtherFormats.find(extension + ' ') != std::string_view::npos) {
    fail_io(fmt::format("{} files are not supported; use .npy, .png or raw bytes", extension));
  }
  return FileFormat::Raw;
}

[[noreturn]] void fail_as_changed() { fail_io("it changed while the job was being prepared"); }

// Fails for the formats of images, which are coded whole.
FileFormat format_to_stream(const std::string& path) {
  const FileFormat format = format_of(path);
  if (format == FileFormat::Npy || format == FileFormat::Raw) return format;
  fail_io(fmt::format("a {} file cannot be streamed in batches; use .npy or raw bytes",
                      format == FileFormat::Png ? "PNG" : "JPEG"));
}

void read_described(const std::string& path, const ArraySink& sink) {
  InputFile file(path);
  switch (format_of(path)) {
    case FileFormat::Npy: return read_npy(file, sink);
    case FileFormat::Png: return read_png(file, sink);
    case FileFormat::Jpeg: return read_jpeg(file, sink);
    case FileFormat::Raw: fail_io("its extension is not .npy, .png, .jpg or .jpeg");
  }
}

// A grey image is [rows, columns, 1] to a shape that has an axis for channels.
ArrayLayout with_rank(const std::string& path, ArrayLayout layout, std::size_t rank) {
  const FileFormat format = format_of(path);
  const bool is_image = format == FileFormat::Png || format == FileFormat::Jpeg;
  if (is_image && rank == 3) layout.shape.resize(rank, 1);
  return layout;
}

void write_array(std::FILE* stream, const ArrayFile& file) {
  const FileFormat format = format_of(file.path);
  if (format == FileFormat::Png) return write_png(stream, file.array);
  if (format == FileFormat::Npy) write_npy_header(stream, file.array.layout());
  write_bytes(stream, file.array.bytes());
}

}  // namespace

bool file_exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool is_raw_file(const std::string& path) {
  return reading(path, [&] { return format_of(path) == FileFormat::Raw; });
}

std::uint64_t raw_file_size(const std::string& path) {
  return reading(path, [&] {
    InputFile file(path);
    const std::uint64_t size = file.remaining();
    const std::string start = file.read_text(std::min(size, kPngMagic.size()));
    if (start.starts_with(kNpyMagic)) fail_io("it is a NumPy file, so its name must end in .npy");
    if (start == kPngMagic) fail_io("it is a PNG file, so its name must end in .png");
    return size;
  });
}

ArrayLayout peek_layout(const std::string& path, std::size_t rank) {
  return reading(path, [&] {
    ArrayLayout result;
    read_described(path, [&](ArrayLayout layout) {
      result = std::move(layout);
      return nullptr;
    });
    return with_rank(path, std::move(result), rank);
  });
}

NdArray load_array_as(const std::string& path, const ArrayLayout& layout) {
  const bool is_raw = is_raw_file(path);
  NdArray array = is_raw ? NdArray(layout) : load_array(path);
  reading(path, [&] {
    if (is_raw) InputFile(path).read(array.bytes());
    if (with_rank(path, array.layout(), layout.shape.size()) != layout) fail_as_changed();
  });
  return array;
}

void check_can_save(const std::string& path, const ArrayLayout& layout) {
  writing(path, [&] {
    const FileFormat format = format_of(path);
    if (format == FileFormat::Jpeg) fail_io("JPEG files are only read; use .png");
    if (format == FileFormat::Png) check_png_layout(layout);
    support::FileTransaction::check_target(path);
  });
}

void stage_array(support::FileTransaction& transaction, const ArrayFile& file) {
  writing(file.path, [&] {
    write_array(transaction.stage(file.path), file);
    transaction.finish_last();
  });
}

RowSource open_rows(const std::string& path, const ArrayLayout& layout) {
  return reading(path, [&] {
    const auto file = std::make_shared<InputFile>(path);
    const NpyHeader header =
        format_to_stream(path) == FileFormat::Npy ? read_npy_header(*file) : NpyHeader{layout};
    if (header.layout != layout) fail_as_changed();
    const auto is_long = [](std::uint64_t size) { return size > 1; };
    if (header.fortran_order && std::ranges::count_if(layout.shape, is_long) > 1) {
      fail_io(
          "it is in Fortran order, so its rows cannot be streamed in batches; save it in C "
          "order, as numpy.ascontiguousarray gives");
    }
    return RowSource{layout, [path, file, header](std::uint64_t, std::span<std::byte> rows) {
                       reading(path, [&] { file->read(rows); });
                       header.fix_byte_order(rows);
                     }};
  });
}

RowSink stage_rows(support::FileTransaction& transaction, const std::string& path,
                   const ArrayLayout& layout) {
  return writing(path, [&] {
    const FileFormat format = format_to_stream(path);
    std::FILE* const file = transaction.stage(path);
    if (format == FileFormat::Npy) write_npy_header(file, layout);
    return RowSink{[path, file](std::uint64_t, std::span<const std::byte> rows) {
      constexpr std::uint64_t kStride = std::uint64_t{8} << 20;
      const auto start = static_cast<std::uint64_t>(ftello(file));
      writing(path, [&] { write_bytes(file, rows); });
      // The disk then works while later batches do, and not only when the file is complete.
      const auto from = static_cast<off_t>(start / kStride * kStride);
      const auto to = static_cast<off_t>((start + rows.size()) / kStride * kStride);
      if (to > from) sync_file_range(fileno(file), from, to - from, SYNC_FILE_RANGE_WRITE);
    }};
  });
}

}  // namespace gantry::jobs

namespace gantry {

NdArray load_array(const std::string& path) {
  return jobs::reading(path, [&] {
    std::optional<NdArray> array;
    jobs::read_described(path,
                         [&](ArrayLayout layout) { return &array.emplace(std::move(layout)); });
    return std::move(*array);
  });
}

void save_arrays(std::span<const ArrayFile> files) {
  for (const ArrayFile& file : files) jobs::check_can_save(file.path, file.array.layout());
  support::FileTransaction transaction;
  for (const ArrayFile& file : files) jobs::stage_array(transaction, file);
  transaction.commit();
}

void save_bytes(const std::string& path, std::span<const std::byte> bytes) {
  support::FileTransaction transaction;
  jobs::writing(path, [&] {
    support::FileTransaction::check_target(path);
    support::write_bytes(transaction.stage(path), bytes);
  });
  transaction.commit();
}

}  // namespace gantry
