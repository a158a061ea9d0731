// Runs a job file, the same one that `gantry run` takes, from C++.
#ifndef GANTRY_JOB_HPP
#define GANTRY_JOB_HPP

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/device.hpp"
#include "gantry/ndarray.hpp"

namespace gantry {

struct JobOptions {
  std::map<std::string, std::string> params{};  // A param's name, and its number as text.
  std::map<std::string, std::string> inputs{};  // A buffer's name, and a file to read into it.
};

// A buffer of the host's that stands in for one of the job's, and is used as it is.
struct Binding {
  std::string name;
  Buffer buffer;

  bool operator==(const Binding&) const = default;
};

// Every method may be called from any thread. A call that throws leaves the job usable.
//
// Buffers keep their contents from run to run. One starts afresh after reset(), or when a param
// changes its shape or its initial numbers.
class GANTRY_JOBS_API Job {
 public:
  // Reads the job and builds its programs. Inputs are read by the first run that needs them.
  Job(Device device, const std::string& path, const JobOptions& options = {});
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  // Changes a param for the next run. It never waits for a run.
  void set(std::string_view name, Number value);

  // Does all that comes before the first launch: reads inputs, sets up buffers and checks every
  // step. A run does this itself if params or bindings have changed.
  void prepare(const Stream& stream, const std::vector<Binding>& bindings = {});

  // Queues every step, after the previous run, and does not wait for them. The job keeps the bound
  // buffers alive until the next run or reset().
  void run(const Stream& stream, const std::vector<Binding>& bindings = {});

  // Drops all buffers, so that the next run reads the inputs again.
  void reset();

  // What the compiler said of the programs.
  std::vector<std::string> warnings() const;

  // The rest need a job that has been prepared or run.
  Buffer buffer(std::string_view name) const;
  ArrayLayout layout(std::string_view name) const;

  // Fails now if the outputs could not be saved under `folder` later.
  void check_outputs(const std::string& folder) const;
  // Waits for the last run, and gives each output with its path under `folder`, for save_arrays.
  std::vector<ArrayFile> read_outputs(const std::string& folder) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gantry

#endif  // GANTRY_JOB_HPP
