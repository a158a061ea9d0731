#include "function.hpp"

#include "gantry/ir/report.hpp"
#include "parameters.hpp"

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

}  // namespace gantry::frontend
