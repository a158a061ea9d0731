// Steps that several of the passes take.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gantry/ir/gpu/rewrite.hpp"

namespace gantry::vulkan {

// A call of cl_<name>, from the GLSL files.
ir::Instruction builtin_call(std::string name, std::vector<ir::Value> operands = {});

// Appends a changed copy of an instruction, with results of its own.
std::vector<ir::Value> append_again(ir::Builder& builder, ir::Instruction changed,
                                    std::optional<ir::Type> added_result = std::nullopt);

// The driver can know none of its bits, so it cannot tell that a number made with it is narrow.
ir::Value hidden_zero(ir::Builder& builder, ir::Type type);

// The same number, but the driver cannot see how it was made.
ir::Value disguised(ir::Builder& builder, ir::Value number);

}  // namespace gantry::vulkan
