// What the reports of the commands share.
#ifndef GANTRY_CLI_REPORT_HPP
#define GANTRY_CLI_REPORT_HPP

#include <nlohmann/json.hpp>

#include "gantry/device.hpp"
#include "gantry/inspect.hpp"

namespace gantry::cli {

using Json = nlohmann::ordered_json;

// Empty text becomes null.
Json text_or_null(std::string_view text);

Json verdict_json(const Verdict& verdict);
Json passed_over_json(const ChoiceReport& choice);

// Keeps what kernels print out of a report on standard output.
void print_to_standard_error(const Device& device);

void print_json(const Json& object);

}  // namespace gantry::cli

#endif  // GANTRY_CLI_REPORT_HPP
