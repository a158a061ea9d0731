// The words of the text form, each list in the order of its enumeration.
#pragma once

#include <array>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// clang-format off
inline constexpr auto kOpNames = std::to_array<std::string_view>({
    "constant", "argument",
    "global_id", "local_id", "group_id", "global_size", "local_size", "group_count",
    "global_offset", "work_dimensions",
    "add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "smin", "smax", "umin", "umax",
    "shl", "sshr", "ushr", "and", "or", "xor",
    "fadd", "fsub", "fmul", "fdiv", "fneg", "fmuladd",
    "eq", "ne", "slt", "sle", "ult", "ule", "feq", "fne", "flt", "fle",
    "select",
    "trunc", "sext", "zext", "fconvert", "stof", "utof", "ftos", "ftou", "bitcast",
    "variable_address", "constant_address", "offset",
    "load", "store", "atomic", "fence", "barrier",
    "call", "builtin",
    "if", "switch", "loop", "break_if"});

inline constexpr auto kTypeNames = std::to_array<std::string_view>({
    "bool", "i8", "i16", "i32", "i64", "f16", "f32", "f64",
    "private", "local", "global", "constant"});

inline constexpr auto kAtomicNames = std::to_array<std::string_view>({
    "add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax",
    "exchange", "compare_exchange"});

inline constexpr auto kScopeNames = std::to_array<std::string_view>({
    "none", "local", "global", "all"});

inline constexpr auto kParameterKindNames = std::to_array<std::string_view>({
    "value", "global", "constant", "local"});

inline constexpr auto kHiddenNames = std::to_array<std::string_view>({
    "none", "buffer_size", "global_offset", "report", "image_layout"});

inline constexpr auto kOpaqueNames = std::to_array<std::string_view>({
    "none", "sampler", "image1d", "image2d", "image3d", "image1d_array", "image2d_array"});

inline constexpr auto kReportKindNames = std::to_array<std::string_view>({"failure", "print"});
// clang-format on

static_assert(kOpNames.size() == static_cast<std::size_t>(kLastOp) + 1);
static_assert(kTypeNames.size() == static_cast<std::size_t>(Type::ConstantPointer) + 1);
static_assert(kAtomicNames.size() == static_cast<std::size_t>(AtomicOp::CompareExchange) + 1);

// Whether `index` is written as a number.
constexpr bool has_numeric_index(Op op) {
  return has_axis(op) || op == Op::Argument || op == Op::VariableAddress ||
         op == Op::ConstantAddress || op == Op::Call;
}

}  // namespace gantry::ir
