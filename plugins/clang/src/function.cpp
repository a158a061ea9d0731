#include "function.hpp"

#include "gantry/ir/report.hpp"

namespace gantry::frontend {
namespace {

constexpr std::uint64_t kGroupScratchBytes = 2048;  // What ir/builtins/routines/work_group.cl uses.

}  // namespace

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
  if (lockstep_.suspect().isValid()) {
    program_.warn(lockstep_.suspect(),
                  "volatile local memory is read after a write with no barrier between; work-items "
                  "do not run in lockstep, so this may miss what another one wrote");
  }
}

void FunctionLowering::read_kernel_parameters(const clang::FunctionDecl& definition) {
  ir::Function& kernel = emit_.function();
  if (const auto* size = definition.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    kernel.required_local_size = {size->getXDim(), size->getYDim(), size->getZDim()};
  }
  for (const clang::ParmVarDecl* parameter : definition.parameters()) {
    kernel.parameters.push_back(describe_parameter(*parameter, layout_));
  }
  for (const clang::ParmVarDecl* parameter : definition.parameters()) {
    const std::uint32_t index = parameter->getFunctionScopeIndex();
    emit_.set_location(program_.locate(parameter->getLocation()));
    if (parameter->getType()->isImageType()) {
      read_image_argument(*parameter);
      continue;
    }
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
    if (parameter->getType()->isImageType()) {
      read_image_parameter(*parameter);
      continue;
    }
    if (is_aggregate(parameter->getType())) {
      struct_parameters_[parameter] = new_parameter(Type::PrivatePointer);
      continue;
    }
    const Shape shape = layout_.shape_of(parameter->getType(), parameter->getLocation());
    store(place_of_variable(*parameter),
          each_component(shape.width, [&](unsigned) { return new_parameter(shape.type); }));
  }
}

std::uint32_t FunctionLowering::add_hidden_parameter(ir::Parameter parameter) {
  emit_.function().parameters.push_back(std::move(parameter));
  return emit_.function().parameters.size() - 1;
}

Value FunctionLowering::implicit(Implicit what) {
  ir::Function& function = emit_.function();
  const bool is_report = what == Implicit::ReportBuffer;
  const Type type = is_report ? Type::GlobalPointer : Type::LocalPointer;
  const auto [source, is_new] = implicit_sources_.try_emplace(what);
  if (!function.is_kernel) {
    if (is_new) {
      source->second = function.body.parameters.size();
      new_parameter(type);
      implicit_parameters_.push_back(what);
    }
    return function.body.parameters[source->second];
  }
  if (is_new && is_report) {
    source->second = add_hidden_parameter(ir::report_parameter());
  } else if (is_new) {
    source->second = function.variables.size();
    function.variables.push_back(
        {"work_group_scratch", type, kGroupScratchBytes, sizeof(std::uint64_t), emit_.location()});
  }
  return emit_.append(
      {.op = is_report ? Op::Argument : Op::VariableAddress, .index = source->second}, type);
}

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
