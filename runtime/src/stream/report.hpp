// The buffers through which kernels print and report failures; see gantry_report_site.
//
// A queue has a small report for each kernel that only reports failures, and one large report for
// all that print, so that their output stays in order. A report stays open for further launches
// until somebody may wait. The queue then closes it by copying it to pinned memory, and reads that
// copy when it has got so far.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "gantry/error.hpp"
#include "gantry/plugin/command.h"
#include "memory/pool.hpp"
#include "stream/printer.hpp"

namespace gantry::core {

class Report {
 public:
  using Kernel = std::shared_ptr<const gantry_kernel_info>;

  Report(Pool& pool, Kernel kernel);

  bool serves(const gantry_kernel_info& kernel) const;
  gantry_region region() const;

  // What prepares the buffer, what has to come before a launch of `kernel`, and what copies it out.
  std::array<gantry_fill_command, 2> opening() const;
  std::optional<gantry_fill_command> turn_to(const Kernel& kernel);
  gantry_copy_command closing() const;
  // Prints the output in the copy, and gives its first failure.
  std::optional<Error> read(Printer& printer, const Driver& driver) const;

  Serial opened_at = 0;
  Serial closed_at = 0;

 private:
  std::uint64_t bytes() const { return words_ * sizeof(std::uint64_t); }

  std::vector<Kernel> kernels_;  // A record carries its kernel's index.
  std::uint32_t current_ = 0;
  bool prints_;
  std::uint64_t words_;
  Pool::Lease buffer_;
  Pool::Lease copy_;
};

}  // namespace gantry::core
