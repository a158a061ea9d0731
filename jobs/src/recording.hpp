// A job's steps, recorded as graphs for one set of sizes.
#ifndef GANTRY_JOBS_RECORDING_HPP
#define GANTRY_JOBS_RECORDING_HPP

#include "arguments.hpp"
#include "gantry/job.hpp"
#include "programs.hpp"
#include "schedule.hpp"

namespace gantry::jobs {

// What steps ask of a buffer's memory.
struct Demands {
  bool may_write = false;
  std::uint32_t alignment = 16;  // Enough for a pixel, and for wide loads.
};

// The JobSpec must outlive this. After a method has failed, it is fit only to be destroyed.
class Recording {
 public:
  // Takes the sizes from `frame`, and records nothing yet. `graphs` are cleared and used again,
  // with their temporaries; more are added as needed.
  Recording(const JobSpec& job, const Toolchain& tools, const Frame& frame,
            std::vector<Graph>& graphs);

  // For each buffer, the graph that may hold it as a temporary, or null.
  const std::vector<Graph>& homes() const { return homes_; }
  const Graph& first_graph() const { return graphs_.front(); }  // It runs first, and once.

  // Has the first graph start by giving a buffer its `fill`. It comes before record().
  void record_reset(std::size_t index, const Buffer& buffer);
  // Checks and records every step, and has the graphs planned and compiled.
  void record(const ProgramSet& programs, const std::vector<Buffer>& buffers);

  const Frame& frame() const { return frame_; }
  // Whether `frame` differs only in what try_update() can change.
  bool suits(const Frame& frame) const;
  // Takes the frame's arguments, and those of its buffers that are not null. It returns false where
  // that fails, which old and new values may do together: only a new recording can tell.
  bool try_update(const Frame& frame);
  void set_buffer(std::size_t index, const Buffer& buffer);
  void add_demands(std::size_t index, Demands& demands) const;

  void replay(const Stream& stream) const;
  JobSummary summary() const;

 private:
  // An argument of a recorded step.
  struct Use {
    std::size_t section;
    std::size_t step;
    std::size_t index;
    StepArgument argument;
  };

  std::vector<StepArgument> arguments_of(const StepSpec& step, const ProgramSet& programs) const;
  void record_step(std::size_t section, const StepSpec& step, const ProgramSet& programs);
  void note_use(Use use);
  void apply(const Use& use) const;
  void replay(const Stream& stream, const Loop& loop) const;
  void summarize(const Loop& loop, std::uint64_t passes, JobSummary& summary) const;

  const JobSpec* job_;
  Frame frame_;
  Schedule schedule_;
  std::vector<Graph> graphs_;  // One for each section.
  std::vector<Graph> homes_;
  std::vector<std::vector<Use>> uses_of_buffer_;
  std::map<std::size_t, std::size_t> reset_of_buffer_;  // A step of the first graph.
  std::map<std::string, std::vector<Use>> uses_of_param_;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_RECORDING_HPP
