// The operations, as `gantry info --ops` shows them.
#ifndef GANTRY_CLI_INFO_OPERATIONS_HPP
#define GANTRY_CLI_INFO_OPERATIONS_HPP

#include "gantry/operation.hpp"
#include "report.hpp"

namespace gantry::cli {

Json options_json(const std::vector<gantry_option>& options);
Json operation_json(const OperationInfo& operation);
void print_operation(const OperationInfo& operation);

}  // namespace gantry::cli

#endif  // GANTRY_CLI_INFO_OPERATIONS_HPP
