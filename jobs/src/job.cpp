#include "gantry/job.hpp"

#include <filesystem>
#include <mutex>

#include "context.hpp"
#include "files/array_file.hpp"
#include "params.hpp"
#include "plan.hpp"

namespace gantry {
namespace jobs {
namespace {

std::string output_path(const std::string& folder, const OutputSpec& output) {
  return (std::filesystem::path(folder) / output.file).string();
}

}  // namespace
}  // namespace jobs

class __attribute__((visibility("hidden"))) Job::State {
 public:
  State(Device job_device, const std::string& path, const JobOptions& options)
      : device(std::move(job_device)),
        spec(jobs::read_job_spec(path)),
        params(spec),
        programs(spec),
        buffers(jobs::with_context([&] { return path; },
                                   [&] { return jobs::BufferSet(spec, options.inputs); })) {
    for (const auto& [name, text] : options.params) params.set(name, text);
    programs.build(device, params.values());
  }

  void prepare(const Stream& next, const std::vector<Binding>& bindings) {
    if (next.device() != device) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  spec.path + ": the stream belongs to another device than the job");
    }
    if (stream && stream != next) next.wait_for(stream);
    stream = next;

    const std::uint64_t version = params.version();
    if (prepared && prepared->params_version == version && prepared->bindings == bindings) return;
    prepared.reset();
    jobs::Scope scope = params.values();
    programs.build(device, scope);
    buffers.arrange(device, bindings, scope);
    jobs::Plan plan = jobs::make_plan(spec, programs, buffers, scope, stream);
    buffers.initialize(stream);
    prepared = Prepared{version, bindings, std::move(plan)};
  }

  std::size_t prepared_index(std::string_view name) const {
    if (!prepared)
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  spec.path + ": the job has not been prepared or run");
    return spec.buffer_index(name);
  }

  struct Prepared {
    std::uint64_t params_version;
    std::vector<Binding> bindings;
    jobs::Plan plan;
  };

  const Device device;
  const jobs::JobSpec spec;
  jobs::SharedParams params;

  std::mutex mutex;  // Guards what follows.
  jobs::ProgramSet programs;
  jobs::BufferSet buffers;
  std::optional<Prepared> prepared;
  Stream stream;  // That of the last run.
};

Job::Job(Device device, const std::string& path, const JobOptions& options)
    : state_(std::make_unique<State>(std::move(device), path, options)) {}
Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

void Job::set(std::string_view name, Number value) {
  state_->params.set(name, jobs::Scalar::from(value));
}

void Job::prepare(const Stream& stream, const std::vector<Binding>& bindings) {
  const std::scoped_lock lock(state_->mutex);
  state_->prepare(stream, bindings);
}

void Job::run(const Stream& stream, const std::vector<Binding>& bindings) {
  const std::scoped_lock lock(state_->mutex);
  state_->prepare(stream, bindings);
  jobs::enqueue(state_->prepared->plan, stream);
}

void Job::reset() {
  const std::scoped_lock lock(state_->mutex);
  state_->prepared.reset();
  state_->buffers.clear();
}

std::vector<std::string> Job::warnings() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->programs.warnings();
}

Buffer Job::buffer(std::string_view name) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->buffers.buffer(state_->prepared_index(name));
}

ArrayLayout Job::layout(std::string_view name) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->buffers.layout(state_->prepared_index(name));
}

void Job::check_outputs(const std::string& folder) const {
  for (const jobs::OutputSpec& output : state_->spec.outputs) {
    const ArrayLayout shaped = layout(output.buffer);
    jobs::at_node(output.node,
                  [&] { jobs::check_can_save(jobs::output_path(folder, output), shaped); });
  }
}

std::vector<ArrayFile> Job::read_outputs(const std::string& folder) const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->stream) state_->stream.wait();
  std::vector<ArrayFile> files;
  for (const jobs::OutputSpec& output : state_->spec.outputs) {
    const std::size_t index = state_->prepared_index(output.buffer);
    files.push_back({jobs::output_path(folder, output), NdArray(state_->buffers.layout(index))});
    state_->buffers.buffer(index).read(files.back().array.bytes());
  }
  return files;
}

}  // namespace gantry
