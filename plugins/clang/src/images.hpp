// OpenCL C's image types. An image's value is the address of its pixels, and then each word of its
// gantry_image_layout.
#pragma once

#include "clang_ast.hpp"
#include "gantry/c/manifest.h"

namespace gantry::frontend {

inline constexpr unsigned kImageLayoutWords = sizeof(gantry_image_layout) / sizeof(std::uint32_t);

struct ImageType {
  gantry_opaque opaque;
  unsigned dimensions;  // Without an array's layers.
  bool is_array;
};

// Fails at `where` for one that OpenCL C 1.2 does not have.
ImageType image_type_of(QualType type, clang::SourceLocation where);

}  // namespace gantry::frontend
