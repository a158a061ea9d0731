// The bundle's attachments are "name" and "job", the job file's own; "terms", a YAML map; and
// "input N" for each buffer whose data is carried. Buffers are known by their index.
#include "job_bundle.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "context.hpp"
#include "files/array_file.hpp"
#include "gantry/names.hpp"
#include "gantry/support/file.hpp"
#include "gantry/support/text.hpp"
#include "runner.hpp"

namespace gantry::jobs {
namespace {

using Attachments = std::map<std::string, std::string>;

constexpr std::int64_t kTermsVersion = 1;
// Enough for tables and masks, and little enough to leave the bundle's limit to its code.
constexpr std::uint64_t kMaxCarriedBytes = std::uint64_t{16} << 20;

std::string input_attachment(std::size_t buffer) { return fmt::format("input {}", buffer); }

std::string write_numbers(const Scope& numbers) {
  std::string text;
  for (const auto& [name, number] : numbers)
    text += fmt::format("'{}': {}, ", name, number.to_string());
  return '{' + text + '}';
}

Scope read_numbers(const yaml::Node& map) {
  Scope numbers;
  for (const auto& [name, value] : map.entries()) {
    numbers.emplace(name.as_string(), Expression(value).evaluate({}, Division::Real));
  }
  return numbers;
}

std::string write_layout(const std::optional<ArrayLayout>& layout) {
  return layout ? fmt::format("{{dtype: {}, shape: {}}}", name_of(layout->dtype), layout->shape)
                : "null";
}

std::optional<ArrayLayout> read_layout(const yaml::Node& node) {
  if (node.is_null()) return std::nullopt;
  ArrayLayout layout{read_dtype(node.at("dtype"))};
  for (const yaml::Node& size : node.at("shape").items())
    layout.shape.push_back(Expression(size).size({}));
  return layout;
}

// Gathers the attachments of a job that has been rehearsed.
class Packer {
 public:
  Packer(const Runner& runner, Compiled& result)
      : job_(runner.spec()), buffers_(runner.buffers()), result_(result) {}

  Attachments pack(std::string text) && {
    Scope params;
    Scope sizes;
    for (const auto& entry : buffers_.frame().scope) {
      if (job_.params.contains(entry.first)) params.insert(entry);
      if (job_.shaping_names.contains(entry.first)) sizes.insert(entry);
    }
    std::string terms = fmt::format("version: {}\nparams: {}\nsizes: {}\nbuffers:\n", kTermsVersion,
                                    write_numbers(params), write_numbers(sizes));
    for (std::size_t i = 0; i < job_.buffers.size(); ++i) {
      terms += fmt::format("- {{private: {}, stated: {}, carried: {}}}\n",
                           bool{buffers_.frame().is_private[i]},
                           write_layout(replaced_layout(job_.buffers[i])), write_layout(carry(i)));
    }
    attachments_["name"] = std::filesystem::path(job_.path).filename();
    attachments_["job"] = std::move(text);
    attachments_["terms"] = std::move(terms);
    return std::move(attachments_);
  }

 private:
  std::optional<ArrayLayout> carry(std::size_t index) {
    const BufferSpec& buffer = job_.buffers[index];
    const std::optional<std::string>& file = buffers_.file(index);
    const ArrayLayout& layout = buffers_.frame().layouts[index];
    if (!file) return std::nullopt;
    result_.included_files.push_back(*file);
    if (buffer.is_streamed) return std::nullopt;
    if (layout.byte_size() > room_) {
      result_.warnings += fmt::format(
          "{}: it is left out, since a bundle carries at most {} of inputs; give it at each run\n",
          buffer.context(), support::readable_byte_size(kMaxCarriedBytes));
      return std::nullopt;
    }
    room_ -= layout.byte_size();
    const NdArray array = load_array_as(*file, layout);
    attachments_[input_attachment(index)].assign(
        reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
    return layout;
  }

  const JobSpec& job_;
  const BufferSet& buffers_;
  Compiled& result_;
  Attachments attachments_;
  std::uint64_t room_ = kMaxCarriedBytes;
};

std::string_view required_attachment(const Bundle& bundle, const std::string& name) {
  if (const auto bytes = attachment_of(bundle, name)) return *bytes;
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              name == "job"
                  ? "the bundle holds a program and no job; list it under a job's 'programs'"
                  : fmt::format("the bundle lacks its part '{}'", name));
}

void unpack_buffer(const Bundle& bundle, const yaml::Node& terms, std::size_t index,
                   BufferSpec& buffer) {
  buffer.bundled = {.is_private = terms.at("private").as_bool(),
                    .stated = read_layout(terms.at("stated"))};
  const std::optional<ArrayLayout> layout = read_layout(terms.at("carried"));
  if (!layout) return;
  const std::string_view bytes = required_attachment(bundle, input_attachment(index));
  if (bytes.size() != layout->byte_size()) terms.fail("the data has another size");
  auto array = std::make_shared<NdArray>(*layout);
  std::ranges::copy(std::as_bytes(std::span(bytes)), array->bytes().begin());
  buffer.bundled->data = std::move(array);
  buffer.fill.reset();
  buffer.values.reset();
}

OpenedJob unpack(Toolchain tools, const Bundle& bundle, const std::string& path) {
  const auto part = [&](const std::string& name) {
    return with_context([&] { return path; }, [&] { return required_attachment(bundle, name); });
  };
  const std::string_view text = part("job");
  const yaml::Node terms = yaml::parse(part("terms"), path + "(terms)");
  if (const yaml::Node& version = terms.at("version"); version.as_integer() != kTermsVersion) {
    version.fail_expected(fmt::format("version {}, which this Gantry reads", kTermsVersion));
  }
  JobSpec job = read_job_spec(text, fmt::format("{}({})", path, part("name")));
  for (const auto& [name, number] : read_numbers(terms.at("params")))
    job.params.insert_or_assign(name, number);
  job.bundled_sizes = read_numbers(terms.at("sizes"));
  const std::span<const yaml::Node> buffers = terms.at("buffers").items();
  if (buffers.size() != job.buffers.size()) terms.fail("these are not the job's buffers");
  for (std::size_t i = 0; i < buffers.size(); ++i)
    unpack_buffer(bundle, buffers[i], i, job.buffers[i]);
  tools.transcript =
      with_context([&] { return path; }, [&] { return Transcript::open(bundle, tools.device); });
  return {std::move(job), std::move(tools)};
}

}  // namespace

OpenedJob open_job(Device device, std::string_view bytes, const std::string& path, bool fuse) {
  Toolchain tools{std::move(device), fuse};
  if (bytes.starts_with(GANTRY_BUNDLE_SIGNATURE) ||
      support::to_lower(path).ends_with(GANTRY_BUNDLE_EXTENSION)) {
    return unpack(std::move(tools), Bundle::from_bytes(bytes, path), path);
  }
  return {read_job_spec(bytes, path), std::move(tools)};
}

}  // namespace gantry::jobs

namespace gantry {

Compiled compile_job(const Runtime& runtime, const std::string& path,
                     const std::vector<std::string>& targets, const JobOptions& options) {
  const std::string text = support::read_file(path, yaml::kMaxBytes);
  const jobs::JobSpec job = jobs::read_job_spec(text, path);
  std::vector<Transcript> transcripts;
  for (const std::string& target : targets.empty() ? std::vector<std::string>{"host"} : targets) {
    std::ranges::move(Transcript::start(runtime, target), std::back_inserter(transcripts));
  }

  std::optional<jobs::Runner> runner;
  std::set<std::string> sources;
  std::set<std::string> warnings;
  for (const Transcript& transcript : transcripts) {
    // The steps by themselves serve where the plans do not.
    for (const bool fuse : {false, options.fuse}) {
      runner.emplace(job, jobs::Toolchain{transcript.device(), fuse, transcript}, options);
      runner->rehearse();
    }
    for (std::string& file : transcript.included_files()) sources.insert(std::move(file));
    for (const std::string& warning : runner->warnings()) warnings.insert(warning + '\n');
  }
  for (const jobs::ProgramSpec& program : job.programs) sources.insert(program.file);

  Compiled compiled{.warnings = fmt::format("{}", fmt::join(warnings, "")),
                    .included_files = {sources.begin(), sources.end()}};
  compiled.bytes = write_bundle(transcripts, jobs::Packer(*runner, compiled).pack(text));
  return compiled;
}

}  // namespace gantry
