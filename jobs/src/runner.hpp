// A job on a device, with all that it keeps between runs. gantry::Job adds the lock.
#ifndef GANTRY_JOBS_RUNNER_HPP
#define GANTRY_JOBS_RUNNER_HPP

#include "batches.hpp"
#include "buffers.hpp"
#include "gantry/support/file_transaction.hpp"
#include "params.hpp"

namespace gantry::jobs {

// Public methods are as gantry::Job's.
class Runner {
 public:
  Runner(JobSpec spec, Toolchain tools, const JobOptions& options);

  const JobSpec& spec() const { return spec_; }
  const BufferSet& buffers() const { return buffers_; }
  SharedParams& params() { return params_; }

  void prepare(const Stream& stream, const std::vector<Binding>& bindings);
  void run(const Stream& stream, const std::vector<Binding>& bindings);
  BatchReport run_batches(const Stream& stream, const BatchOptions& options);
  void reset();
  // Plans all that a bundle of the job should hold. It reads no data, so it suits a stand-in.
  void rehearse();

  std::vector<std::string> warnings() const { return programs_.warnings(); }
  Buffer buffer(std::string_view name) const;
  ArrayLayout layout(std::string_view name) const;
  JobSummary summary() const;
  void check_outputs(const std::string& folder) const;
  std::vector<ArrayFile> read_outputs(const std::string& folder) const;

 private:
  enum class Readiness { None, Whole, Batches };

  void follow(const Stream& next);
  void arrange(const std::vector<Binding>& bindings,
               const std::map<std::string, RowSource>& sources = {});
  void record_whole();
  void rehearse_whole();
  void rehearse_batches();
  void check_roles(const BatchOptions& options) const;
  std::vector<Channel> open_channels(const BatchOptions& options,
                                     support::FileTransaction& files) const;
  std::vector<SavedArray> save(const BatchOptions& options, support::FileTransaction& files) const;
  ArrayFile read_output(const OutputSpec& output, const std::string& folder) const;
  const Frame& prepared_frame() const;
  const Buffer& visible_buffer(std::size_t index) const;

  const JobSpec spec_;
  const Toolchain tools_;
  SharedParams params_;
  ProgramSet programs_;
  BufferSet buffers_;
  std::vector<Graph> graphs_;  // They outlast recordings, since they hold the temporaries.
  std::optional<Recording> whole_;
  Batcher batcher_;

  // Of the last run.
  Readiness readiness_ = Readiness::None;
  Stream stream_;
  std::uint64_t params_version_ = 0;
  std::vector<Binding> bindings_;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_RUNNER_HPP
