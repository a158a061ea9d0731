#include "layout.hpp"

#include <algorithm>

#include "limits.hpp"

namespace gantry::frontend {
namespace {

std::optional<std::uint64_t> bits_of_number(const clang::APValue& value) {
  if (value.isInt()) return value.getInt().getZExtValue();
  if (value.isFloat()) return value.getFloat().bitcastToAPInt().getZExtValue();
  if (value.isLValue() && value.isNullPointer()) return 0;
  return std::nullopt;
}

// Whether `value` points into a `constant` variable or a string.
bool points_to_constant_data(const clang::APValue& value) {
  if (!value.isLValue() || value.isNullPointer()) return false;
  const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(
      value.getLValueBase().dyn_cast<const clang::ValueDecl*>());
  return variable != nullptr ? is_constant_data(*variable)
                             : llvm::isa_and_nonnull<clang::StringLiteral>(
                                   value.getLValueBase().dyn_cast<const Expr*>());
}

// Whether `expression`, or a variable that it reads, has && or || of vectors.
bool has_vector_logic(const Expr& expression) {
  llvm::SmallVector<const Stmt*> pending{&expression};
  llvm::SmallPtrSet<const Stmt*, 16> seen;
  while (!pending.empty()) {
    const Stmt* node = pending.pop_back_val();
    if (node == nullptr || !seen.insert(node).second) continue;
    const auto* logic = dyn_cast<clang::BinaryOperator>(node);
    if (logic != nullptr && logic->isLogicalOp() && logic->getType()->isVectorType()) return true;
    const auto* name = dyn_cast<clang::DeclRefExpr>(node);
    const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable != nullptr) pending.push_back(variable->getAnyInitializer());
    llvm::append_range(pending, node->children());
  }
  return false;
}

}  // namespace

std::string spelling_of(QualType type) {
  clang::PrintingPolicy policy{clang::LangOptions()};
  policy.Half = policy.Bool = true;
  return type.getUnqualifiedType().getAsString(policy);
}

Type pointer_into(clang::LangAS space) {
  switch (space) {
    case clang::LangAS::opencl_global: return Type::GlobalPointer;
    case clang::LangAS::opencl_local: return Type::LocalPointer;
    case clang::LangAS::opencl_constant: return Type::ConstantPointer;
    default: return Type::PrivatePointer;
  }
}

Shape Layout::shape_of(QualType type, clang::SourceLocation where) const {
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    Shape shape = shape_of(vector->getElementType(), where);
    shape.width = vector->getNumElements();
    if (shape.width > 1 && shape.width <= 16 && shape.type != Type::Bool) return shape;
  }
  if (type->isPointerType()) return {pointer_into(type->getPointeeType().getAddressSpace())};
  if (type->isBooleanType()) return {Type::Bool};
  if (type->isSamplerT()) return {Type::I32};
  if (type->isEventT()) return {Type::I64};
  if (type->isIntegerType() && !type->isBitIntType() && size_of(type) <= 8) {
    return {ir::integer_type(size_of(type) * 8), type->isSignedIntegerOrEnumerationType()};
  }
  if (type->isHalfType()) return {Type::F16};
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return {Type::F32};
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return {Type::F64};
  fail(where, "type '" + spelling_of(type) + "' is not supported");
}

std::vector<Leaf> Layout::leaves_of(QualType type, clang::SourceLocation where,
                                    Unions unions) const {
  if (!is_aggregate(type)) return {{0, shape_of(type, where)}};
  const std::uint64_t size = size_of(type);
  std::vector<Leaf> leaves;
  const auto add = [&](const std::vector<Leaf>& part, std::uint64_t offset) {
    for (const Leaf& leaf : part) leaves.push_back({offset + leaf.offset, leaf.shape});
  };
  const auto repeat = [&](const std::vector<Leaf>& part, std::uint64_t stride) {
    for (std::uint64_t offset = 0; offset < size; offset += stride) add(part, offset);
  };

  if (size == 0) return leaves;
  if (const clang::ArrayType* array = context_->getAsArrayType(type)) {
    repeat(leaves_of(array->getElementType(), where, unions), size_of(array->getElementType()));
  } else if (type->isUnionType() && unions == Unions::AsWords) {
    const std::uint64_t word = alignment_at(4, size);
    repeat({{0, {ir::integer_type(word * 8)}}}, word);
  } else {
    for (const clang::FieldDecl* field : type->getAsRecordDecl()->fields()) {
      if (field->getType()->isIncompleteArrayType()) continue;
      add(leaves_of(field->getType(), where, unions), offset_of(*field));
      if (type->isUnionType()) break;
    }
  }
  return leaves;
}

std::uint64_t Layout::object_size(QualType type, clang::SourceLocation where) const {
  const std::uint64_t size = size_of(type);
  if (size > kMaxObjectSize) {
    fail(where, "an object of " + std::to_string(size) + " bytes is too large; the limit is " +
                    std::to_string(kMaxObjectSize));
  }
  return size;
}

std::uint64_t Layout::size_of(QualType type) const {
  return type->isIncompleteType() ? 1 : context_->getTypeSizeInChars(type).getQuantity();
}

std::uint64_t Layout::alignment_of(QualType type) const {
  if (type->isIncompleteType() && !type->isArrayType()) return 1;
  return context_->getTypeAlignInChars(type).getQuantity();
}

std::uint64_t Layout::offset_of(const clang::FieldDecl& field) const {
  if (field.isBitField()) fail(field.getLocation(), "bit-fields are not supported");
  return context_->getFieldOffset(&field) / 8;
}

FlatInitializer Layout::flatten(const Expr& initializer) const {
  FlatInitializer flat;
  flatten_into(flat, initializer, 0);
  return flat;
}

void Layout::flatten_into(FlatInitializer& flat, const Expr& initializer,
                          std::uint64_t offset) const {
  const Expr* inner = initializer.IgnoreParens();
  const QualType type = inner->getType();
  if (isa<clang::ImplicitValueInitExpr>(inner)) {
    flat.leaves_zeros = true;
    return;
  }
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(inner->IgnoreParenImpCasts());
      literal != nullptr && type->isRecordType()) {
    return flatten_into(flat, *literal->getInitializer(), offset);
  }
  const auto* list = dyn_cast<clang::InitListExpr>(inner);
  if (list == nullptr || !is_aggregate(type)) return flat.pieces.push_back({offset, inner});
  if (list->isStringLiteralInit()) return flatten_into(flat, *list->getInit(0), offset);
  if (list->hadArrayRangeDesignator()) {  // Clang marks only those with side effects.
    fail(list->getBeginLoc(), "the value for a range of elements may not have side effects");
  }

  flat.leaves_zeros |= list->hasArrayFiller() || type->isUnionType();
  std::vector<const clang::FieldDecl*> fields;
  if (type->isStructureType()) llvm::append_range(fields, type->getAsRecordDecl()->fields());
  const clang::ArrayType* array = context_->getAsArrayType(type);
  const std::uint64_t stride = array != nullptr ? size_of(array->getElementType()) : 0;
  for (unsigned index = 0; index < list->getNumInits(); ++index) {
    const std::uint64_t within = index < fields.size() ? offset_of(*fields[index]) : index * stride;
    flatten_into(flat, *list->getInit(index), offset + within);
  }
}

std::optional<ConstantData> Layout::evaluate(const Expr& initializer) const {
  std::vector<ConstantData::Address> addresses;
  std::vector<std::uint8_t> bytes(object_size(initializer.getType(), initializer.getExprLoc()));
  for (const auto& [offset, value] : flatten(initializer).pieces) {
    if (offset + size_of(value->getType()) > bytes.size()) return std::nullopt;
    std::uint8_t* out = bytes.data() + offset;
    if (const auto* text = dyn_cast<clang::StringLiteral>(value)) {
      std::ranges::copy(text->getBytes().take_front(size_of(text->getType())), out);
      continue;
    }
    if (Expr::EvalResult pointer; value->getType()->isPointerType() &&
                                  value->EvaluateAsRValue(pointer, *context_, true) &&
                                  !pointer.HasSideEffects && points_to_constant_data(pointer.Val)) {
      addresses.push_back(
          {offset, pointer.Val.getLValueBase(), pointer.Val.getLValueOffset().getQuantity()});
      continue;
    }
    const auto components = evaluate_components(*value, *context_);
    if (!components) return std::nullopt;
    const unsigned size = byte_size(shape_of(value->getType(), value->getExprLoc()).type);
    for (const std::uint64_t bits : *components) {
      for (unsigned byte = 0; byte < size; ++byte) *out++ = bits >> (8 * byte);
    }
  }
  return ConstantData{std::move(bytes), std::move(addresses)};
}

std::optional<std::vector<std::uint64_t>> evaluate_components(const Expr& expression,
                                                              const clang::ASTContext& context) {
  Expr::EvalResult result;
  if (!expression.EvaluateAsRValue(result, context, true) || result.HasSideEffects) {
    return std::nullopt;
  }
  const clang::APValue& value = result.Val;
  // Clang's evaluator makes a vector's && and || give 1, where OpenCL C has -1.
  if (value.isVector() && has_vector_logic(expression)) return std::nullopt;
  std::vector<std::uint64_t> components;
  for (unsigned index = 0; index < (value.isVector() ? value.getVectorLength() : 1); ++index) {
    const auto bits = bits_of_number(value.isVector() ? value.getVectorElt(index) : value);
    if (!bits) return std::nullopt;
    components.push_back(*bits);
  }
  return components;
}

}  // namespace gantry::frontend
