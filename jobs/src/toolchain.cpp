#include "toolchain.hpp"

#include <fmt/ranges.h>

#include "context.hpp"

namespace gantry::jobs {
namespace {

// How the frame differs from what the bundle was built for. Empty if it does not.
std::string departure_from_bundle(const JobSpec& job, const Frame& frame) {
  std::vector<std::string> built;
  std::vector<std::string> wanted;
  for (const auto& [name, number] : *job.bundled_sizes) {
    if (frame.is_batch && name == job.batch->over.as_string()) continue;
    built.push_back(fmt::format("{} = {}", name, number.to_string()));
    const auto now = frame.scope.find(name);
    if (now == frame.scope.end() || now->second == number) continue;
    wanted.push_back(fmt::format("{} = {}", name, now->second.to_string()));
  }
  if (!wanted.empty()) {
    return fmt::format("the bundle was built for {}, and this run has {}", fmt::join(built, ", "),
                       fmt::join(wanted, ", "));
  }
  for (std::size_t i = 0; i < job.buffers.size(); ++i) {
    const BufferSpec& buffer = job.buffers[i];
    if (!buffer.bundled->is_private || frame.is_private[i] ||
        (frame.is_batch && !buffer.is_streamed))
      continue;
    return fmt::format(
        "the bundle was built with '{0}' as a temporary (--keep {0} changes that), "
        "and this run has the host see it",
        buffer.name);
  }
  return {};
}

}  // namespace

Program Toolchain::build(const JobSpec& job, std::size_t index, const BuildOptions& options) const {
  const std::string& file = job.programs[index].file;
  return transcript ? transcript.build_file(std::to_string(index), file, options)
                    : device.build_file(file, options);
}

Graph Toolchain::make_graph() const {
  return transcript ? transcript.graph({.fuse = fuse}) : Graph(device, {.fuse = fuse});
}

void Toolchain::check_can_plan(const JobSpec& job, const Frame& frame) const {
  if (!job.bundled_sizes) return;
  const std::string departure = departure_from_bundle(job, frame);
  if (departure.empty()) return;
  with_context([&] { return job.path + ": " + departure; }, [&] { transcript.check_plugins(); });
}

}  // namespace gantry::jobs
