#include <algorithm>

#include "function.hpp"

namespace gantry::frontend {

Values FunctionLowering::call_function(std::uint32_t index, Values operands) {
  const ir::Function& callee = program_.function(index);
  std::vector<Type> types;
  types.reserve(callee.body.yields.size());
  for (const Value yielded : callee.body.yields) types.push_back(callee.type_of(yielded));
  return emit_.append({.op = Op::Call, .operands = std::move(operands), .index = index}, types)
      .results;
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
  const Helper callee = program_.helper(definition, where_);
  for (const Implicit what : callee.implicit_parameters) operands.push_back(implicit(what));
  if (callee.has_barrier) lockstep_.note_barrier();
  const Values yields = call_function(callee.index, operands);
  return has_large_result ? Values{operands.front()} : yields;
}

// The routines take (scratch, value) and, to broadcast, three ids. Halves are computed as floats.
Values FunctionLowering::call_work_group_builtin(const BuiltinCall& call) {
  const Shape shape = call.result;
  const Shape computed = shape.type == Type::F16 ? Shape{Type::F32} : shape;
  Values operands{implicit(Implicit::GroupScratch),
                  emit_.cast(call.arguments[0][0], shape, computed)};
  for (unsigned axis = 1; call.name == "work_group_broadcast" && axis <= 3; ++axis) {
    operands.push_back(axis < call.arguments.size() ? call.arguments[axis][0]
                                                    : emit_.zero(Type::I64));
  }
  const std::string name =
      std::string(call.name.substr(call.name.find("group_"))) + '_' + type_suffix(computed);
  const Value result = call_function(program_.routine(Library::WorkGroup, name), operands).front();
  return {emit_.cast(result, computed, shape)};
}

Values FunctionLowering::call_builtin(const clang::CallExpr& expression, llvm::StringRef name) {
  if (expression.getNumArgs() != 0 && expression.getArg(0)->getType()->isImageType())
    return call_image_builtin(expression, name);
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
  if (name == "barrier" || name == "wait_group_events" || name.starts_with("work_group_"))
    lockstep_.note_barrier();
  if (name.starts_with("work_group_")) return call_work_group_builtin(call);
  call.is_relaxed = context_.getLangOpts().FastRelaxedMath;
  if (auto results = lower_device_builtin(emit_, call)) return *results;
  if (auto results = lower_value_builtin(emit_, call)) return *results;
  fail(where_, "built-in function '" + name.str() + "' is not supported");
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
  if (name == "__builtin_nanf") return {emit_.constant(ir::Type::F32, 0x7fc00000)};
  if (name == "__builtin_expect") return value(expression.getArg(0));
  if (name == "printf" && callee->isVariadic()) return {call_printf(expression)};
  // Those that prelude.cl declares.
  if (const auto* extension = callee->getAttr<clang::AnnotateAttr>();
      extension != nullptr && extension->getAnnotation() == "gantry") {
    return call_builtin(expression, name);
  }
  if (callee->getBuiltinID() != 0) {
    if (auto known = constant_value(expression)) return *known;
    fail(where_, "'" + name + "' is not supported");
  }
  // Clang declares OpenCL's functions as they are looked up, so they are not in the source.
  if (!callee->isImplicit()) fail(where_, "'" + name + "' is declared but never defined");
  return call_builtin(expression, name);
}

}  // namespace gantry::frontend
