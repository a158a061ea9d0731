#include "arguments.hpp"

#include "context.hpp"
#include "gantry/support/text.hpp"
#include "image_arguments.hpp"

namespace gantry::jobs {
namespace {

// The type of the scalar at `index` within a value parameter.
gantry_dtype scalar_type(const gantry_parameter* parameter, std::size_t index) {
  if (!parameter) return GANTRY_DTYPE_NONE;
  for (const gantry_field& field : std::span(parameter->fields, parameter->field_count)) {
    if (index < field.count) return field.dtype;
    index -= field.count;
  }
  return parameter->dtype;
}

// The parameter decides for a name that is both a buffer and a number, or neither.
bool names_buffer(const JobSpec& job, const Scope& scope, const std::string& text,
                  const gantry_parameter* parameter) {
  const bool is_buffer = job.buffer_indices.contains(text);
  const bool is_number = scope.contains(text) || Scalar::parse(text).has_value();
  if (is_buffer != is_number) return is_buffer;
  return parameter != nullptr && parameter->kind != GANTRY_PARAMETER_VALUE;
}

}  // namespace

StepArgument::StepArgument(const JobSpec& job, const Scope& scope, yaml::Node node,
                           const gantry_parameter* parameter)
    : node_(std::move(node)), parameter_(parameter) {
  if (node_.is_null()) return;
  if (node_.is_map()) {
    if (const yaml::Node* name = node_.find("image")) find_buffer(job, *name);
  } else if (node_.is_scalar() && names_buffer(job, scope, node_.as_string(), parameter)) {
    find_buffer(job, node_);
    is_untyped_ = job.buffers[*buffer_].reinterpret;
  } else {
    numbers_ = flatten(node_);
  }
}

StepArgument::StepArgument(const JobSpec& job, yaml::Node node) : node_(std::move(node)) {
  find_buffer(job, node_);
}

void StepArgument::find_buffer(const JobSpec& job, const yaml::Node& name) {
  const std::string& text = name.as_string();
  buffer_ = at_node(name, [&] { return job.buffer_index(text); });
}

void StepArgument::add_to(Arguments& arguments, const Frame& frame) const {
  const auto number = [&](std::size_t i) {
    return numbers_[i].number(frame.scope, scalar_type(parameter_, i));
  };
  if (node_.is_null()) {
    arguments.add(nullptr);
  } else if (node_.is_map()) {
    add_map_to(arguments, frame);
  } else if (buffer_) {
    const Buffer& buffer = frame.buffers[*buffer_];
    arguments.add(is_untyped_ ? buffer.reinterpret() : buffer);
  } else if (node_.is_scalar()) {
    arguments.add(number(0));
  } else {
    std::vector<Number> values;
    values.reserve(numbers_.size());
    for (std::size_t i = 0; i < numbers_.size(); ++i) values.push_back(number(i));
    arguments.add(values);
  }
}

void StepArgument::add_map_to(Arguments& arguments, const Frame& frame) const {
  if (buffer_) {
    arguments.add(
        read_image_argument(node_, frame.buffers[*buffer_], frame.layouts[*buffer_], parameter_));
  } else if (const yaml::Node* settings = node_.find("sampler")) {
    arguments.add(read_sampler_argument(*settings));
  } else {
    arguments.add(Local{Expression(node_.at("local")).size(frame.scope)});
  }
}

std::string option_text(const OptionSpec& option, const gantry_option& declared,
                        const Scope& scope) {
  const gantry_option_type type = declared.type;
  if (!option.number || type == GANTRY_OPTION_STRING || type == GANTRY_OPTION_CHOICE) {
    return option.text;
  }
  const bool is_word = option.text == "auto" || support::parse_boolean(option.text).has_value();
  if (is_word && !scope.contains(option.text) && type != GANTRY_OPTION_REAL) return option.text;
  return option.number
      ->evaluate(scope, type == GANTRY_OPTION_REAL ? Division::Real : Division::Whole)
      .to_string();
}

}  // namespace gantry::jobs
