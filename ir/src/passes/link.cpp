#include "gantry/ir/passes/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

class Linker {
 public:
  Linker(const Module& program, const Module* builtins,
         const std::function<bool(std::string_view)>& is_native)
      : program_(program), builtins_(builtins), is_native_(is_native) {}

  Module link(const Function& kernel) && {
    linked_.files = program_.files;
    linked_.report_sites = program_.report_sites;
    linked_.relaxed_math = program_.relaxed_math;
    request({&program_, &kernel, kernel.location});
    while (linked_.functions.size() < requests_.size()) {
      const Request next = requests_[linked_.functions.size()];  // Resolving it adds more.
      linked_.functions.push_back(resolve(next));
    }
    return std::move(linked_);
  }

 private:
  struct Request {
    const Module* module;
    const Function* function;
    Location first_use;  // In the program.
  };

  std::uint32_t request(const Request& wanted) {
    const auto [entry, is_new] = function_indices_.try_emplace(wanted.function, requests_.size());
    if (is_new) requests_.push_back(wanted);
    return entry->second;
  }

  std::uint32_t request(const Constant& constant) {
    const auto [entry, is_new] = constant_indices_.try_emplace(&constant, linked_.constants.size());
    if (is_new) linked_.constants.push_back(constant);
    return entry->second;
  }

  Function resolve(const Request& source) {
    Function function = *source.function;
    const bool is_builtin = source.module != &program_;
    if (is_builtin) {
      function.location = {};
      for (Variable& variable : function.variables) variable.location = {};
    }
    for_each_instruction(function.body, [&](Instruction& instruction) {
      const Location use = is_builtin ? source.first_use : instruction.location;
      if (is_builtin) instruction.location = {};
      if (instruction.op == Op::ConstantAddress) {
        instruction.index = request(source.module->constants[instruction.index]);
      } else if (instruction.op == Op::Call) {
        const Function& callee = source.module->functions[instruction.index];
        instruction.index = request({source.module, &callee, use});
      } else if (instruction.op == Op::Builtin && !(is_native_ && is_native_(instruction.name))) {
        instruction.index = request({builtins_, &body_of(instruction, function, use), use});
        instruction.op = Op::Call;
        instruction.name.clear();
      }
    });
    return function;
  }

  const Function& body_of(const Instruction& call, const Function& caller, Location use) {
    if (bodies_.empty() && builtins_ != nullptr) {
      for (const Function& body : builtins_->functions) bodies_.emplace(body.name, &body);
    }
    const auto failure = [&](gantry_status status, std::string_view fault) {
      return Error(status, fmt::format("{}: the built-in '{}' {}", describe(program_, use),
                                       call.name, fault));
    };
    const auto found = bodies_.find(call.name);
    if (found == bodies_.end()) {
      throw failure(GANTRY_ERROR_UNSUPPORTED, "is not available on this backend");
    }
    const Function& body = *found->second;
    const auto same_type = [&](Value ours, Value theirs) {
      return caller.type_of(ours) == body.type_of(theirs);
    };
    if (!std::ranges::equal(call.operands, body.body.parameters, same_type) ||
        !std::ranges::equal(call.results, body.body.yields, same_type)) {
      throw failure(GANTRY_ERROR_COMPILE, "is called with types that its body does not have");
    }
    return body;
  }

  const Module& program_;
  const Module* builtins_;
  const std::function<bool(std::string_view)>& is_native_;
  std::unordered_map<std::string_view, const Function*> bodies_;
  std::vector<Request> requests_;  // One for each function of the result.
  std::map<const Function*, std::uint32_t> function_indices_;
  std::map<const Constant*, std::uint32_t> constant_indices_;
  Module linked_;
};

}  // namespace

Module link(const Module& program, std::string_view kernel, const Module* builtins,
            const std::function<bool(std::string_view)>& is_native) {
  for (const Function& function : program.functions) {
    if (function.is_kernel && function.name == kernel) {
      return Linker(program, builtins, is_native).link(function);
    }
  }
  throw Error(GANTRY_ERROR_NOT_FOUND, fmt::format("the program has no kernel '{}'", kernel));
}

}  // namespace gantry::ir
