#include "parameters.hpp"

#include "images.hpp"
#include "limits.hpp"

namespace gantry::frontend {
namespace {

gantry_dtype dtype_of(Shape shape) {
  switch (shape.type) {
    case Type::Bool: return GANTRY_DTYPE_BOOL;
    case Type::I8: return shape.is_signed ? GANTRY_DTYPE_INT8 : GANTRY_DTYPE_UINT8;
    case Type::I16: return shape.is_signed ? GANTRY_DTYPE_INT16 : GANTRY_DTYPE_UINT16;
    case Type::I32: return shape.is_signed ? GANTRY_DTYPE_INT32 : GANTRY_DTYPE_UINT32;
    case Type::F16: return GANTRY_DTYPE_FLOAT16;
    case Type::F32: return GANTRY_DTYPE_FLOAT32;
    case Type::F64: return GANTRY_DTYPE_FLOAT64;
    default: return shape.is_signed ? GANTRY_DTYPE_INT64 : GANTRY_DTYPE_UINT64;
  }
}

std::vector<ir::Field> fields_of(const std::vector<Leaf>& leaves) {
  std::vector<ir::Field> fields;
  for (const auto& [offset, shape] : leaves) {
    const bool continues_last =
        !fields.empty() && fields.back().dtype == dtype_of(shape) &&
        fields.back().offset + fields.back().count * byte_size(shape.type) == offset;
    if (!continues_last) fields.push_back({static_cast<std::uint32_t>(offset), 0, dtype_of(shape)});
    fields.back().count += shape.width;
  }
  return fields;
}

gantry_parameter_kind kind_of(Type type) {
  switch (type) {
    case Type::GlobalPointer: return GANTRY_PARAMETER_GLOBAL;
    case Type::ConstantPointer: return GANTRY_PARAMETER_CONSTANT;
    default: return GANTRY_PARAMETER_LOCAL;
  }
}

std::string declared_type(QualType type) {
  if (type->isImageType())
    return llvm::StringRef(spelling_of(type.getCanonicalType())).ltrim('_').str();
  if (!type->isPointerType()) return spelling_of(type);
  const QualType pointee = type->getPointeeType();
  const Type space = pointer_into(pointee.getAddressSpace());
  return std::string(pointee.isConstQualified() ? "const " : "") +
         (pointee.isVolatileQualified() ? "volatile " : "") +
         (space == Type::GlobalPointer  ? "global "
          : space == Type::LocalPointer ? "local "
                                        : "constant ") +
         spelling_of(pointee) + "*";
}

}  // namespace

ir::Parameter describe_parameter(const clang::ParmVarDecl& declaration, const Layout& layout) {
  const clang::SourceLocation where = declaration.getLocation();
  QualType type = declaration.getType();
  ir::Parameter parameter{.name = declaration.getName().str(), .type_name = declared_type(type)};
  if (type->isImageType()) {
    parameter.kind = GANTRY_PARAMETER_GLOBAL;
    parameter.opaque = image_type_of(type, where).opaque;
    return parameter;
  }
  if (type->isSamplerT()) {
    parameter.opaque = GANTRY_OPAQUE_SAMPLER;
    parameter.size = parameter.alignment = sizeof(std::uint32_t);
    return parameter;
  }
  if (type->isPointerType()) {
    parameter.kind = kind_of(layout.shape_of(type, where).type);
    type = type->getPointeeType();
  } else if (layout.size_of(type) > kMaxValueParameterSize) {
    fail(where, "a parameter passed by value may have at most " +
                    std::to_string(kMaxValueParameterSize) + " bytes; pass a constant pointer");
  } else {
    parameter.fields = fields_of(layout.leaves_of(type, where, Unions::AsFirstMember));
  }
  if (type->isIncompleteType()) return parameter;

  parameter.size = layout.object_size(type, where);
  parameter.alignment = layout.alignment_of(type);
  if (!is_aggregate(type)) {
    const Shape shape = layout.shape_of(type, where);
    parameter.dtype = dtype_of(shape);
    parameter.vector_width = shape.width;
  }
  return parameter;
}

}  // namespace gantry::frontend
