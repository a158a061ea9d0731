// gantry/c/graph.h.
#include "graph/graph.hpp"

#include <algorithm>
#include <cstring>

#include "api/objects.hpp"

using namespace gantry::core;

namespace {

Graph& graph_of(const gantry_graph* handle) {
  return static_cast<Graph&>(required(const_cast<gantry_graph*>(handle), "the graph"));
}

}  // namespace

gantry_error* gantry_device_create_graph(gantry_device* device, uint32_t flags,
                                         gantry_graph** graph) {
  return guard(graph, [&] { return Ref<Graph>::make(object(device), flags).leak(); });
}

void gantry_graph_retain(gantry_graph* graph) {
  if (graph != nullptr) graph_of(graph).retain();
}

void gantry_graph_release(gantry_graph* graph) {
  if (graph != nullptr) graph_of(graph).release();
}

gantry_device* gantry_graph_device(const gantry_graph* graph) {
  return graph != nullptr ? &graph_of(graph).device() : nullptr;
}

gantry_error* gantry_graph_add_temporary(gantry_graph* graph, const char* name, gantry_dtype dtype,
                                         uint64_t count, const gantry_argument* initial,
                                         gantry_buffer** buffer) {
  return guard(buffer, [&] {
    return graph_of(graph).add_temporary(name != nullptr ? name : "", dtype, count, initial).leak();
  });
}

gantry_error* gantry_graph_launch(gantry_graph* graph, gantry_kernel* kernel,
                                  const gantry_range* range, uint32_t flags,
                                  const gantry_argument* arguments, size_t count) {
  return guard([&] {
    check_launch_flags(flags);
    Step step = Step::launch(graph_of(graph).device(), object(kernel), required(range, "the range"),
                             (flags & GANTRY_LAUNCH_ROUND_UP) != 0,
                             required_span(arguments, count, "the list of arguments"));
    if ((flags & GANTRY_LAUNCH_DRY_RUN) == 0) graph_of(graph).add(std::move(step));
  });
}

gantry_error* gantry_graph_run(gantry_graph* graph, const char* name, const gantry_array* operands,
                               size_t operand_count, const gantry_operation_setting* settings,
                               size_t setting_count) {
  return guard([&] {
    Graph& into = graph_of(graph);
    into.add(Step::run(into.plans(), required_text(name, "the operation's name"),
                       required_span(operands, operand_count, "the list of operands"),
                       required_span(settings, setting_count, "the list of options"),
                       into.may_fuse()));
  });
}

gantry_error* gantry_graph_copy(gantry_graph* graph, gantry_buffer* destination,
                                gantry_buffer* source) {
  return guard([&] { graph_of(graph).add(Step::copy(object(destination), object(source))); });
}

gantry_error* gantry_graph_fill(gantry_graph* graph, gantry_buffer* buffer,
                                const gantry_argument* value) {
  return guard([&] {
    Graph& into = graph_of(graph);
    into.add(Step::fill(into.device(), object(buffer), required(value, "the value")));
  });
}

size_t gantry_graph_step_count(const gantry_graph* graph) {
  return graph != nullptr ? graph_of(graph).step_count() : 0;
}

gantry_error* gantry_graph_name_step(gantry_graph* graph, size_t step, const char* name,
                                     const char* const* buffer_names, size_t count) {
  return guard([&] {
    graph_of(graph).name_step(step, required_text(name, "the step's name"),
                              required_span(buffer_names, count, "the list of names"));
  });
}

gantry_error* gantry_graph_find_option(gantry_graph* graph, const char* operation, const char* name,
                                       const gantry_option** option) {
  return guard(option, [&] {
    return &graph_of(graph).plans().find_option(required_text(operation, "the operation's name"),
                                                required_text(name, "the option's name"));
  });
}

void gantry_graph_clear(gantry_graph* graph) {
  gantry_error_destroy(guard([&] { graph_of(graph).clear(); }));
}

gantry_error* gantry_graph_set_argument(gantry_graph* graph, size_t step, size_t index,
                                        const gantry_argument* value) {
  return guard([&] { graph_of(graph).set_argument(step, index, required(value, "the value")); });
}

gantry_error* gantry_graph_replace_buffer(gantry_graph* graph, gantry_buffer* buffer,
                                          gantry_buffer* replacement) {
  return guard([&] { graph_of(graph).replace(object(buffer), object(replacement)); });
}

gantry_error* gantry_graph_prepare(gantry_graph* graph) {
  return guard([&] { graph_of(graph).prepare(); });
}

gantry_error* gantry_stream_replay(gantry_stream* stream, gantry_graph* graph) {
  return guard([&] { graph_of(graph).replay(object(stream)); });
}

gantry_error* gantry_graph_summarize(gantry_graph* graph, gantry_graph_summary* summary) {
  return guard([&] {
    const uint32_t size = required(summary, "the summary").struct_size;
    gantry_graph_summary made = graph_of(graph).summarize();
    made.struct_size = size;
    std::memcpy(summary, &made, std::min<size_t>(size, sizeof made));
  });
}
