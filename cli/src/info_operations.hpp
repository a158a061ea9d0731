// The operations, as `gantry info --ops` shows them.
#pragma once

#include "gantry/operation.hpp"
#include "report.hpp"

namespace gantry::cli {

Json options_json(const std::vector<gantry_option>& options);
Json operation_json(const OperationInfo& operation);
void print_operation(const OperationInfo& operation);

}  // namespace gantry::cli
