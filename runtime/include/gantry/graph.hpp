// Graphs; see gantry/c/graph.h. Calls that record or change steps return the graph, for chaining.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "gantry/c/graph.h"
#include "gantry/device.hpp"

namespace gantry {

struct GraphOptions {
  bool fuse = true;
};

// See gantry_graph_summary.
struct GraphSummary {
  std::uint64_t command_count;
  std::uint64_t temporary_bytes;
  std::string explanation;
};

class Graph
    : public detail::Handle<Graph, gantry_graph, gantry_graph_retain, gantry_graph_release> {
 public:
  using Handle::Handle;

  Graph() = default;
  explicit Graph(const Device& device, const GraphOptions& options = {})
      : Graph(detail::make<Graph>(gantry_device_create_graph, device.handle(),
                                  options.fuse ? 0U : std::uint32_t{GANTRY_GRAPH_NO_FUSION})) {}

  Device device() const { return Device::share(gantry_graph_device(handle())); }

  // A buffer for this graph's steps alone, whose contents are undefined when a replay starts.
  Buffer temporary(gantry_dtype dtype, std::uint64_t count, const std::string& name = {}) const {
    return add_temporary(name, dtype, count, nullptr);
  }
  // An array of structs is an untyped buffer.
  template <typename T>
  Buffer temporary(std::uint64_t count, const std::string& name = {}) const {
    return temporary(dtype_of<T>(), detail::element_count<T>(count), name);
  }
  // One that starts filled with `initial`, and in which a replay finds what the one before left.
  template <typename T>
  Buffer temporary(gantry_dtype dtype, std::uint64_t count, const std::string& name,
                   const T& initial) const {
    const gantry_argument argument = detail::to_argument(initial);
    return add_temporary(name, dtype, count, &argument);
  }

  // These record a step, and take what Stream's functions of the same names take.
  template <typename... Values>
  const Graph& launch(const Kernel& kernel, const Range& range, const Values&... values) const {
    const std::array<gantry_argument, sizeof...(Values)> arguments{detail::to_argument(values)...};
    return launch_with(kernel, range, arguments.data(), arguments.size());
  }
  const Graph& launch(const Kernel& kernel, const Range& range, const Arguments& arguments) const {
    return launch_with(kernel, range, arguments.data(), arguments.size());
  }
  const Graph& run(const std::string& operation, const std::vector<Array>& operands,
                   const OperationOptions& options = {}) const {
    return then(detail::run_operation(gantry_graph_run, handle(), operation, operands, options));
  }
  const Graph& copy(const Buffer& destination, const Buffer& source) const {
    return then(gantry_graph_copy(handle(), destination.handle(), source.handle()));
  }
  template <typename T>
  const Graph& fill(const Buffer& buffer, const T& value) const {
    const gantry_argument argument = detail::to_argument(value);
    return then(gantry_graph_fill(handle(), buffer.handle(), &argument));
  }

  // Also the number that the next step will have.
  std::size_t step_count() const { return gantry_graph_step_count(handle()); }
  const Graph& name_step(std::size_t step, const std::string& name,
                         const std::vector<std::string>& buffer_names = {}) const {
    const auto names = detail::c_strings(buffer_names);
    return then(gantry_graph_name_step(handle(), step, name.c_str(), names.data(), names.size()));
  }
  const gantry_option& option(const std::string& operation, const std::string& name) const {
    return *detail::result_of<const gantry_option*>(gantry_graph_find_option, handle(),
                                                    operation.c_str(), name.c_str());
  }
  void clear() const { gantry_graph_clear(handle()); }

  // Steps and arguments are numbered from 0. `value` is anything that a launch takes.
  template <typename T>
  const Graph& set_argument(std::size_t step, std::size_t index, const T& value) const {
    const gantry_argument argument = detail::to_argument(value);
    return then(gantry_graph_set_argument(handle(), step, index, &argument));
  }
  const Graph& replace(const Buffer& buffer, const Buffer& replacement) const {
    return then(gantry_graph_replace_buffer(handle(), buffer.handle(), replacement.handle()));
  }

  const Graph& prepare() const { return then(gantry_graph_prepare(handle())); }
  GraphSummary summary() const {
    gantry_graph_summary summary{sizeof summary, 0, 0, ""};
    check(gantry_graph_summarize(handle(), &summary));
    return {summary.command_count, summary.temporary_bytes, summary.explanation};
  }

 private:
  const Graph& then(gantry_error* error) const {
    check(error);
    return *this;
  }
  Buffer add_temporary(const std::string& name, gantry_dtype dtype, std::uint64_t count,
                       const gantry_argument* initial) const {
    return detail::make<Buffer>(gantry_graph_add_temporary, handle(), name.c_str(), dtype, count,
                                initial);
  }
  const Graph& launch_with(const Kernel& kernel, const Range& range,
                           const gantry_argument* arguments, std::size_t count) const {
    const gantry_range converted = detail::to_range(range);
    const std::uint32_t flags = range.round_up ? GANTRY_LAUNCH_ROUND_UP : 0;
    return then(
        gantry_graph_launch(handle(), kernel.handle(), &converted, flags, arguments, count));
  }
};

inline Graph Device::graph() const { return Graph(*this); }

inline const Stream& Stream::replay(const Graph& graph) const {
  return then(gantry_stream_replay(handle(), graph.handle()));
}

}  // namespace gantry
