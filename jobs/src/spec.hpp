// A job file as it is written: checked for form, with its numbers not yet worked out.
#ifndef GANTRY_JOBS_SPEC_HPP
#define GANTRY_JOBS_SPEC_HPP

#include <optional>
#include <set>

#include "expression.hpp"
#include "gantry/ndarray.hpp"

namespace gantry::jobs {

struct DefineSpec {
  std::string name;
  std::optional<std::string> value;  // Text for the compiler, or the name of a param.
};

struct ProgramSpec {
  yaml::Node node;
  std::string file;
  std::vector<DefineSpec> defines;
  std::vector<std::string> include_dirs;
  std::vector<std::string> options;
};

// Numbers that a buffer starts with.
struct Literal {
  yaml::Node node;
  std::vector<std::uint64_t> shape;  // As the lists are nested.
  std::vector<Expression> numbers;
  bool has_imaginary_parts = false;  // Each two numbers are one element.
};

// What a bundle knows of one of its job's buffers.
struct BundledBuffer {
  bool is_private = false;              // As it was planned.
  std::optional<ArrayLayout> stated;    // See replaced_layout.
  std::shared_ptr<const NdArray> data;  // If the bundle carries it, in place of a file.
};

struct BufferSpec {
  std::string name;
  yaml::Node node;
  std::optional<gantry_dtype> dtype;
  std::optional<std::vector<Expression>> shape;
  // At most one of these three.
  std::optional<std::string> file;
  std::optional<Literal> fill;
  std::optional<Literal> values;
  bool reinterpret = false;
  bool is_output = false;
  bool is_streamed = false;  // Its shape starts with the name of the job's `batch`.
  // A param whose change could have steps read what an earlier run left here, or empty. No proof
  // about the present steps can see that.
  std::string exposed_by;
  std::optional<BundledBuffer> bundled;

  // What messages about the buffer start with.
  std::string context() const { return node.place() + ": buffer '" + name + "'"; }
};

// Arguments stay nodes, because the kernel's parameter says how each is to be read.
struct LaunchSpec {
  yaml::Node kernel;
  std::vector<Expression> global;
  std::vector<Expression> local;   // Empty, or as long as `global`.
  std::vector<Expression> offset;  // The same.
  bool round_up = false;
  std::vector<yaml::Node> arguments;
};

struct OptionSpec {
  yaml::Node key;
  std::string text;
  std::optional<Expression> number;  // If the text could be one.
};

struct OperationSpec {
  yaml::Node name;
  std::vector<yaml::Node> operands;
  std::vector<OptionSpec> options;
};

struct StepSpec;

struct RepeatSpec {
  Expression count;
  std::vector<StepSpec> steps;
};

struct StepSpec {
  yaml::Node node;
  std::variant<LaunchSpec, OperationSpec, RepeatSpec> what;
  std::vector<std::size_t> buffers;  // Those that its own arguments may name.
};

struct BatchSpec {
  yaml::Node over;
  Expression size;
};

struct OutputSpec {
  yaml::Node node;
  std::size_t buffer;
  std::string file;  // Relative to the output folder.
};

// Paths to read have been made relative to the job file's folder.
struct JobSpec {
  std::string path;
  Scope params;
  std::set<std::string> real_params;  // Those written as 2.0 rather than as 2.
  std::vector<ProgramSpec> programs;
  std::vector<BufferSpec> buffers;
  std::map<std::string, std::size_t, std::less<>> buffer_indices;
  std::vector<StepSpec> steps;
  std::vector<OutputSpec> outputs;
  std::optional<BatchSpec> batch;
  // Those that matter to more than arguments and `values`. A change of one is a new recording.
  std::set<std::string, std::less<>> shaping_names;
  std::optional<Scope> bundled_sizes;  // What those were when the job's bundle was planned.

  // Fails, with the nearest name and no place, if there is none.
  std::size_t buffer_index(std::string_view name) const;
};

// `path` names the text in messages, and files are sought beside it.
JobSpec read_job_spec(std::string_view text, const std::string& path);

gantry_dtype read_dtype(const yaml::Node& node);

// The scalars of `node` in order, however its lists are nested.
std::vector<Expression> flatten(const yaml::Node& node);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_SPEC_HPP
