#include <algorithm>
#include <set>

#include "function.hpp"

namespace gantry::frontend {
namespace {

// The variable that `object` is part of, if it is reached through no pointer.
const clang::DeclRefExpr* enclosing_variable(const Expr* object) {
  while (true) {
    object = object->IgnoreParenImpCasts();
    if (object->getType()->isPointerType()) return nullptr;
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(object)) {
      object = element->getBase();
    } else if (const auto* member = dyn_cast<clang::MemberExpr>(object)) {
      object = member->getBase();
    } else if (const auto* components = dyn_cast<clang::ExtVectorElementExpr>(object)) {
      object = components->getBase();
    } else {
      return dyn_cast<clang::DeclRefExpr>(object);
    }
  }
}

bool is_private_table(const clang::VarDecl* variable) {
  if (variable == nullptr || !variable->hasInit() || is_constant_data(*variable)) return false;
  const QualType type = variable->getType();
  return type->isArrayType() && type.isConstQualified() && !type.isVolatileQualified();
}

// Unions are copied as plain words, which would leave an address code undecoded.
bool has_constant_pointer_in_union(QualType whole) {
  std::vector<std::pair<QualType, bool>> pending{{whole, false}};
  std::set<std::pair<const clang::RecordDecl*, bool>> seen;
  while (!pending.empty()) {
    const auto [type, is_in_union] = pending.back();
    pending.pop_back();
    const clang::Type* element = type->getBaseElementTypeUnsafe();
    if (is_in_union && element->isPointerType() &&
        element->getPointeeType().getAddressSpace() == clang::LangAS::opencl_constant) {
      return true;
    }
    const clang::RecordDecl* record = element->getAsRecordDecl();
    if (record == nullptr || !seen.emplace(record, is_in_union).second) continue;
    for (const clang::FieldDecl* field : record->fields()) {
      pending.emplace_back(field->getType(), is_in_union || record->isUnion());
    }
  }
  return false;
}

}  // namespace

Place FunctionLowering::place(const Expr* expression) {
  expression = expression->IgnoreParens();
  const At at(*this, *expression);
  const QualType type = expression->getType();
  if (const auto table = table_reads_.find(expression); table != table_reads_.end()) {
    return place_of_constant(table->second, type, layout_.alignment_of(type));
  }
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression)) {
    if (const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl())) {
      return place_of_variable(*variable);
    }
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) return place_of_member(*member);
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(expression)) {
    return place_of_element(*element);
  }
  if (const auto* components = dyn_cast<clang::ExtVectorElementExpr>(expression)) {
    return place_of_components(*components);
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
      unary != nullptr && unary->getOpcode() == clang::UO_Deref) {
    return pointee(unary->getSubExpr());
  }
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(expression)) {
    return copy_of(literal->getInitializer());
  }
  if (const auto* name = dyn_cast<clang::PredefinedExpr>(expression)) {
    return place(name->getFunctionName());
  }
  if (isa<clang::StringLiteral>(expression)) {
    const std::uint64_t alignment = layout_.alignment_of(type);
    return place_of_constant(*program_.constant(*expression, "string", alignment), type, alignment);
  }
  if (expression->isGLValue()) fail(where_, "this kind of expression is not supported");
  return is_aggregate(type) ? place_of_struct_value(*expression) : copy_of(expression);
}

Place FunctionLowering::place_of_constant(std::uint32_t index, QualType type,
                                          std::uint64_t alignment) {
  return {emit_.append({.op = Op::ConstantAddress, .index = index}, Type::ConstantPointer), type,
          alignment};
}

// The address is made anew for each use, as a declaration's own block may not enclose them all.
Place FunctionLowering::place_of_variable(const clang::VarDecl& variable) {
  const QualType type = variable.getType();
  const std::uint64_t alignment = context_.getDeclAlign(&variable).getQuantity();
  if (is_constant_data(variable)) {
    return place_of_constant(program_.constant(variable, where_), type, alignment);
  }
  if (const auto found = struct_parameters_.find(&variable); found != struct_parameters_.end()) {
    return {found->second, type, layout_.alignment_of(type)};
  }
  const Type pointer_type = pointer_into(type.getAddressSpace());
  if (!variable.isLocalVarDeclOrParm() || variable.hasExternalStorage() ||
      variable.isStaticLocal() || pointer_type == Type::GlobalPointer) {
    fail(where_, "a variable that outlives its function must be in the constant address space");
  }

  std::vector<ir::Variable>& variables = emit_.function().variables;
  const auto [entry, is_new] = variables_.try_emplace(&variable, variables.size());
  if (is_new) {
    variables.push_back(
        {variable.getName().str(), pointer_type, layout_.object_size(type, variable.getLocation()),
         static_cast<std::uint32_t>(alignment), program_.locate(variable.getLocation())});
  }
  return {emit_.append({.op = Op::VariableAddress, .index = entry->second}, pointer_type), type,
          alignment, type.isVolatileQualified()};
}

Place FunctionLowering::place_of_member(const clang::MemberExpr& expression) {
  const Place whole =
      expression.isArrow() ? pointee(expression.getBase()) : place(expression.getBase());
  const auto& field = *cast<clang::FieldDecl>(expression.getMemberDecl());
  return part(whole, layout_.offset_of(field), expression.getType());
}

Place FunctionLowering::place_of_element(const clang::ArraySubscriptExpr& expression) {
  const Expr* base = expression.getBase();
  const Expr* index = expression.getIdx();
  const QualType type = expression.getType();
  const Place first = base->getType()->isVectorType() ? place(base) : pointee(base);
  if (!first.components.empty()) fail(where_, "a subscript on a swizzle is not supported");

  const std::uint64_t size = layout_.size_of(type);
  if (const auto* literal = dyn_cast<clang::IntegerLiteral>(index)) {
    return part(first, literal->getValue().getZExtValue() * size, type);
  }
  return {advance(first.address, size, scalar(index), index->getType()), type,
          alignment_at(first.alignment, size), first.is_volatile};
}

Place FunctionLowering::place_of_components(const clang::ExtVectorElementExpr& expression) {
  Place vector = expression.isArrow() ? pointee(expression.getBase()) : place(expression.getBase());
  llvm::SmallVector<unsigned, 4> components;
  expression.getEncodedElementAccess(components);
  if (const auto& outer = vector.components; !outer.empty()) {
    const unsigned none = shape_of(vector.type).width;
    for (unsigned& index : components) index = index < outer.size() ? outer[index] : none;
  }
  vector.components = std::move(components);
  return vector;
}

// The result may be the very object that the expression names, so it is only good until a store.
Place FunctionLowering::place_of_struct_value(const Expr& expression) {
  const QualType type = expression.getType();
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&expression);
      conversion != nullptr && conversion->getCastKind() != clang::CK_ToUnion) {
    return place(conversion->getSubExpr());
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) {
    if (binary->isCommaOp()) {
      discard(binary->getLHS());
      return place(binary->getRHS());
    }
    const Place from = place(binary->getRHS());
    Place to = place(binary->getLHS());
    copy(to, from);
    return to;
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression)) {
    Place result = temporary(type);
    const auto copying = [&](const Expr* arm) {
      return [this, &result, arm] {
        copy(result, place(arm));
        return Values{};
      };
    };
    const Value holds = condition(choice->getCond());
    const Nested nested = program_.nest_block(where_);
    emit_.if_else(holds, copying(choice->getTrueExpr()), copying(choice->getFalseExpr()));
    return result;
  }
  if (const auto* invocation = dyn_cast<clang::CallExpr>(&expression)) {
    const Values results = call(*invocation);
    if (!layout_.is_small(type)) return {results.front(), type, layout_.alignment_of(type)};
    Place result = temporary(type);
    store_leaves(result, results);
    return result;
  }
  if (const auto* block = dyn_cast<clang::StmtExpr>(&expression)) {
    return place(lower_all_but_value(*block));
  }
  fail(where_, "this kind of expression is not supported");
}

// An array that decays keeps its own alignment, which in a packed struct is below its type's.
Place FunctionLowering::pointee(const Expr* pointer) {
  const QualType type = pointer->getType()->getPointeeType();
  if (const auto* decay = dyn_cast<clang::ImplicitCastExpr>(pointer->IgnoreParens());
      decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay) {
    return part(place(decay->getSubExpr()), 0, type);
  }
  return {scalar(pointer), type, layout_.alignment_of(type), type.isVolatileQualified()};
}

Place FunctionLowering::part(const Place& whole, std::uint64_t offset, QualType type) {
  return {emit_.offset_by(whole.address, offset), type, alignment_at(whole.alignment, offset),
          whole.is_volatile || type.isVolatileQualified()};
}

Place FunctionLowering::temporary(QualType type, llvm::StringRef name) {
  const std::uint32_t alignment = layout_.alignment_of(type);
  return {emit_.variable({name.str(), Type::PrivatePointer, layout_.object_size(type, where_),
                          alignment, emit_.location()}),
          type, alignment};
}

Place FunctionLowering::copy_of(const Expr* expression) {
  Place result = temporary(expression->getType());
  initialize(result, *expression);
  return result;
}

// A const private array is read from constant data where possible. Unless its address is used as
// well, no work-item then has to fill a copy.
Values FunctionLowering::read(const Expr* object) {
  const clang::DeclRefExpr* name = enclosing_variable(object);
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  // A sampler never changes, and at program scope it has no memory.
  if (variable != nullptr && variable->getType()->isSamplerT() &&
      variable->getAnyInitializer() != nullptr) {
    return value(variable->getAnyInitializer());
  }
  if (is_private_table(variable)) {
    const std::uint64_t alignment = layout_.alignment_of(variable->getType());
    if (const auto index =
            program_.constant(*variable->getInit(), variable->getName(), alignment)) {
      table_reads_[name] = *index;
    }
  }
  return load(place(object));
}

bool FunctionLowering::is_volatile_local(const Place& object) const {
  return object.is_volatile && emit_.type_of(object.address) == Type::LocalPointer;
}

// See constants.cpp.
bool FunctionLowering::holds_address_codes(const Place& object) const {
  return emit_.type_of(object.address) == Type::ConstantPointer &&
         llvm::any_of(layout_.leaves_of(context_.getBaseElementType(object.type), where_),
                      [](const Leaf& leaf) { return leaf.shape.type == Type::ConstantPointer; });
}

Values FunctionLowering::load_vector(Shape shape, const Place& from) {
  if (is_volatile_local(from)) lockstep_.note_read(where_);
  if (shape.type != Type::ConstantPointer || emit_.type_of(from.address) != Type::ConstantPointer) {
    return emit_.load_vector(shape, from.address, from.alignment, from.is_volatile);
  }
  const Values code = emit_.load_vector({Type::I64}, from.address, from.alignment);
  return {emit_.append({.op = Op::Call, .operands = code, .index = program_.address_decoder()},
                       shape.type)};
}

// `.hi` and `.odd` of three components name a fourth, which reads as zero and is never written.
Values FunctionLowering::load(const Place& from) {
  Shape shape = shape_of(from.type);
  if (from.components.empty()) return load_vector(shape, from);
  const unsigned first = std::min(std::ranges::min(from.components), shape.width - 1);
  shape.width = std::min(std::ranges::max(from.components) + 1, shape.width) - first;
  const Place start = part(from, std::uint64_t{first} * byte_size(shape.type), from.type);
  const Values range = load_vector(shape, start);
  return each_component(from.components.size(), [&](unsigned index) {
    const unsigned position = from.components[index] - first;
    return position < range.size() ? range[position] : emit_.zero(shape.type);
  });
}

void FunctionLowering::store(const Place& to, const Values& values) {
  if (is_volatile_local(to)) lockstep_.note_write();
  const auto& components = to.components;
  if (components.empty())
    return emit_.store_vector(to.address, values, to.alignment, to.is_volatile);
  const Shape shape = shape_of(to.type);
  for (std::size_t first = 0, end = 1; end <= components.size(); ++end) {
    const bool run_goes_on = end < components.size() && components[end] < shape.width &&
                             components[end] == components[end - 1] + 1;
    if (run_goes_on) continue;
    if (components[first] < shape.width) {
      const Place run = part(to, std::uint64_t{components[first]} * byte_size(shape.type), to.type);
      emit_.store_vector(run.address, llvm::ArrayRef(values).slice(first, end - first),
                         run.alignment, to.is_volatile);
    }
    first = end;
  }
}

Values FunctionLowering::load_leaves(const Place& from) {
  Values values;
  for (const auto& [offset, shape] : layout_.leaves_of(from.type, where_)) {
    const Place leaf = part(from, offset, from.type);
    llvm::append_range(values, load_vector(shape, leaf));
  }
  return values;
}

void FunctionLowering::store_leaves(const Place& to, llvm::ArrayRef<Value> values) {
  for (const auto& [offset, shape] : layout_.leaves_of(to.type, where_)) {
    const Place leaf = part(to, offset, to.type);
    emit_.store_vector(leaf.address, values.take_front(shape.width), leaf.alignment,
                       to.is_volatile);
    values = values.drop_front(shape.width);
  }
}

// Loops over an object of `type`, in the widest words that `alignment` allows.
void FunctionLowering::for_each_word(QualType type, std::uint64_t alignment,
                                     llvm::function_ref<void(Value offset, Type word)> body) {
  const std::uint64_t size = layout_.size_of(type);
  const std::uint64_t word_size = std::min<std::uint64_t>(alignment_at(alignment, size), 4);
  const Value first = emit_.zero(Type::I64);
  const Value end = emit_.constant(Type::I64, size);
  emit_.for_range(first, end, emit_.constant(Type::I64, word_size),
                  [&](Value offset) { body(offset, ir::integer_type(word_size * 8)); });
}

void FunctionLowering::copy(const Place& to, const Place& from) {
  if (emit_.type_of(from.address) == Type::ConstantPointer &&
      has_constant_pointer_in_union(from.type)) {
    fail(where_, "a union with a pointer cannot be copied from constant data; copy its member");
  }
  if (layout_.is_small(to.type) || holds_address_codes(from))
    return store_leaves(to, load_leaves(from));
  for_each_word(to.type, std::min(to.alignment, from.alignment), [&](Value offset, Type word) {
    const Values bits = emit_.load_vector({word}, emit_.offset(from.address, offset),
                                          byte_size(word), from.is_volatile);
    emit_.store_vector(emit_.offset(to.address, offset), bits, byte_size(word), to.is_volatile);
  });
}

void FunctionLowering::clear(const Place& to) {
  if (!layout_.is_small(to.type)) {
    return for_each_word(to.type, to.alignment, [&](Value offset, Type word) {
      const Value address = emit_.offset(to.address, offset);
      emit_.store(address, emit_.zero(word));
    });
  }
  Values values;
  for (const Leaf& leaf : layout_.leaves_of(to.type, where_)) {
    llvm::append_range(values, zeros(leaf.shape));
  }
  store_leaves(to, values);
}

void FunctionLowering::initialize(const Place& to, const Expr& initializer) {
  const FlatInitializer flat = layout_.flatten(initializer);
  if (flat.leaves_zeros) clear(to);
  for (const auto& [offset, piece] : flat.pieces) {
    const Place target = part(to, offset, piece->getType());
    if (is_aggregate(target.type)) {
      copy(target, place(piece));
    } else {
      store(target, value(piece));
    }
  }
}

}  // namespace gantry::frontend
