#include "function.hpp"

#include "builtin_calls.hpp"

namespace gantry::frontend {

FunctionLowering::At::At(FunctionLowering& lowering, const Stmt& node)
    : lowering_(lowering),
      nested_(lowering.program_.nest_syntax(lowering.where_)),
      outer_where_(lowering.where_),
      outer_location_(lowering.emit_.location()) {
  const auto* expression = dyn_cast<Expr>(&node);
  const clang::SourceLocation where =
      expression != nullptr ? expression->IgnoreImpCasts()->getExprLoc() : node.getBeginLoc();
  if (where.isInvalid()) return;
  lowering.where_ = where;
  lowering.emit_.set_location(lowering.program_.locate(where));
}

FunctionLowering::At::~At() {
  lowering_.where_ = outer_where_;
  lowering_.emit_.set_location(outer_location_);
}

void FunctionLowering::lower(const clang::FunctionDecl& definition) {
  ir::Function& function = emit_.function();
  where_ = definition.getLocation();
  function.location = program_.locate(where_);
  emit_.set_location(function.location);
  if (function.is_kernel) {
    read_kernel_parameters(definition);
  } else {
    read_helper_parameters(definition);
  }
  lower_statement(definition.getBody(), 0);
  if (result_ && layout_.is_small(result_->type)) function.body.yields = load_leaves(*result_);
}

void FunctionLowering::read_kernel_parameters(const clang::FunctionDecl& definition) {
  ir::Function& kernel = emit_.function();
  if (const auto* size = definition.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    kernel.required_local_size = {size->getXDim(), size->getYDim(), size->getZDim()};
  }
  for (const clang::ParmVarDecl* parameter : definition.parameters()) {
    const std::uint32_t index = kernel.parameters.size();
    kernel.parameters.push_back(describe_parameter(*parameter, layout_));
    emit_.set_location(program_.locate(parameter->getLocation()));
    Values values;
    for (const auto& [offset, shape] : layout_.leaves_of(parameter->getType(), where_)) {
      for (std::uint64_t lane = 0; lane < shape.width; ++lane) {
        const std::uint64_t byte = offset + lane * byte_size(shape.type);
        values.push_back(
            emit_.append({.op = Op::Argument, .index = index, .immediate = byte}, shape.type));
      }
    }
    store_leaves(place_of_variable(*parameter), values);
  }
}

Value FunctionLowering::new_parameter(Type type) {
  return emit_.function().body.parameters.emplace_back(emit_.function().new_value(type));
}

void FunctionLowering::read_helper_parameters(const clang::FunctionDecl& definition) {
  const QualType result = definition.getReturnType();
  if (!layout_.is_small(result)) {
    result_ = Place{new_parameter(Type::PrivatePointer), result, layout_.alignment_of(result)};
  } else if (!result->isVoidType()) {
    result_ = temporary(result, "result");
  }
  for (const clang::ParmVarDecl* parameter : definition.parameters()) {
    if (is_aggregate(parameter->getType())) {
      struct_parameters_[parameter] = new_parameter(Type::PrivatePointer);
      continue;
    }
    const Shape shape = layout_.shape_of(parameter->getType(), parameter->getLocation());
    store(place_of_variable(*parameter),
          each_component(shape.width, [&](unsigned) { return new_parameter(shape.type); }));
  }
}

std::vector<Type> FunctionLowering::yield_types(QualType result) const {
  std::vector<Type> types;
  if (result->isVoidType() || !layout_.is_small(result)) return types;
  for (const Leaf& leaf : layout_.leaves_of(result, where_)) {
    types.insert(types.end(), leaf.shape.width, leaf.shape.type);
  }
  return types;
}

// Gives what the helper yields or, for a large result, its address.
Values FunctionLowering::call_helper(const clang::CallExpr& expression,
                                     const clang::FunctionDecl& definition) {
  const auto is_passed_as_declared = [&](const Expr* argument,
                                         const clang::ParmVarDecl* parameter) {
    return context_.hasSameUnqualifiedType(argument->getType(), parameter->getType());
  };
  if (!std::ranges::equal(llvm::ArrayRef(expression.getArgs(), expression.getNumArgs()),
                          definition.parameters(), is_passed_as_declared)) {
    fail(where_,
         "the arguments do not match the definition of '" + definition.getNameAsString() + "'");
  }
  const bool has_large_result = !layout_.is_small(expression.getType());
  Values operands;
  if (has_large_result) operands.push_back(temporary(expression.getType()).address);
  for (const Expr* argument : expression.arguments()) {
    llvm::append_range(operands, is_aggregate(argument->getType())
                                     ? Values{copy_of(argument).address}
                                     : value(argument));
  }
  const std::uint32_t callee = program_.helper(definition, where_);
  const Values yields = emit_
                            .append({.op = Op::Call, .operands = operands, .index = callee},
                                    yield_types(expression.getType()))
                            .results;
  return has_large_result ? Values{operands.front()} : yields;
}

Values FunctionLowering::call_builtin(const clang::CallExpr& expression, llvm::StringRef name) {
  BuiltinCall call{.name = name};
  if (!expression.getType()->isVoidType()) call.result = shape_of(expression.getType());
  for (const Expr* given : expression.arguments()) {
    const QualType type = given->getType();
    BuiltinArgument argument{.shape = shape_of(type), .values = value(given)};
    if (type->isPointerType() && !type->isVoidPointerType()) {
      argument.pointee = shape_of(type->getPointeeType());
    } else if (call.arguments.empty() && type->isIntegerType()) {
      if (const auto known = evaluate_components(*given, context_))
        argument.constant = known->front();
    }
    call.arguments.push_back(std::move(argument));
  }
  if (auto results = lower_device_builtin(emit_, call)) return *results;
  if (auto results = lower_value_builtin(emit_, call)) return *results;
  fail(where_, "built-in function '" + name.str() + "' is not supported" +
                   (call.result.type == Type::F16 ? " for half" : ""));
}

Values FunctionLowering::call(const clang::CallExpr& expression) {
  const clang::FunctionDecl* callee = expression.getDirectCallee();
  if (callee == nullptr) fail(where_, "calls through pointers are not supported");
  if (const clang::FunctionDecl* definition = callee->getDefinition()) {
    return call_helper(expression, *definition);
  }
  const std::string name = callee->getNameAsString();
  // prelude.cl lists these hints too.
  if (name == "__builtin_assume" || name == "__builtin_unreachable") return {};
  if (name == "__builtin_expect") return value(expression.getArg(0));
  if (callee->getBuiltinID() != 0 || name == "printf") {
    if (auto known = constant_value(expression)) return *known;
    fail(where_, "'" + name + "' is not supported");
  }
  // Clang declares OpenCL's functions as they are looked up, so they are not in the source.
  if (!callee->isImplicit()) fail(where_, "'" + name + "' is declared but never defined");
  return call_builtin(expression, name);
}

}  // namespace gantry::frontend
