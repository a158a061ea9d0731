// Arrays in host memory, and the files that hold them.
//
// A file's extension gives its format: .npy, .png, .jpg or .jpeg (read only), or else raw bytes.
// An image is uint8 or uint16, with the shape [rows, columns] or [rows, columns, channels].
#ifndef GANTRY_NDARRAY_HPP
#define GANTRY_NDARRAY_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gantry/c/base.h"

#define GANTRY_JOBS_API __attribute__((visibility("default")))

namespace gantry {

// Elements are packed, with the last axis contiguous, in the host's byte order.
struct GANTRY_JOBS_API ArrayLayout {
  gantry_dtype dtype = GANTRY_DTYPE_NONE;
  std::vector<std::uint64_t> shape;  // Empty: one element.

  std::uint64_t byte_size() const;  // Throws if it passes 2^63.
  std::string to_string() const;    // "float32 [480, 640]".
  bool operator==(const ArrayLayout&) const = default;
};

class GANTRY_JOBS_API NdArray {
 public:
  explicit NdArray(ArrayLayout layout);  // The elements are left unset.

  const ArrayLayout& layout() const { return layout_; }
  std::span<std::byte> bytes() { return {bytes_.get(), size_}; }
  std::span<const std::byte> bytes() const { return {bytes_.get(), size_}; }

 private:
  ArrayLayout layout_;
  std::size_t size_;
  std::unique_ptr<std::byte[]> bytes_;
};

struct ArrayFile {
  std::string path;
  NdArray array;
};

// Reads a .npy, PNG or JPEG file.
GANTRY_JOBS_API NdArray load_array(const std::string& path);

// Writes every file whole, making folders as needed, or throws and leaves the disk as it was.
GANTRY_JOBS_API void save_arrays(std::span<const ArrayFile> files);
// The same for one file of any bytes.
GANTRY_JOBS_API void save_bytes(const std::string& path, std::span<const std::byte> bytes);

}  // namespace gantry

#endif  // GANTRY_NDARRAY_HPP
