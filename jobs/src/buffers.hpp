// A job's buffers on its device: those it makes and fills, and those the host binds.
#ifndef GANTRY_JOBS_BUFFERS_HPP
#define GANTRY_JOBS_BUFFERS_HPP

#include "frame.hpp"
#include "gantry/graph.hpp"
#include "gantry/job.hpp"
#include "layouts.hpp"

namespace gantry::jobs {

// One element of what a buffer with no file and no `values` starts as.
std::vector<std::byte> initial_element(const BufferSpec& spec, gantry_dtype dtype,
                                       const Scope& scope);
// A temporary of `home`, or an ordinary buffer if that is null. Its contents are undefined.
Buffer make_buffer(const Device& device, const Graph& home, const BufferSpec& spec,
                   const ArrayLayout& layout);

// Buffers are known by their index in the JobSpec, which must outlive this. A run calls arrange(),
// place() and initialize(), in that order.
class BufferSet {
 public:
  BufferSet(const JobSpec& job, const JobOptions& options);

  // Settles the layouts and the named sizes, and drops the buffers that are out of date.
  void arrange(const Device& device, Scope params, const std::vector<Binding>& bindings,
               const std::map<std::string, RowSource>& sources = {});
  // Makes what is missing, as a temporary of its graph in `homes` where it has one. A buffer whose
  // home has changed takes its contents along, which clears both graphs.
  void place(const Stream& stream, const std::vector<Graph>& homes);
  // The same, with no temporaries, and without the streamed buffers.
  void place_resident(const Stream& stream);
  // Gives their first contents to the buffers that were made.
  void initialize(const Stream& stream);
  // Forgets all buffers, and what was read of the files.
  void clear();

  const Frame& frame() const { return frame_; }
  // What the buffer is read from, unless it is bound.
  const std::optional<std::string>& file(std::size_t index) const;

 private:
  struct Slot {
    std::optional<std::string> input;  // Replaces the job's own contents.
    bool is_kept = false;
    // Files are looked at once.
    std::optional<Evidence> unbound_evidence;
    std::optional<std::optional<ArrayLayout>> replaced;

    Buffer own;
    Graph home;  // Null unless `own` is a temporary.
    ArrayLayout own_layout;
    bool is_initialized = false;
    Buffer bound;
    Shape bound_shape;
  };

  void match(const Device& device, const std::vector<Binding>& bindings);
  Evidence evidence_for(std::size_t index, const RowSource* source);
  bool numbers_change(std::size_t index, const Scope& scope) const;
  void place(std::size_t index, const Stream& stream, const Graph& home);
  void make(std::size_t index, const Device& device, const Graph& home);
  void move(std::size_t index, const Stream& stream, const Graph& home);
  void initialize(std::size_t index, const Stream& stream) const;

  const JobSpec& job_;
  std::vector<Slot> slots_;
  Frame frame_;  // As of the last arrange().
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_BUFFERS_HPP
