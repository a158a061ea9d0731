// Runs a job file, the same one that `gantry run` takes, from C++.
#ifndef GANTRY_JOB_HPP
#define GANTRY_JOB_HPP

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/compile.hpp"
#include "gantry/device.hpp"
#include "gantry/ndarray.hpp"

namespace gantry {

struct JobOptions {
  std::map<std::string, std::string> params{};  // A param's name, and its number as text.
  std::map<std::string, std::string> inputs{};  // A buffer's name, and a file to read into it.
  std::vector<std::string> keep{};              // Buffers that are not to be temporaries.
  bool fuse = true;
};

// A buffer of the host's that stands in for one of the job's, and is used as it is.
struct Binding {
  std::string name;
  Buffer buffer;
  std::vector<std::uint64_t> shape{};  // If given, it settles named sizes as a file's would.

  bool operator==(const Binding&) const = default;
};

// What preparing made of a job's steps.
struct JobSummary {
  std::uint64_t command_count = 0;    // The launches, copies, fills and library calls of a run.
  std::uint64_t temporary_bytes = 0;  // The memory that the temporaries take together.
  std::string explanation;            // Lines for people: what was fused, and why not otherwise.
};

// The host's data for a streamed buffer.
struct GANTRY_JOBS_API RowSource {
  // Borrows `bytes`, which must have the layout's size.
  static RowSource from_memory(ArrayLayout layout, std::span<const std::byte> bytes);

  ArrayLayout layout;  // Of all the rows.
  // Fills `rows`. It is called in order, on one of the job's threads.
  std::function<void(std::uint64_t first_row, std::span<std::byte> rows)> read;
};

// Where the rows of a streamed buffer go.
struct GANTRY_JOBS_API RowSink {
  // Borrows `bytes`, which must have room for all the rows.
  static RowSink to_memory(std::span<std::byte> bytes);

  // It is called in order, on the thread that called run_batches.
  std::function<void(std::uint64_t first_row, std::span<const std::byte> rows)> write;
  // If there is one, it is called first, with the layout of all the rows.
  std::function<void(const ArrayLayout& layout)> start{};
};

// Callbacks may call no method of the job but set(). What one throws, run_batches throws.
struct BatchOptions {
  std::map<std::string, RowSource> sources{};  // By buffer. Each stands in for the buffer's file.
  std::map<std::string, RowSink> sinks{};      // The same, for its output file, if it has one.
  std::vector<Binding> bindings{};             // For resident buffers.
  std::optional<std::string> out_dir{};        // Where outputs are saved. With none, they are not.
  // Called on the caller's thread, first with no rows done and then after each batch. Returning
  // false cancels the run, and nothing is saved.
  std::function<bool(std::uint64_t rows_done, std::uint64_t rows)> progress{};
};

struct SavedArray {
  std::string path;
  ArrayLayout layout;
};

struct BatchReport {
  bool is_cancelled = false;
  std::uint64_t rows = 0;  // Those that reached their sinks.
  std::uint64_t batches = 0;
  double compute_seconds = 0;  // In the steps alone, over all batches.
  std::vector<SavedArray> saved;
};

// Every method may be called from any thread. A call that throws leaves the job usable.
//
// Buffers keep their contents from run to run. One starts afresh after reset(), or when a param
// changes its shape or its initial numbers.
//
// A buffer that is not bound, read from a file, given `values`, an output or kept by the options is
// a temporary: only the steps see it, and fusion may remove it.
class GANTRY_JOBS_API Job {
 public:
  // Reads a job file or a job's bundle, and builds its programs. Inputs are read by the first run
  // that needs them.
  Job(Device device, const std::string& path, const JobOptions& options = {});
  // The same for the bytes of either. `path` is for messages, and files are sought beside it.
  static Job from_bytes(Device device, std::string_view bytes, const JobOptions& options = {},
                        const std::string& path = "<job>");
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  // Changes a param for the next run. It never waits for a run.
  void set(std::string_view name, Number value);

  // Does all that comes before the first launch: reads inputs, sets up buffers and checks every
  // step. A run does this itself if params or bindings have changed.
  void prepare(const Stream& stream, const std::vector<Binding>& bindings = {});

  // Queues every step, after the previous run, and does not wait for them. The job keeps the bound
  // buffers alive until the next run or reset(). It takes all rows at once, whatever `batch` says.
  void run(const Stream& stream, const std::vector<Binding>& bindings = {});

  bool has_batch() const;
  // Streams a job that has a `batch`, with its steps on `stream`, and waits for the end.
  BatchReport run_batches(const Stream& stream, const BatchOptions& options = {});

  // Drops all buffers, so that the next run reads the inputs again.
  void reset();

  // What the compiler said of the programs.
  std::vector<std::string> warnings() const;

  // The rest need a job that has been prepared or run.
  Buffer buffer(std::string_view name) const;  // Not for a temporary or a streamed one.
  ArrayLayout layout(std::string_view name) const;
  JobSummary summary() const;  // After run_batches, it is that of the first batch.

  // Fails now if the outputs could not be saved under `folder` later.
  void check_outputs(const std::string& folder) const;
  // Waits for the last run, and gives each output with its path under `folder`, for save_arrays.
  std::vector<ArrayFile> read_outputs(const std::string& folder) const;

 private:
  class State;
  explicit Job(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

// Makes a bundle of a job, planned for the sizes that it has with `options`. With no targets, the
// target is "host".
GANTRY_JOBS_API Compiled compile_job(const Runtime& runtime, const std::string& path,
                                     const std::vector<std::string>& targets = {},
                                     const JobOptions& options = {});

}  // namespace gantry

#endif  // GANTRY_JOB_HPP
