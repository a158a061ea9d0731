#include "gantry/job.hpp"

#include <mutex>

#include "gantry/support/file.hpp"
#include "job_bundle.hpp"
#include "runner.hpp"
#include "visit.hpp"

namespace gantry {

class __attribute__((visibility("hidden"))) Job::State {
 public:
  State(jobs::OpenedJob job, const JobOptions& options)
      : runner(std::move(job.spec), std::move(job.tools), options) {}

  template <typename Method, typename... Values>
  auto locked(Method method, const Values&... values) {
    const jobs::Visit visit(runner.spec());
    const std::scoped_lock lock(mutex);
    return (runner.*method)(values...);
  }

  std::mutex mutex;  // Guards all of the runner but its spec and its params.
  jobs::Runner runner;
};

Job::Job(std::unique_ptr<State> state) : state_(std::move(state)) {}
Job::Job(Device device, const std::string& path, const JobOptions& options)
    : Job(from_bytes(std::move(device), support::read_file(path, GANTRY_MAX_SOURCE_SIZE), options,
                     path)) {}
Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

Job Job::from_bytes(Device device, std::string_view bytes, const JobOptions& options,
                    const std::string& path) {
  return Job(std::make_unique<State>(jobs::open_job(std::move(device), bytes, path, options.fuse),
                                     options));
}

void Job::set(std::string_view name, Number value) {
  state_->runner.params().set(name, jobs::Scalar::from(value));
}

bool Job::has_batch() const { return state_->runner.spec().batch.has_value(); }

void Job::prepare(const Stream& stream, const std::vector<Binding>& bindings) {
  state_->locked(&jobs::Runner::prepare, stream, bindings);
}

void Job::run(const Stream& stream, const std::vector<Binding>& bindings) {
  state_->locked(&jobs::Runner::run, stream, bindings);
}

BatchReport Job::run_batches(const Stream& stream, const BatchOptions& options) {
  return state_->locked(&jobs::Runner::run_batches, stream, options);
}

void Job::reset() { state_->locked(&jobs::Runner::reset); }

std::vector<std::string> Job::warnings() const { return state_->locked(&jobs::Runner::warnings); }

Buffer Job::buffer(std::string_view name) const {
  return state_->locked(&jobs::Runner::buffer, name);
}

ArrayLayout Job::layout(std::string_view name) const {
  return state_->locked(&jobs::Runner::layout, name);
}

JobSummary Job::summary() const { return state_->locked(&jobs::Runner::summary); }

void Job::check_outputs(const std::string& folder) const {
  state_->locked(&jobs::Runner::check_outputs, folder);
}

std::vector<ArrayFile> Job::read_outputs(const std::string& folder) const {
  return state_->locked(&jobs::Runner::read_outputs, folder);
}

}  // namespace gantry
