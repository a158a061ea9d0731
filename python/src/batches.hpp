// The host's side of a streamed job: Python objects as sources and sinks of rows.
#pragma once

#include "foreign.hpp"
#include "gantry/job.hpp"

namespace gantry::python {

// These borrow `given`, and add to `kept` what else must live until the run has ended.
RowSource row_source(nb::handle given, std::vector<nb::object>& kept);
RowSink row_sink(const std::string& name, nb::handle given, std::vector<nb::object>& kept);

// Calls `progress`, unless it is None, and ends the run at Ctrl-C or when Python exits.
std::function<bool(std::uint64_t, std::uint64_t)> progress_of(nb::handle progress);

// A NumPy array with a copy of `bytes`.
nb::object to_numpy(const ArrayLayout& layout, std::span<const std::byte> bytes);

}  // namespace gantry::python
