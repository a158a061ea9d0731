// The arguments of one call that queues or records work.
//
// Another library's array is a guest for the call: used in place where the device shares its
// memory, and otherwise copied in and, if the work may write to it, back. Its owner then sees the
// result in its own order. A CUDA library's current stream is held until the work is done; for host
// memory the call waits, unless the caller named a stream and so took the waiting on.
#pragma once

#include <forward_list>
#include <memory>
#include <vector>

#include "foreign.hpp"
#include "gantry/c/launch.h"

namespace gantry::python {

enum class Access { Read, Write };

class Call {
 public:
  // `stream` is a Stream, or None for the device's default one. `subject` is for messages.
  Call(const DeviceRef& device, nb::handle stream, const char* subject);
  // For a graph, which outlives the call and so takes no guests.
  Call(const DeviceRef& device, const char* subject) : device_(device), subject_(subject) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const Stream& stream() const { return (*timeline_)->stream(); }
  StreamObject target() const { return {device_, *timeline_}; }

  // The results are valid while the call and `value` are. `name` is for messages.
  const ArrayObject& array(nb::handle value, Access access, const char* name);
  // With no parameter, an array of another library's is taken as a value.
  gantry_argument argument(nb::handle value, const gantry_parameter* parameter = nullptr);

  // Counts a size towards the work's weight, as integer arguments are counted.
  void weigh(std::uint64_t size) { weight_ += std::bit_width(size); }
  unsigned weight() const { return weight_; }

  // Call one of these once the work is queued. The first is for copies, which are always brief.
  void end() {
    if (!guests_.empty()) see_guests_off();
  }
  void end(const std::shared_ptr<Pace>& pace) {
    (*timeline_)->forecast().add(pace, weight_);
    end();
  }

 private:
  struct Guest {
    nb::object given;
    Foreign foreign;
    ArrayObject array;
    bool is_copy;
    bool is_written;
  };

  // call.cpp
  const ArrayObject& admit(nb::handle value, Access access, const char* name);
  Guest* find_twin(const Foreign& foreign, bool is_copy, Access access, const char* name);
  ArrayObject stage(nb::handle value, const Foreign& foreign);
  void see_guests_off();
  [[noreturn]] void refuse_argument(const char* name, const char* fault,
                                    const char* advice = "") const;

  // arguments.cpp
  gantry_argument other_argument(nb::handle value, const gantry_parameter* parameter);
  gantry_argument image_argument(const ImageObject& image, const gantry_parameter& parameter);
  gantry_argument data_argument(nb::handle value);
  gantry_argument integer_argument(nb::handle value);
  void add_numbers(nb::handle value, std::vector<gantry_argument>& numbers, const char* name,
                   int depth);
  template <typename T>
  T& keep(T value) {
    auto kept = std::make_shared<T>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

  const DeviceRef& device_;
  const char* subject_;
  const std::shared_ptr<Timeline>* timeline_ = nullptr;
  bool is_stream_named_ = false;
  unsigned weight_ = 0;
  std::forward_list<Guest> guests_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace gantry::python
