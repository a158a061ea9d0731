#include "program.hpp"

#include "function.hpp"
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

Nested::Nested(unsigned& depth, unsigned limit, const char* what, clang::SourceLocation where)
    : depth_(&depth) {
  if (++depth > limit) {
    fail(where, std::string(what) + " are nested more than " + std::to_string(limit) + " deep");
  }
}

Nested ProgramLowering::nest_block(clang::SourceLocation where) {
  return {block_depth_, kMaxNesting, "branches, loops and calls", where};
}

Nested ProgramLowering::nest_syntax(clang::SourceLocation where) {
  return {syntax_depth_, 2 * kMaxPathTokens, "expressions", where};
}

ir::Location ProgramLowering::locate(clang::SourceLocation location) {
  const clang::PresumedLoc place = context_->getSourceManager().getPresumedLoc(location);
  if (place.isInvalid()) return {};
  const auto [file, is_new] = files_.try_emplace(place.getFilename(), module_.files.size());
  if (is_new) module_.files.emplace_back(place.getFilename());
  return {file->second, place.getLine(), place.getColumn()};
}

std::string ProgramLowering::unique_name(llvm::StringRef name) {
  const unsigned earlier_uses = name_uses_[name]++;
  return earlier_uses == 0 ? name.str() : name.str() + '.' + std::to_string(earlier_uses);
}

Helper ProgramLowering::helper(const clang::FunctionDecl& definition, clang::SourceLocation call) {
  if (const auto found = helpers_.find(&definition); found != helpers_.end()) return found->second;
  if (!being_lowered_.insert(&definition).second) {
    fail(call, "'" + definition.getNameAsString() + "' calls itself; recursion is not allowed");
  }
  const Nested nested = nest_block(call);
  ir::Function function{.name = unique_name(definition.getName())};
  FunctionLowering lowering(*this, function);
  lowering.lower(definition);
  return helpers_[&definition] = {add_function(std::move(function)), lowering.implicit_parameters(),
                                  lowering.has_barrier()};
}

std::uint32_t ProgramLowering::add_function(ir::Function function) {
  module_.functions.push_back(std::move(function));
  return module_.functions.size() - 1;
}

std::uint32_t ProgramLowering::add_report_site(ir::ReportSite site) {
  module_.report_sites.push_back(std::move(site));
  return module_.report_sites.size() - 1;
}

void ProgramLowering::warn(clang::SourceLocation where, llvm::StringRef message) const {
  clang::DiagnosticsEngine& engine = context_->getDiagnostics();
  if (engine.getIgnoreAllWarnings()) return;
  engine.Report(where, engine.getCustomDiagID(clang::DiagnosticsEngine::Warning, "%0")) << message;
}

ir::Module ProgramLowering::lower(EntryPoints entry_points) && {
  module_.relaxed_math = context_->getLangOpts().FastRelaxedMath;
  std::vector<const clang::FunctionDecl*> kernels;
  for (const clang::Decl* declaration : context_->getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || !function->doesThisDeclarationHaveABody()) continue;
    if (function->hasAttr<clang::OpenCLKernelAttr>()) {
      if (name_uses_[function->getName()]++ != 0) {
        fail(function->getLocation(), "two kernels may not have one name");
      }
      kernels.push_back(function);
    } else if (entry_points == EntryPoints::ExternalFunctions && function->isExternallyVisible()) {
      helper(*function, function->getLocation());
    }
  }
  for (const clang::FunctionDecl* definition : kernels) {
    ir::Function kernel{.name = definition->getNameAsString(), .is_kernel = true};
    FunctionLowering(*this, kernel).lower(*definition);
    module_.functions.push_back(std::move(kernel));
  }
  define_address_decoder();
  return std::move(module_);
}

ir::Module lower_program(const clang::ASTContext& context, EntryPoints entry_points) {
  return ProgramLowering(context).lower(entry_points);
}

}  // namespace gantry::frontend
