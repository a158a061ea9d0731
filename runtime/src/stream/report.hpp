// The buffers through which kernels report failures; see gantry_report_site.
//
// A site's index means something only within its kernel, so a queue has a report for each kernel.
// It stays open for further launches until somebody may wait. The queue then closes it by copying
// it to pinned memory, and reads that copy when it has got so far.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "gantry/error.hpp"
#include "gantry/plugin/command.h"
#include "memory/pool.hpp"

namespace gantry::core {

class Report {
 public:
  Report(Pool& pool, std::shared_ptr<const gantry_kernel_info> kernel);

  const gantry_kernel_info* kernel() const { return kernel_.get(); }
  gantry_region region() const;

  // What prepares the buffer, and what copies it out.
  std::array<gantry_fill_command, 2> opening() const;
  gantry_copy_command closing() const;
  // The first failure in the copy.
  std::optional<Error> read() const;

  Serial opened_at = 0;
  Serial closed_at = 0;

 private:
  std::shared_ptr<const gantry_kernel_info> kernel_;
  Pool::Lease buffer_;
  Pool::Lease copy_;
};

}  // namespace gantry::core
