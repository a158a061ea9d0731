#include "images.hpp"

#include <cstddef>

#include "function.hpp"

namespace gantry::frontend {
namespace {

constexpr unsigned kImageAxes = 3;
constexpr std::uint32_t kNoSampler = 0;  // Pixel coordinates, the nearest pixel, and no border.

Value layout_word(const Values& image, std::size_t offset) {
  return image[1 + offset / sizeof(std::uint32_t)];
}

Values query_image(Emitter& emit, llvm::StringRef what, const Values& image, ImageType type) {
  const auto size = [&](unsigned axis) {
    return layout_word(image, offsetof(gantry_image_layout, size) + axis * sizeof(std::uint32_t));
  };
  if (what == "width") return {size(0)};
  if (what == "height") return {size(1)};
  if (what == "depth") return {size(2)};
  if (what == "array_size") return {emit.resize(size(type.dimensions), Type::I64, false)};
  if (what == "channel_order") return {layout_word(image, offsetof(gantry_image_layout, order))};
  if (what == "channel_data_type")
    return {layout_word(image, offsetof(gantry_image_layout, channel_type))};
  if (type.dimensions == 2) return {size(0), size(1)};
  return {size(0), size(1), size(2), emit.zero(Type::I32)};
}

}  // namespace

ImageType image_type_of(QualType type, clang::SourceLocation where) {
  const std::string spelling = spelling_of(type.getCanonicalType());
  const llvm::StringRef name = llvm::StringRef(spelling).split(' ').second;  // After the access.
  if (name == "image1d_t" || name == "image1d_buffer_t") return {GANTRY_OPAQUE_IMAGE_1D, 1, false};
  if (name == "image2d_t") return {GANTRY_OPAQUE_IMAGE_2D, 2, false};
  if (name == "image3d_t") return {GANTRY_OPAQUE_IMAGE_3D, 3, false};
  if (name == "image1d_array_t") return {GANTRY_OPAQUE_IMAGE_1D_ARRAY, 1, true};
  if (name == "image2d_array_t") return {GANTRY_OPAQUE_IMAGE_2D_ARRAY, 2, true};
  fail(where, "type '" + name.str() + "' is not supported");
}

// The layout is a hidden parameter, so this comes after all visible ones have been described.
void FunctionLowering::read_image_argument(const clang::ParmVarDecl& parameter) {
  const std::uint32_t index = parameter.getFunctionScopeIndex();
  Values image{emit_.append({.op = Op::Argument, .index = index}, Type::GlobalPointer)};
  const std::uint32_t layout = add_hidden_parameter({.name = parameter.getName().str() + ".layout",
                                                     .size = sizeof(gantry_image_layout),
                                                     .alignment = alignof(gantry_image_layout),
                                                     .hidden = GANTRY_HIDDEN_IMAGE_LAYOUT,
                                                     .hidden_index = index});
  for (std::uint64_t word = 0; word < kImageLayoutWords; ++word) {
    image.push_back(emit_.append(
        {.op = Op::Argument, .index = layout, .immediate = word * sizeof(std::uint32_t)},
        Type::I32));
  }
  images_[&parameter] = std::move(image);
}

void FunctionLowering::read_image_parameter(const clang::ParmVarDecl& parameter) {
  images_[&parameter] = each_component(1 + kImageLayoutWords, [&](unsigned index) {
    return new_parameter(index == 0 ? Type::GlobalPointer : Type::I32);
  });
}

// An image is only ever a parameter, and is never assigned.
Values FunctionLowering::image(const Expr& expression) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(expression.IgnoreParenImpCasts());
  const auto found = images_.find(name != nullptr ? name->getDecl() : nullptr);
  if (found == images_.end()) fail(where_, "an image can only be named, as a function's argument");
  return found->second;
}

// The routines take (image, dimensions, whether it is an array, three coordinates, and then a
// sampler or a colour). They are named as the functions are, with "_at" for real coordinates.
Values FunctionLowering::call_image_builtin(const clang::CallExpr& expression,
                                            llvm::StringRef name) {
  const ImageType type = image_type_of(expression.getArg(0)->getType(), where_);
  Values operands = value(expression.getArg(0));
  if (name.consume_front("get_image_")) return query_image(emit_, name, operands, type);

  const bool writes = name.starts_with("write_");
  const bool has_sampler = expression.getArg(1)->getType()->isSamplerT();
  const Value sampler =
      has_sampler ? scalar(expression.getArg(1)) : emit_.constant(Type::I32, kNoSampler);
  Values coordinates = value(expression.getArg(has_sampler ? 2 : 1));
  const Type coordinate_type = emit_.type_of(coordinates.front());
  coordinates.resize(kImageAxes, emit_.zero(coordinate_type));
  operands.insert(operands.end(),
                  {emit_.constant(Type::I32, type.dimensions), emit_.boolean(type.is_array)});
  llvm::append_range(operands, coordinates);

  if (name == "read_imageui") name = "read_imagei";
  const bool is_half = name.consume_back("h");
  const std::string routine =
      name.str() + (is_half ? "f" : "") + (is_float(coordinate_type) ? "_at" : "");
  const auto converted = [&](Values color, Type from, Type to) {
    for (Value& channel : color) channel = is_half ? emit_.cast(channel, {from}, {to}) : channel;
    return color;
  };
  llvm::append_range(operands, writes ? converted(value(expression.getArg(2)), Type::F16, Type::F32)
                                      : Values{sampler});
  return converted(call_function(program_.routine(Library::Images, routine), operands), Type::F32,
                   Type::F16);
}

}  // namespace gantry::frontend
