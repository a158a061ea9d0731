// Reads the arguments of a step, and the options of an operation.
#ifndef GANTRY_JOBS_ARGUMENTS_HPP
#define GANTRY_JOBS_ARGUMENTS_HPP

#include "frame.hpp"
#include "gantry/c/option.h"

namespace gantry::jobs {

// An argument as it is written, with its names looked up. Whether it suits its parameter is for the
// runtime to say.
class StepArgument {
 public:
  // `parameter` is null past the kernel's last.
  StepArgument(const JobSpec& job, const Scope& scope, yaml::Node node,
               const gantry_parameter* parameter);
  // An operand of an operation.
  StepArgument(const JobSpec& job, yaml::Node node);

  const yaml::Node& node() const { return node_; }
  const gantry_parameter* parameter() const { return parameter_; }
  std::optional<std::size_t> buffer() const { return buffer_; }
  std::span<const Expression> numbers() const { return numbers_; }

  void add_to(Arguments& arguments, const Frame& frame) const;

 private:
  void find_buffer(const JobSpec& job, const yaml::Node& name);
  void add_map_to(Arguments& arguments, const Frame& frame) const;

  yaml::Node node_;
  const gantry_parameter* parameter_ = nullptr;
  std::optional<std::size_t> buffer_;
  bool is_untyped_ = false;
  std::vector<Expression> numbers_;
};

// As the runtime takes it. Where `declared` takes a number, names stand for theirs.
std::string option_text(const OptionSpec& option, const gantry_option& declared,
                        const Scope& scope);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_ARGUMENTS_HPP
