#include "runner.hpp"

#include <fmt/core.h>

#include <bit>
#include <filesystem>

#include "context.hpp"
#include "files/array_file.hpp"
#include "memory_rows.hpp"
#include "visit.hpp"

namespace gantry::jobs {
namespace {

std::string output_path(const std::string& folder, const OutputSpec& output) {
  return (std::filesystem::path(folder) / output.file).string();
}

[[noreturn]] void refuse_use(const BufferSpec& buffer, std::string_view cause) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, fmt::format("{}: {}", buffer.context(), cause));
}

std::uint64_t batch_size(const BatchSpec& batch, const Scope& scope) {
  const std::uint64_t size = batch.size.size(scope);
  if (size == 0) batch.size.node().fail("the size of a batch must be at least 1, and this is 0");
  return size;
}

// For rehearsing a run that need never happen. If it does, it meets the same error.
template <typename Action>
bool where_possible(const Action& action) try {
  action();
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

Runner::Runner(JobSpec spec, Toolchain tools, const JobOptions& options)
    : spec_(std::move(spec)),
      tools_(std::move(tools)),
      params_(spec_),
      programs_(spec_),
      buffers_(with_context([&] { return spec_.path; }, [&] { return BufferSet(spec_, options); })),
      batcher_(spec_, tools_, programs_) {
  for (const auto& [name, text] : options.params) params_.set(name, text);
  programs_.build(tools_, params_.values());
}

void Runner::follow(const Stream& next) {
  if (next.device() != tools_.device) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                spec_.path + ": the stream belongs to another device than the job");
  }
  if (stream_ && stream_ != next) next.wait_for(stream_);
  stream_ = next;
}

void Runner::arrange(const std::vector<Binding>& bindings,
                     const std::map<std::string, RowSource>& sources) {
  readiness_ = Readiness::None;
  params_version_ = params_.version();
  bindings_ = bindings;
  Scope params = params_.values();
  programs_.build(tools_, params);
  buffers_.arrange(tools_.device, std::move(params), bindings, sources);
}

void Runner::record_whole() {
  // It is put back only if all goes well.
  std::optional<Recording> recording = std::exchange(whole_, std::nullopt);
  const Frame& frame = buffers_.frame();
  const bool suits = recording && recording->suits(frame);
  if (suits) buffers_.place(stream_, recording->homes());
  if (!suits || !recording->try_update(frame)) {
    tools_.check_can_plan(spec_, frame);
    recording.emplace(spec_, tools_, frame, graphs_);
    buffers_.place(stream_, recording->homes());
    recording->record(programs_, frame.buffers);
  }
  whole_ = std::move(recording);
}

void Runner::prepare(const Stream& stream, const std::vector<Binding>& bindings) {
  follow(stream);
  if (readiness_ == Readiness::Whole && params_version_ == params_.version() &&
      bindings_ == bindings) {
    return;
  }
  batcher_.clear();
  try {
    arrange(bindings);
  } catch (...) {
    whole_.reset();  // It may name programs or temporaries that are now gone.
    throw;
  }
  record_whole();
  buffers_.initialize(stream);
  readiness_ = Readiness::Whole;
}

void Runner::run(const Stream& stream, const std::vector<Binding>& bindings) {
  prepare(stream, bindings);
  whole_->replay(stream);
}

void Runner::check_roles(const BatchOptions& options) const {
  if (!spec_.batch)
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, spec_.path + ": the job has no 'batch'");
  const auto check_streamed = [&](const std::string& name, bool has_function, const char* what) {
    const BufferSpec& buffer = spec_.buffers[spec_.buffer_index(name)];
    if (!buffer.is_streamed)
      refuse_use(buffer, fmt::format("it is resident, so it takes no {}; bind it", what));
    if (!has_function) refuse_use(buffer, fmt::format("its {} has no function", what));
  };
  for (const auto& [name, source] : options.sources)
    check_streamed(name, bool(source.read), "source");
  for (const auto& [name, sink] : options.sinks) check_streamed(name, bool(sink.write), "sink");
  for (const Binding& binding : options.bindings) {
    const BufferSpec& buffer = spec_.buffers[spec_.buffer_index(binding.name)];
    if (buffer.is_streamed) refuse_use(buffer, "it is streamed, so it takes a source or a sink");
  }
}

std::vector<Channel> Runner::open_channels(const BatchOptions& options,
                                           support::FileTransaction& files) const {
  const std::vector<ArrayLayout>& layouts = buffers_.frame().layouts;
  std::map<std::size_t, Channel> channels;
  for (const auto& [name, source] : options.sources) {
    Channel& channel = channels[spec_.buffer_index(name)];
    channel.read = [this, &read = source.read](std::uint64_t first_row, std::span<std::byte> rows) {
      const Visit visit(spec_);
      read(first_row, rows);
    };
    channel.source_memory = memory_of(source);
  }
  for (const auto& [name, sink] : options.sinks) {
    Channel& channel = channels[spec_.buffer_index(name)];
    channel.write = std::cref(sink.write);
    channel.sink_memory = memory_of(sink);
  }
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (!spec_.buffers[i].is_streamed || buffers_.frame().is_private[i]) continue;
    Channel& channel = channels[i];
    const std::optional<std::string>& file = buffers_.file(i);
    if (!file || channel.read) continue;
    channel.read = with_context([&] { return spec_.buffers[i].context(); },
                                [&] { return open_rows(*file, layouts[i]).read; });
  }
  for (const auto& [name, sink] : options.sinks) {
    if (sink.start) sink.start(layouts[spec_.buffer_index(name)]);
  }
  for (const OutputSpec& output : spec_.outputs) {
    const bool is_streamed = spec_.buffers[output.buffer].is_streamed;
    if (!options.out_dir || (is_streamed && channels[output.buffer].write)) continue;
    const std::string path = output_path(*options.out_dir, output);
    at_node(output.node, [&] {
      check_can_save(path, layouts[output.buffer]);
      if (is_streamed)
        channels[output.buffer].write = stage_rows(files, path, layouts[output.buffer]).write;
    });
  }
  std::vector<Channel> list;
  list.reserve(channels.size());
  for (auto& [buffer, channel] : channels) {
    channel.buffer = buffer;
    list.push_back(std::move(channel));
  }
  return list;
}

std::vector<SavedArray> Runner::save(const BatchOptions& options,
                                     support::FileTransaction& files) const {
  std::vector<SavedArray> saved;
  for (const OutputSpec& output : spec_.outputs) {
    const BufferSpec& buffer = spec_.buffers[output.buffer];
    if (options.sinks.contains(buffer.name)) continue;
    if (!buffer.is_streamed) stage_array(files, read_output(output, *options.out_dir));
    saved.push_back(
        {output_path(*options.out_dir, output), buffers_.frame().layouts[output.buffer]});
  }
  files.commit();
  return saved;
}

BatchReport Runner::run_batches(const Stream& stream, const BatchOptions& options) {
  check_roles(options);
  follow(stream);
  whole_.reset();
  for (const Graph& graph : graphs_) graph.clear();
  arrange(options.bindings, options.sources);
  const Frame& frame = buffers_.frame();
  const Cuts cuts(Expression(spec_.batch->over).size(frame.scope),
                  batch_size(*spec_.batch, frame.scope),
                  spec_.bundled_sizes ? Cuts::Remainder::PowersOfTwo : Cuts::Remainder::Whole);
  support::FileTransaction files;
  const std::vector<Channel> channels = open_channels(options, files);
  buffers_.place_resident(stream);
  batcher_.prepare(frame, channels, cuts.sizes());
  buffers_.initialize(stream);
  readiness_ = Readiness::Batches;

  BatchReport report = batcher_.run(stream, channels, cuts, options.progress);
  if (options.out_dir && !report.is_cancelled) report.saved = save(options, files);
  return report;
}

void Runner::rehearse() {
  follow(tools_.device.stream());
  arrange({});
  if (!spec_.batch) return rehearse_whole();
  rehearse_batches();
  where_possible([&] { rehearse_whole(); });
}

// A first run may be planned on what its temporaries start as, and a later one cannot.
void Runner::rehearse_whole() {
  record_whole();
  where_possible([&] {
    for (const Graph& graph : graphs_) stream_.replay(graph);
    whole_.reset();
    record_whole();
  });
}

void Runner::rehearse_batches() {
  buffers_.place_resident(stream_);
  const Frame& frame = buffers_.frame();
  std::vector<Channel> channels;
  for (std::size_t i = 0; i < spec_.buffers.size(); ++i) {
    const BufferSpec& buffer = spec_.buffers[i];
    if (!buffer.is_streamed || frame.is_private[i]) continue;
    Channel& channel = channels.emplace_back(Channel{i});
    // One that is only kept is for the host to feed.
    if (buffers_.file(i) || !buffer.is_output)
      channel.read = [](std::uint64_t, std::span<std::byte>) {};
  }
  const auto plan_for = [&](std::uint64_t rows) { batcher_.prepare(frame, channels, {&rows, 1}); };
  const std::uint64_t size = batch_size(*spec_.batch, frame.scope);
  plan_for(size);
  for (std::uint64_t rows = std::bit_floor(size - 1); rows != 0; rows /= 2) {
    where_possible([&] { plan_for(rows); });
  }
  where_possible([&] { plan_for(0); });
}

void Runner::reset() {
  readiness_ = Readiness::None;
  bindings_.clear();
  whole_.reset();
  batcher_.clear();
  buffers_.clear();
  graphs_.clear();
}

const Frame& Runner::prepared_frame() const {
  if (readiness_ != Readiness::None) return buffers_.frame();
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, spec_.path + ": the job has not been prepared or run");
}

const Buffer& Runner::visible_buffer(std::size_t index) const {
  const Frame& frame = prepared_frame();
  const BufferSpec& spec = spec_.buffers[index];
  if (readiness_ == Readiness::Batches && spec.is_streamed) {
    refuse_use(spec, "it was streamed, so its rows went only to a sink or to its output file");
  }
  if (frame.is_private[index]) {
    refuse_use(spec,
               "it is a temporary, which only the steps see; bind it, list it under 'outputs', or "
               "name it in the job's option 'keep'");
  }
  return frame.buffers[index];
}

Buffer Runner::buffer(std::string_view name) const {
  return visible_buffer(spec_.buffer_index(name));
}

ArrayLayout Runner::layout(std::string_view name) const {
  return prepared_frame().layouts[spec_.buffer_index(name)];
}

JobSummary Runner::summary() const {
  prepared_frame();
  return readiness_ == Readiness::Whole ? whole_->summary() : batcher_.summary();
}

void Runner::check_outputs(const std::string& folder) const {
  for (const OutputSpec& output : spec_.outputs) {
    const ArrayLayout& layout = prepared_frame().layouts[output.buffer];
    at_node(output.node, [&] { check_can_save(output_path(folder, output), layout); });
  }
}

ArrayFile Runner::read_output(const OutputSpec& output, const std::string& folder) const {
  const Buffer& buffer = visible_buffer(output.buffer);
  ArrayFile file{output_path(folder, output), NdArray(buffers_.frame().layouts[output.buffer])};
  buffer.read(file.array.bytes());
  return file;
}

std::vector<ArrayFile> Runner::read_outputs(const std::string& folder) const {
  if (stream_) stream_.wait();
  std::vector<ArrayFile> files;
  files.reserve(spec_.outputs.size());
  for (const OutputSpec& output : spec_.outputs) files.push_back(read_output(output, folder));
  return files;
}

}  // namespace gantry::jobs
