#include "spec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "context.hpp"
#include "gantry/names.hpp"
#include "gantry/support/suggest.hpp"
#include "gantry/support/text.hpp"
#include "name_uses.hpp"

namespace gantry::jobs {
namespace {

using yaml::Entry;
using yaml::Node;

constexpr std::size_t kMaxAxes = 32;

std::span<const Node> items_under(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value ? value->one_or_many() : std::span<const Node>{};
}

std::span<const Entry> entries_under(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value ? value->entries() : std::span<const Entry>{};
}

bool flag_under(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value != nullptr && value->as_bool();
}

std::string read_path(const Node& node) {
  if (!node.is_scalar() || node.as_string().empty()) node.fail_expected("a path");
  return (std::filesystem::path(node.file()).parent_path() / node.as_string()).string();
}

std::vector<Expression> read_sizes(const Node& node, std::size_t fewest, std::size_t most) {
  const std::span<const Node> items = node.one_or_many();
  if (node.is_null()) node.fail_expected("a list of sizes");
  if (items.size() < fewest || items.size() > most) {
    node.fail(fmt::format("expected {} to {} sizes, found {}", fewest, most, items.size()));
  }
  return {items.begin(), items.end()};
}

void read_params(std::span<const Entry> entries, JobSpec& job) {
  for (const auto& [key, value] : entries) {
    if (!is_identifier(key.as_string()) || Scalar::parse(key.as_string())) {
      key.fail_expected("a name of letters, digits and underscores that is not itself a number");
    }
    const auto number = value.is_scalar() ? Scalar::parse(value.as_string()) : std::nullopt;
    if (!number) value.fail_expected("a number");
    job.params.emplace(key.as_string(), *number);
    const std::string_view text = support::trim(value.as_string());
    if (!support::parse_integer(text) && !support::parse_unsigned(text) &&
        !support::parse_boolean(text)) {
      job.real_params.insert(key.as_string());
    }
  }
}

DefineSpec read_define(const Entry& entry) {
  if (entry.value.is_null()) return {entry.name(), std::nullopt};
  return {entry.name(), entry.value.as_string()};
}

ProgramSpec read_program(const Node& node) {
  if (!node.is_map()) return {node, read_path(node)};
  node.check_keys({"file", "defines", "include_dirs", "options"});
  ProgramSpec program{node, read_path(node.at("file"))};
  for (const Entry& entry : entries_under(node, "defines")) {
    program.defines.push_back(read_define(entry));
  }
  for (const Node& item : items_under(node, "include_dirs")) {
    program.include_dirs.push_back(read_path(item));
  }
  for (const Node& item : items_under(node, "options")) program.options.push_back(item.as_string());
  return program;
}

void check_nesting(const Node& node, std::span<const std::uint64_t> shape) {
  if (shape.empty()) return;
  if (!node.is_sequence() || node.items().size() != shape.front()) {
    node.fail(
        fmt::format("expected a list of {}, as long as the first at this level", shape.front()));
  }
  for (const Node& item : node.items()) {
    if (shape.size() == 1 && item.is_sequence()) item.fail_expected("a number");
    check_nesting(item, shape.subspan(1));
  }
}

// `rank` is the number of list levels that index elements, if the job says.
Literal read_literal(const Node& node, gantry_dtype dtype, std::optional<std::size_t> rank) {
  Literal literal{node};
  for (const Node* level = &node; level->is_sequence(); level = &level->items().front()) {
    literal.shape.push_back(level->items().size());
    if (level->items().empty()) break;
  }
  check_nesting(node, literal.shape);
  literal.numbers = flatten(node);
  literal.has_imaginary_parts = scalar_of(dtype) != dtype && !literal.shape.empty() &&
                                literal.shape.back() == 2 &&
                                literal.shape.size() > rank.value_or(1);
  if (literal.has_imaginary_parts) literal.shape.pop_back();
  return literal;
}

void read_contents(const Node& node, BufferSpec& buffer) {
  const Node* file = node.find("file");
  const Node* fill = node.find("fill");
  const Node* values = node.find("values");
  if (std::ranges::count(std::array{file, fill, values}, nullptr) < 2) {
    node.fail("a buffer takes only one of 'file', 'fill' and 'values'");
  }
  if (file) {
    buffer.file = read_path(*file);
    return;
  }
  if (!buffer.dtype)
    node.fail(fmt::format("the buffer '{}' needs a 'dtype' or a 'file'", buffer.name));
  if (values) {
    const auto rank = buffer.shape ? std::optional(buffer.shape->size()) : std::nullopt;
    buffer.values = read_literal(*values, *buffer.dtype, rank);
    return;
  }
  if (!buffer.shape) node.fail(fmt::format("the buffer '{}' needs a 'shape'", buffer.name));
  if (fill) {
    buffer.fill = read_literal(*fill, *buffer.dtype, 0);
    if (!buffer.fill->shape.empty()) fill->fail_expected("one number; a list goes under 'values'");
  }
}

BufferSpec read_buffer(const Entry& entry) {
  const Node& node = entry.value;
  node.check_keys({"file", "dtype", "shape", "fill", "values", "reinterpret"});
  BufferSpec buffer{entry.name(), node};
  if (const Node* dtype = node.find("dtype")) buffer.dtype = read_dtype(*dtype);
  if (const Node* shape = node.find("shape")) buffer.shape = read_sizes(*shape, 0, kMaxAxes);
  buffer.reinterpret = flag_under(node, "reinterpret");
  read_contents(node, buffer);
  return buffer;
}

std::vector<Expression> read_axes(const Node& step, std::string_view key, std::size_t dimensions) {
  const Node* node = step.find(key);
  if (!node || node->is_null()) return {};
  std::vector<Expression> sizes = read_sizes(*node, 1, 3);
  if (sizes.size() != dimensions) {
    node->fail(fmt::format("'global' has {} dimension{}, and '{}' has {}", dimensions,
                           dimensions == 1 ? "" : "s", key, sizes.size()));
  }
  return sizes;
}

void check_argument_keys(const Node& argument) {
  if (argument.find("image")) return argument.check_keys({"image", "normalized", "order"});
  argument.check_keys({"local", "image", "sampler"});
  if (argument.entries().size() > 1)
    argument.fail("an argument is only one of 'local' and 'sampler'");
}

LaunchSpec read_launch(const Node& node) {
  node.check_keys(
      {"kernel", "global", "local", "offset", "round_up", "args", "op", "repeat", "steps"});
  LaunchSpec launch{node.at("kernel"), read_sizes(node.at("global"), 1, 3)};
  launch.local = read_axes(node, "local", launch.global.size());
  launch.offset = read_axes(node, "offset", launch.global.size());
  launch.round_up = flag_under(node, "round_up");
  for (const Node& argument : items_under(node, "args")) {
    if (argument.is_map()) check_argument_keys(argument);
    launch.arguments.push_back(argument);
  }
  return launch;
}

OperationSpec read_operation(const Node& node) {
  OperationSpec operation{node.at("op")};
  if (!operation.name.is_scalar()) operation.name.fail_expected("an operation's name");
  if (node.find("kernel")) node.fail("a step has only one of 'kernel' and 'op'");
  for (const Node& operand : node.at("args").one_or_many()) {
    if (!operand.is_scalar()) operand.fail_expected("a buffer's name");
    operation.operands.push_back(operand);
  }
  for (const auto& [key, value] : node.entries()) {
    if (key.as_string() == "op" || key.as_string() == "args") continue;
    if (!value.is_scalar()) {
      key.fail(fmt::format("'{}' would be an option of the operation, and takes a number or a word",
                           key.as_string()));
    }
    operation.options.push_back({key, value.as_string(), Expression::parse(value)});
  }
  return operation;
}

std::vector<StepSpec> read_steps(std::span<const Node> nodes) {
  std::vector<StepSpec> steps;
  for (const Node& node : nodes) {
    if (node.find("op")) {
      steps.push_back({node, read_operation(node)});
    } else if (node.find("repeat") || node.find("steps")) {
      node.check_keys({"repeat", "steps"});
      steps.push_back({node, RepeatSpec{Expression(node.at("repeat")),
                                        read_steps(node.at("steps").one_or_many())}});
    } else {
      steps.push_back({node, read_launch(node)});
    }
  }
  return steps;
}

BatchSpec read_batch(const Node& node) {
  node.check_keys({"over", "size"});
  const Node& over = node.at("over");
  if (!over.is_scalar() || !is_identifier(over.as_string())) {
    over.fail_expected("the name that the shapes of the streamed buffers start with");
  }
  return {over, Expression(node.at("size"))};
}

std::vector<OutputSpec> read_outputs(std::span<const Entry> entries, JobSpec& job) {
  std::vector<OutputSpec> outputs;
  std::set<std::string> files;
  for (const Entry& entry : entries) {
    const std::size_t buffer = at_node(entry.key, [&] { return job.buffer_index(entry.name()); });
    job.buffers[buffer].is_output = true;
    const Node& node = entry.value;
    const auto file =
        std::filesystem::path(node.is_scalar() ? node.as_string() : "").lexically_normal();
    if (!file.has_filename() || file == ".") node.fail_expected("a file name");
    if (file.is_absolute() || *file.begin() == "..") {
      node.fail_expected("a path inside the output folder (--out-dir)");
    }
    if (!files.insert(file.string()).second) {
      node.fail(fmt::format("another output is also written to '{}'", file.string()));
    }
    outputs.push_back({node, buffer, file.string()});
  }
  return outputs;
}

void flatten_into(const Node& node, std::vector<Expression>& scalars) {
  if (!node.is_sequence()) {
    scalars.emplace_back(node);
    return;
  }
  for (const Node& item : node.items()) flatten_into(item, scalars);
}

}  // namespace

gantry_dtype read_dtype(const Node& node) {
  const std::string& name = node.as_string();
  if (const auto dtype = value_named(kDtypeNames, name)) return *dtype;
  // These are not accepted, because NumPy's `float` and `int` are twice the size of a kernel's.
  constexpr std::pair<std::string_view, std::string_view> kKernelTypes[] = {
      {"char", "int8"},    {"uchar", "uint8"},   {"short", "int16"},   {"ushort", "uint16"},
      {"int", "int32"},    {"uint", "uint32"},   {"long", "int64"},    {"ulong", "uint64"},
      {"half", "float16"}, {"float", "float32"}, {"double", "float64"}};
  for (const auto& [type, dtype] : kKernelTypes) {
    if (name == type)
      node.fail(fmt::format("unknown dtype '{0}'; a kernel's {0} is '{1}'", type, dtype));
  }
  node.fail(
      fmt::format("unknown dtype '{}'{}", name, support::suggestion(name, all_names(kDtypeNames))));
}

std::vector<Expression> flatten(const Node& node) {
  std::vector<Expression> scalars;
  flatten_into(node, scalars);
  return scalars;
}

std::size_t JobSpec::buffer_index(std::string_view name) const {
  const auto found = buffer_indices.find(name);
  if (found != buffer_indices.end()) return found->second;
  throw Error(GANTRY_ERROR_CONFIG, fmt::format("the job has no buffer '{}'{}", name,
                                               support::suggestion(name, keys_of(buffer_indices))));
}

JobSpec read_job_spec(std::string_view text, const std::string& path) {
  const Node root = yaml::parse(text, path);
  if (root.entries().empty()) root.fail("the job is empty");
  root.check_keys({"params", "programs", "buffers", "steps", "outputs", "batch"});

  JobSpec job{path};
  read_params(entries_under(root, "params"), job);
  for (const Node& node : items_under(root, "programs")) job.programs.push_back(read_program(node));
  for (const Entry& entry : entries_under(root, "buffers")) {
    job.buffer_indices.emplace(entry.name(), job.buffers.size());
    job.buffers.push_back(read_buffer(entry));
  }
  job.steps = read_steps(items_under(root, "steps"));
  job.outputs = read_outputs(entries_under(root, "outputs"), job);
  if (const Node* batch = root.find("batch"); batch && !batch->is_null())
    job.batch = read_batch(*batch);
  trace_names(job);
  return job;
}

}  // namespace gantry::jobs
