#include "name_uses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gantry/support/suggest.hpp"

namespace gantry::jobs {
namespace {

void note_shaping(JobSpec& job, std::span<const Expression> expressions) {
  for (const Expression& expression : expressions) {
    for (std::string& name : expression.names()) job.shaping_names.insert(std::move(name));
  }
}

void note_argument(JobSpec& job, StepSpec& step, const yaml::Node& argument) {
  const yaml::Node* name = argument.is_map() ? argument.find("image") : &argument;
  if (name != nullptr && name->is_scalar()) {
    const auto buffer = job.buffer_indices.find(name->as_string());
    if (buffer != job.buffer_indices.end()) step.buffers.push_back(buffer->second);
  }
  if (const yaml::Node* bytes = argument.is_map() ? argument.find("local") : nullptr) {
    note_shaping(job, flatten(*bytes));
  }
}

// Each batch would replace what the one before wrote.
void refuse_partial_result(const JobSpec& job, const StepSpec& step, const yaml::Node& operation) {
  if (step.buffers.empty()) return;
  const BufferSpec& result = job.buffers[step.buffers.front()];
  const auto is_streamed = [&](std::size_t buffer) { return job.buffers[buffer].is_streamed; };
  if (!result.is_output || result.is_streamed || std::ranges::none_of(step.buffers, is_streamed)) {
    return;
  }
  step.node.fail(fmt::format(
      "the output '{0}' would hold the {1} of the last batch alone; write that to another buffer, "
      "and combine it with '{0}' in a kernel",
      result.name, operation.as_string()));
}

void trace_steps(JobSpec& job, std::vector<StepSpec>& steps) {
  for (StepSpec& step : steps) {
    if (auto* repeat = std::get_if<RepeatSpec>(&step.what)) {
      note_shaping(job, {&repeat->count, 1});
      trace_steps(job, repeat->steps);
    } else if (const auto* launch = std::get_if<LaunchSpec>(&step.what)) {
      for (const auto* sizes : {&launch->global, &launch->local, &launch->offset}) {
        note_shaping(job, *sizes);
      }
      for (const yaml::Node& argument : launch->arguments) note_argument(job, step, argument);
    } else {
      const auto& operation = std::get<OperationSpec>(step.what);
      for (const yaml::Node& operand : operation.operands) note_argument(job, step, operand);
      for (const OptionSpec& option : operation.options) {
        if (option.number) note_shaping(job, {&*option.number, 1});
      }
      refuse_partial_result(job, step, operation.name);
    }
  }
}

// A graph drops a temporary's contents if its first step overwrites them. That holds for good only
// if no param can skip or narrow that step, short of reshaping the buffer.
class ExposureFinder {
 public:
  explicit ExposureFinder(JobSpec& job) : job_(job), first_use_(job.buffers.size()) {}

  void visit(const std::vector<StepSpec>& steps) {
    for (const StepSpec& step : steps) {
      for (const std::size_t buffer : step.buffers) note_use(buffer, step);
      if (const auto* repeat = std::get_if<RepeatSpec>(&step.what)) {
        repeats_.push_back(repeat);
        visit(repeat->steps);
        repeats_.pop_back();
      }
    }
  }

 private:
  using Repeats = std::vector<const RepeatSpec*>;

  void note_use(std::size_t index, const StepSpec& step) {
    BufferSpec& buffer = job_.buffers[index];
    std::optional<Repeats>& first = first_use_[index];
    if (first) {
      const auto left_behind = std::ranges::mismatch(*first, repeats_).in1;
      for (const RepeatSpec* repeat : std::span(left_behind, first->end()))
        expose(buffer, repeat->count);
      return;
    }
    first = repeats_;
    if (const auto* launch = std::get_if<LaunchSpec>(&step.what)) {
      for (const Expression& size : launch->global) expose(buffer, size);
      for (const Expression& size : launch->offset) expose(buffer, size);
    }
  }

  void expose(BufferSpec& buffer, const Expression& cause) const {
    for (const std::string& name : cause.names()) {
      const auto has_it = [&](const Expression& size) {
        return std::ranges::count(size.names(), name) != 0;
      };
      const bool reshapes = buffer.shape && std::ranges::any_of(*buffer.shape, has_it);
      if (job_.params.contains(name) && !reshapes) buffer.exposed_by = name;
    }
  }

  JobSpec& job_;
  Repeats repeats_;                                // Those around the step at hand.
  std::vector<std::optional<Repeats>> first_use_;  // Those around each buffer's first step.
};

// The name stands for all rows in a shape, and for one batch's in a step. Nowhere else is it clear.
void refuse_batch_name(const std::string& over, std::span<const Expression> expressions,
                       std::string_view rule) {
  for (const Expression& expression : expressions) {
    if (std::ranges::count(expression.names(), over) == 0) continue;
    expression.node().fail(fmt::format("the job is batched over '{}', so {}", over, rule));
  }
}

void mark_if_streamed(const std::string& over, BufferSpec& buffer) {
  for (const auto* literal : {&buffer.fill, &buffer.values}) {
    if (*literal) refuse_batch_name(over, (*literal)->numbers, "no buffer can start with it");
  }
  if (!buffer.shape || buffer.shape->empty()) return;
  const std::string* first = buffer.shape->front().bare_name();
  buffer.is_streamed = first != nullptr && *first == over;
  refuse_batch_name(over, std::span(*buffer.shape).subspan(buffer.is_streamed ? 1 : 0),
                    "a shape can have it only alone and first");
  if (buffer.is_streamed && buffer.values) {
    buffer.values->node.fail("a streamed buffer cannot have 'values'; put them in a file");
  }
}

void mark_streamed(JobSpec& job) {
  const yaml::Node& node = job.batch->over;
  const std::string& over = node.as_string();
  refuse_batch_name(over, {&job.batch->size, 1}, "the size of a batch cannot depend on it");
  note_shaping(job, {&job.batch->size, 1});
  std::vector<std::string> first_names;
  for (BufferSpec& buffer : job.buffers) {
    mark_if_streamed(over, buffer);
    if (!buffer.shape || buffer.shape->empty()) continue;
    const std::string* name = buffer.shape->front().bare_name();
    if (name && std::ranges::count(first_names, *name) == 0) first_names.push_back(*name);
  }
  if (std::ranges::none_of(job.buffers, &BufferSpec::is_streamed)) {
    node.fail(fmt::format("no buffer's shape starts with '{}'{}", over,
                          support::suggestion(over, first_names)));
  }
}

void trace_defines(JobSpec& job, const ProgramSpec& program) {
  for (const DefineSpec& define : program.defines) {
    if (!define.value || !job.params.contains(*define.value)) continue;
    job.shaping_names.insert(*define.value);
    if (job.batch && *define.value == job.batch->over.as_string()) {
      program.node.fail(
          fmt::format("the job is batched over '{}', so it can be an argument but not a define",
                      *define.value));
    }
  }
}

}  // namespace

void trace_names(JobSpec& job) {
  if (job.batch) mark_streamed(job);
  for (const ProgramSpec& program : job.programs) trace_defines(job, program);
  for (const BufferSpec& buffer : job.buffers) {
    if (buffer.shape) note_shaping(job, *buffer.shape);
    if (buffer.fill) note_shaping(job, buffer.fill->numbers);
  }
  trace_steps(job, job.steps);
  ExposureFinder(job).visit(job.steps);
}

}  // namespace gantry::jobs
