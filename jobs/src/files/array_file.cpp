#include "files/array_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "context.hpp"
#include "files/formats.hpp"
#include "files/stream.hpp"
#include "files/transaction.hpp"
#include "gantry/support/text.hpp"

namespace gantry::jobs {
namespace {

enum class FileFormat { Npy, Png, Jpeg, Raw };

FileFormat format_of(const std::string& path) {
  // Taking one of these for raw bytes would be a silent misread.
  constexpr std::string_view kOtherFormats[] = {".bmp", ".csv", ".exr",  ".gif", ".gz",   ".h5",
                                                ".mat", ".npz", ".pgm",  ".ppm", ".tif",  ".tiff",
                                                ".txt", ".tsv", ".json", ".wav", ".webp", ".zip"};
  const std::string extension = support::to_lower(std::filesystem::path(path).extension().string());
  if (extension == ".npy") return FileFormat::Npy;
  if (extension == ".png") return FileFormat::Png;
  if (extension == ".jpg" || extension == ".jpeg") return FileFormat::Jpeg;
  if (std::ranges::count(kOtherFormats, extension) > 0) {
    fail_io(fmt::format("{} files are not supported; use .npy, .png or raw bytes", extension));
  }
  return FileFormat::Raw;
}

template <typename Action>
auto reading(const std::string& path, const Action& action) {
  return with_context([&] { return fmt::format("cannot read '{}'", path); }, action);
}

template <typename Action>
void writing(const std::string& path, const Action& action) {
  with_context([&] { return fmt::format("cannot write '{}'", path); }, action);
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

void write_array(std::FILE* stream, const ArrayFile& file) {
  switch (format_of(file.path)) {
    case FileFormat::Npy: return write_npy(stream, file.array);
    case FileFormat::Png: return write_png(stream, file.array);
    default: return write_bytes(stream, file.array.bytes());
  }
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
    if (file.read_text(std::min(size, kNpyMagic.size())) == kNpyMagic) {
      fail_io("it is a NumPy file, so its name must end in .npy");
    }
    return size;
  });
}

ArrayLayout peek_layout(const std::string& path) {
  return reading(path, [&] {
    ArrayLayout result;
    read_described(path, [&](ArrayLayout layout) {
      result = std::move(layout);
      return nullptr;
    });
    return result;
  });
}

NdArray load_array_as(const std::string& path, const ArrayLayout& layout) {
  const bool is_raw = is_raw_file(path);
  NdArray array = is_raw ? NdArray(layout) : load_array(path);
  reading(path, [&] {
    if (is_raw) InputFile(path).read(array.bytes());
    if (array.layout() != layout) fail_io("it changed while the job was being prepared");
  });
  return array;
}

void check_can_save(const std::string& path, const ArrayLayout& layout) {
  writing(path, [&] {
    const FileFormat format = format_of(path);
    if (format == FileFormat::Jpeg) fail_io("JPEG files are only read; use .png");
    if (format == FileFormat::Png) check_png_layout(layout);
    FileTransaction::check_target(path);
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
  jobs::FileTransaction transaction;
  for (const ArrayFile& file : files) {
    jobs::writing(file.path, [&] {
      transaction.stage(file.path, [&](std::FILE* stream) { jobs::write_array(stream, file); });
    });
  }
  transaction.commit();
}

void save_bytes(const std::string& path, std::span<const std::byte> bytes) {
  jobs::FileTransaction transaction;
  jobs::writing(path, [&] {
    jobs::FileTransaction::check_target(path);
    transaction.stage(path, [&](std::FILE* stream) { jobs::write_bytes(stream, bytes); });
  });
  transaction.commit();
}

}  // namespace gantry
