// The portable version of the operation "twice": a plan that launches the kernel `k(out, in, int
// amount)` twice, through a temporary.
#include <array>
#include <string_view>

#include "gantry/names.hpp"
#include "gantry/sdk.hpp"

namespace {

namespace sdk = gantry::sdk;

struct PortableTwice {
  static sdk::OperationDescription describe() {
    return {.name = "twice",
            .operands = {"out", "in"},
            .options = {sdk::Option::integer("amount", 1, 0, 9, "")}};
  }
  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    const gantry_operand& out = request.operands[0];
    if (out.rank > 2) throw gantry::Error(GANTRY_ERROR_UNSUPPORTED, "at most two axes");
    if (out.dtype != request.operands[1].dtype)
      throw gantry::Error(GANTRY_ERROR_INVALID_ARGUMENT, "the types differ");
    const std::uint64_t count = out.shape[0] * (out.rank == 2 ? out.shape[1] : 1);
    const std::int32_t temporary = answer.temporary(count * gantry::size_of(out.dtype));
    const auto amount = static_cast<std::int32_t>(request.options.integer("amount"));
    answer.prefer_if_fused();
    for (const auto& [to, from] : {std::pair{temporary, 1}, std::pair{0, temporary}}) {
      const std::array<gantry_plan_argument, 3> arguments{
          {{to}, {from}, {-1, sizeof amount, &amount}}};
      answer.launch({.language = "mock",
                     .source = sdk::bytes_of(std::string_view("plan ")),
                     .kernel = "k",
                     .range = {.dimensions = 1, .global = {count}},
                     .argument_count = arguments.size(),
                     .arguments = arguments.data()});
    }
  }
};

}  // namespace

GANTRY_PLUGIN("portable", "1.0", registrar) { registrar.add_operation<PortableTwice>(); }
