#include "recording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "buffers.hpp"
#include "context.hpp"

namespace gantry::jobs {
namespace {

Sizes sizes_of(const std::vector<Expression>& expressions, const Scope& scope) {
  std::vector<std::uint64_t> values;
  values.reserve(expressions.size());
  for (const Expression& expression : expressions) values.push_back(expression.size(scope));
  return Sizes(values);
}

Range range_of(const LaunchSpec& launch, const Scope& scope) {
  for (const Expression& size : launch.local) {
    if (size.size(scope) == 0) size.node().fail("a local size must be at least 1, and this is 0");
  }
  return {sizes_of(launch.global, scope), sizes_of(launch.local, scope),
          sizes_of(launch.offset, scope), launch.round_up};
}

void record_launch(const Graph& graph, const StepSpec& step, const Kernel& kernel,
                   std::span<const StepArgument> written, const Frame& frame) {
  const Range range = range_of(std::get<LaunchSpec>(step.what), frame.scope);
  Arguments arguments;
  for (const StepArgument& argument : written) argument.add_to(arguments, frame);
  at_node(step.node, [&] { graph.launch(kernel, range, arguments); });
}

void record_operation(const Graph& graph, const StepSpec& step,
                      std::span<const StepArgument> written, const Frame& frame) {
  const auto& operation = std::get<OperationSpec>(step.what);
  const std::string& name = operation.name.as_string();
  std::vector<Array> operands;
  for (const StepArgument& operand : written) {
    const std::size_t buffer = operand.buffer().value();
    operands.emplace_back(frame.buffers[buffer], frame.layouts[buffer].shape);
  }
  OperationOptions options;
  for (const OptionSpec& option : operation.options) {
    const std::string& key = option.key.as_string();
    const gantry_option declared = at_node(option.key, [&] { return graph.option(name, key); });
    options.emplace_back(key, option_text(option, declared, frame.scope));
  }
  at_node(step.node, [&] { graph.run(name, operands, options); });
}

// Unrolled steps say the same thing many times. An indented line goes with the one before it.
std::string without_repeats(std::string_view text) {
  std::set<std::string_view> seen;
  std::string kept;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    do {
      end = std::min(text.find('\n', end), text.size() - 1) + 1;
    } while (text.substr(end).starts_with(' '));
    const std::string_view entry = text.substr(start, end - start);
    if (seen.insert(entry).second) kept += entry;
  }
  return kept;
}

// Empty if the private buffer may be one.
std::string why_no_temporary(const BufferSpec& buffer, std::size_t section, const Frame& frame) {
  if (section == Schedule::kSeveral) return "a long repeat shares it with other steps";
  if (frame.is_batch || buffer.exposed_by.empty()) return {};
  return fmt::format("after a change of '{}', steps might read what an earlier run left in it",
                     buffer.exposed_by);
}

}  // namespace

Recording::Recording(const JobSpec& job, const Toolchain& tools, const Frame& frame,
                     std::vector<Graph>& graphs)
    : job_(&job),
      frame_(frame),
      schedule_(make_schedule(job, frame.scope)),
      homes_(job.buffers.size()),
      uses_of_buffer_(job.buffers.size()) {
  for (const Graph& graph : graphs) graph.clear();
  while (graphs.size() < schedule_.sections.size()) graphs.push_back(tools.make_graph());
  graphs.resize(schedule_.sections.size());
  graphs_ = graphs;
  for (std::size_t i = 0; i < homes_.size(); ++i) {
    const std::size_t section = schedule_.section_of_buffer[i];
    if (!frame.is_private[i] || !why_no_temporary(job.buffers[i], section, frame).empty()) continue;
    homes_[i] = graphs[section == Schedule::kNowhere ? 0 : section];
  }
}

void Recording::record_reset(std::size_t index, const Buffer& buffer) {
  const BufferSpec& spec = job_->buffers[index];
  const std::size_t step = reset_of_buffer_[index] = first_graph().step_count();
  first_graph().fill(buffer, Bytes{initial_element(spec, buffer.dtype(), frame_.scope)});
  first_graph().name_step(
      step, fmt::format("the fill of '{}' (line {})", spec.name, spec.node.line()), {spec.name});
}

void Recording::record(const ProgramSet& programs, const std::vector<Buffer>& buffers) {
  frame_.buffers = buffers;
  for (std::size_t section = 0; section < graphs_.size(); ++section) {
    for (const StepSpec* step : schedule_.sections[section]) record_step(section, *step, programs);
  }
  for (const StepSpec* step : schedule_.skipped) arguments_of(*step, programs);
  with_context([&] { return job_->path; },
               [&] { std::ranges::for_each(graphs_, &Graph::prepare); });
}

std::vector<StepArgument> Recording::arguments_of(const StepSpec& step,
                                                  const ProgramSet& programs) const {
  std::vector<StepArgument> arguments;
  if (const auto* launch = std::get_if<LaunchSpec>(&step.what)) {
    const auto parameters = programs.kernel(launch->kernel).parameters();
    for (const yaml::Node& node : launch->arguments) {
      const std::size_t i = arguments.size();
      arguments.emplace_back(*job_, frame_.scope, node,
                             i < parameters.size() ? parameters[i] : nullptr);
    }
  } else {
    for (const yaml::Node& node : std::get<OperationSpec>(step.what).operands) {
      arguments.emplace_back(*job_, node);
    }
  }
  return arguments;
}

void Recording::record_step(std::size_t section, const StepSpec& step, const ProgramSet& programs) {
  const Graph& graph = graphs_[section];
  const std::size_t number = graph.step_count();
  const std::vector<StepArgument> arguments = arguments_of(step, programs);
  const auto* launch = std::get_if<LaunchSpec>(&step.what);
  if (launch) {
    record_launch(graph, step, programs.kernel(launch->kernel), arguments, frame_);
  } else {
    record_operation(graph, step, arguments, frame_);
  }

  std::vector<std::string> buffer_names;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::optional<std::size_t> buffer = arguments[i].buffer();
    buffer_names.push_back(buffer ? job_->buffers[*buffer].name : "");
    note_use({section, number, i, arguments[i]});
  }
  const yaml::Node& name = launch ? launch->kernel : std::get<OperationSpec>(step.what).name;
  graph.name_step(number, fmt::format("{} (line {})", name.as_string(), step.node.line()),
                  buffer_names);
}

void Recording::note_use(Use use) {
  std::set<std::string> params;
  for (const Expression& number : use.argument.numbers()) {
    for (std::string& name : number.names()) {
      if (!job_->shaping_names.contains(name)) params.insert(std::move(name));
    }
  }
  for (const std::string& param : params) uses_of_param_[param].push_back(use);
  // An argument that is set before the first replay is one that no plan rests on.
  if (!params.empty()) apply(use);
  if (const auto buffer = use.argument.buffer()) uses_of_buffer_[*buffer].push_back(std::move(use));
}

void Recording::apply(const Use& use) const {
  Arguments value;
  use.argument.add_to(value, frame_);
  at_node(use.argument.node(), [&] {
    check(gantry_graph_set_argument(graphs_[use.section].handle(), use.step, use.index,
                                    value.data()));
  });
}

bool Recording::suits(const Frame& frame) const {
  const auto is_as_recorded = [&](const auto& entry) {
    const auto recorded = frame_.scope.find(entry.first);
    return recorded != frame_.scope.end() &&
           (recorded->second == entry.second || !job_->shaping_names.contains(entry.first));
  };
  return frame.layouts == frame_.layouts && frame.is_private == frame_.is_private &&
         std::ranges::all_of(frame.scope, is_as_recorded);
}

bool Recording::try_update(const Frame& frame) try {
  const Scope before = std::exchange(frame_.scope, frame.scope);
  for (const auto& [param, uses] : uses_of_param_) {
    if (before.at(param) == frame.scope.at(param)) continue;
    for (const Use& use : uses) apply(use);
  }
  for (std::size_t i = 0; i < frame.buffers.size(); ++i) {
    if (frame.buffers[i]) set_buffer(i, frame.buffers[i]);
  }
  return true;
} catch (const Error&) {
  return false;
}

// Use by use, since the host may swap two buffers, or bind one under two names.
void Recording::set_buffer(std::size_t index, const Buffer& buffer) {
  if (frame_.buffers[index] == buffer) return;
  frame_.buffers[index] = buffer;
  for (const Use& use : uses_of_buffer_[index]) apply(use);
  if (const auto reset = reset_of_buffer_.find(index); reset != reset_of_buffer_.end()) {
    first_graph().set_argument(reset->second, 0, buffer);
  }
}

// Of an operation's operand, or a native kernel's untyped parameter, nothing is known.
void Recording::add_demands(std::size_t index, Demands& demands) const {
  for (const Use& use : uses_of_buffer_[index]) {
    const gantry_parameter* parameter = use.argument.parameter();
    const bool is_known = parameter != nullptr && parameter->kind != GANTRY_PARAMETER_UNKNOWN;
    demands.may_write |= !is_known || (parameter->access & GANTRY_ACCESS_WRITE) != 0;
    if (is_known) demands.alignment = std::max(demands.alignment, parameter->alignment);
  }
}

void Recording::replay(const Stream& stream) const {
  with_context([&] { return job_->path; }, [&] { replay(stream, schedule_.run); });
}

void Recording::replay(const Stream& stream, const Loop& loop) const {
  for (std::uint64_t pass = 0; pass < loop.count; ++pass) {
    for (const auto& part : loop.body) {
      if (const auto* section = std::get_if<std::size_t>(&part)) {
        stream.replay(graphs_[*section]);
      } else {
        replay(stream, std::get<Loop>(part));
      }
    }
  }
}

JobSummary Recording::summary() const {
  JobSummary summary;
  summarize(schedule_.run, 1, summary);
  for (std::size_t i = 0; i < homes_.size(); ++i) {
    if (!frame_.is_private[i] || homes_[i]) continue;
    const BufferSpec& buffer = job_->buffers[i];
    summary.explanation +=
        fmt::format("'{}' is no temporary: {}\n", buffer.name,
                    why_no_temporary(buffer, schedule_.section_of_buffer[i], frame_));
  }
  summary.explanation = without_repeats(summary.explanation);
  return summary;
}

void Recording::summarize(const Loop& loop, std::uint64_t passes, JobSummary& summary) const {
  for (const auto& part : loop.body) {
    if (const auto* inner = std::get_if<Loop>(&part)) {
      summarize(*inner, passes * inner->count, summary);
      continue;
    }
    const GraphSummary graph = graphs_[std::get<std::size_t>(part)].summary();
    summary.command_count += passes * graph.command_count;
    summary.temporary_bytes += graph.temporary_bytes;
    summary.explanation += graph.explanation;
  }
}

}  // namespace gantry::jobs
