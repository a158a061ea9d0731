#include "plan.hpp"

#include <fmt/core.h>

#include "context.hpp"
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

class Planner {
 public:
  Planner(const JobSpec& job, const ProgramSet& programs, const BufferSet& buffers,
          const Scope& scope, const Stream& stream)
      : job_(job), programs_(programs), buffers_(buffers), scope_(scope), stream_(stream) {}

  // Returns how many launches one pass over `steps` makes.
  std::uint64_t add_steps(const std::vector<StepSpec>& steps, Plan& plan) const {
    std::uint64_t total = 0;
    for (const StepSpec& step : steps) {
      if (const auto* launch = std::get_if<LaunchSpec>(&step.what)) {
        plan.steps.emplace_back(plan_launch(*launch));
        total = add_launches(total, 1, 1, launch->node);
        continue;
      }
      const auto& repeat = std::get<RepeatSpec>(step.what);
      Plan loop{repeat.count.size(scope_)};
      const std::uint64_t each = add_steps(repeat.steps, loop);
      if (each == 0 || loop.count == 0) continue;
      total = add_launches(total, loop.count, each, repeat.count.node());
      plan.steps.emplace_back(std::move(loop));
    }
    return total;
  }

 private:
  static std::uint64_t add_launches(std::uint64_t total, std::uint64_t count, std::uint64_t each,
                                    const yaml::Node& node) {
    if (count > (kMaxLaunches - total) / each) {
      node.fail(fmt::format("the job passes the limit of {} steps in a run, with repeats counted",
                            kMaxLaunches));
    }
    return total + count * each;
  }

  PlannedLaunch plan_launch(const LaunchSpec& spec) const {
    PlannedLaunch launch{spec.node, programs_.kernel(spec.kernel), plan_range(spec)};
    const auto parameters = launch.kernel.parameters();
    for (std::size_t i = 0; i < spec.arguments.size(); ++i) {
      add_argument(spec.arguments[i], i < parameters.size() ? parameters[i] : nullptr,
                   launch.arguments);
    }
    at_node(spec.node, [&] { stream_.dry_run(launch.kernel, launch.range, launch.arguments); });
    return launch;
  }

  Range plan_range(const LaunchSpec& spec) const {
    for (const Expression& size : spec.local) {
      if (size.size(scope_) == 0)
        size.node().fail("a local size must be at least 1, and this is 0");
    }
    return {sizes(spec.global), sizes(spec.local), sizes(spec.offset), spec.round_up};
  }

  Sizes sizes(const std::vector<Expression>& expressions) const {
    Shape values;
    for (const Expression& expression : expressions) values.push_back(expression.size(scope_));
    return Sizes(values);
  }

  // Whether an argument suits its parameter is for the runtime to say.
  void add_argument(const yaml::Node& node, const gantry_parameter* parameter,
                    Arguments& arguments) const {
    if (node.is_null()) {
      arguments.add(nullptr);
    } else if (node.is_map()) {
      add_map_argument(node, parameter, arguments);
    } else if (node.is_sequence()) {
      arguments.add(numbers(node, parameter));
    } else if (names_buffer(node.as_string(), parameter)) {
      const std::size_t index = at_node(node, [&] { return job_.buffer_index(node.as_string()); });
      const Buffer& buffer = buffers_.buffer(index);
      arguments.add(job_.buffers[index].reinterpret ? buffer.reinterpret() : buffer);
    } else {
      arguments.add(numbers(node, parameter).front());
    }
  }

  void add_map_argument(const yaml::Node& node, const gantry_parameter* parameter,
                        Arguments& arguments) const {
    if (const yaml::Node* name = node.find("image")) {
      const std::size_t index =
          at_node(*name, [&] { return job_.buffer_index(name->as_string()); });
      arguments.add(
          read_image_argument(node, buffers_.buffer(index), buffers_.layout(index), parameter));
    } else if (const yaml::Node* settings = node.find("sampler")) {
      arguments.add(read_sampler_argument(*settings));
    } else {
      arguments.add(Local{Expression(node.at("local")).size(scope_)});
    }
  }

  // The parameter decides for a name that is both a buffer and a number, or neither.
  bool names_buffer(const std::string& text, const gantry_parameter* parameter) const {
    const bool is_buffer = job_.buffer_indices.contains(text);
    const bool is_number = scope_.contains(text) || Scalar::parse(text).has_value();
    if (is_buffer != is_number) return is_buffer;
    return parameter != nullptr && parameter->kind != GANTRY_PARAMETER_VALUE;
  }

  std::vector<Number> numbers(const yaml::Node& node, const gantry_parameter* parameter) const {
    std::vector<Number> values;
    for (const Expression& expression : flatten(node)) {
      values.push_back(expression.number(scope_, scalar_type(parameter, values.size())));
    }
    return values;
  }

  const JobSpec& job_;
  const ProgramSet& programs_;
  const BufferSet& buffers_;
  const Scope& scope_;
  const Stream& stream_;
};

}  // namespace

Plan make_plan(const JobSpec& job, const ProgramSet& programs, const BufferSet& buffers,
               const Scope& scope, const Stream& stream) {
  Plan plan;
  Planner(job, programs, buffers, scope, stream).add_steps(job.steps, plan);
  return plan;
}

void enqueue(const Plan& plan, const Stream& stream) {
  for (std::uint64_t pass = 0; pass < plan.count; ++pass) {
    for (const auto& step : plan.steps) {
      if (const auto* launch = std::get_if<PlannedLaunch>(&step)) {
        at_node(launch->node,
                [&] { stream.launch(launch->kernel, launch->range, launch->arguments); });
      } else {
        enqueue(std::get<Plan>(step), stream);
      }
    }
  }
}

}  // namespace gantry::jobs
