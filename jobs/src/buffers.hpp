// A job's buffers on its device: those it makes and fills, and those the host binds.
#ifndef GANTRY_JOBS_BUFFERS_HPP
#define GANTRY_JOBS_BUFFERS_HPP

#include "gantry/job.hpp"
#include "layouts.hpp"

namespace gantry::jobs {

// Buffers are known by their index in the JobSpec, which must outlive this.
class BufferSet {
 public:
  BufferSet(const JobSpec& job, const std::map<std::string, std::string>& inputs);

  // Settles layouts, adds the named sizes to `scope`, and allocates what is missing or out of date.
  void arrange(const Device& device, const std::vector<Binding>& bindings, Scope& scope);
  // Gives their first contents to the buffers that arrange() allocated.
  void initialize(const Stream& stream);
  // Forgets all buffers, and what was read of the files.
  void clear();

  const Buffer& buffer(std::size_t index) const { return slots_[index].current; }
  const ArrayLayout& layout(std::size_t index) const { return layouts_[index]; }

 private:
  struct Slot {
    std::optional<std::string> input;  // Replaces the job's own contents.
    // Files are looked at once.
    std::optional<Evidence> unbound_evidence;
    std::optional<ArrayLayout> replaced;

    Buffer own;
    ArrayLayout own_layout;
    bool is_initialized = false;
    bool is_bound = false;
    Buffer current;
  };

  std::vector<Buffer> match(const Device& device, const std::vector<Binding>& bindings) const;
  Evidence evidence_for(std::size_t index, const Buffer& bound);
  bool numbers_change(std::size_t index, const Scope& scope) const;
  void initialize(std::size_t index, const Stream& stream) const;

  const JobSpec& job_;
  std::vector<Slot> slots_;
  std::vector<ArrayLayout> layouts_;
  Scope scope_;  // As of the last arrange().
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_BUFFERS_HPP
