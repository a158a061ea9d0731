// Describes work made of the kernels in stages.cl, and runs it both as a graph and step by step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/harness.hpp"

namespace gantry::fusion_test {

enum class Launch : std::uint8_t { Flat, Quads, Halves, Bytes, Few, Rows, Grid, Tiles, RowGroups };

struct StageKind {
  std::string_view name;
  Launch launch;
  bool works_in_place = false;  // The output may be one of the inputs.
};

std::span<const StageKind> stage_kinds();

enum class Holder : std::uint8_t {
  Host,
  Kept,     // A temporary that keeps its contents.
  Scratch,  // One that does not.
};

// A stage, or "copy" or "fill". The first three numbers name buffers, or else the views that are
// numbered after those.
struct Stage {
  std::string_view name;
  std::size_t out = 0;
  std::size_t a = 0;
  std::size_t b = 0;
  int fewer_columns = 0;  // Than the pipeline has. The range stays the same.
  int fewer_rows = 0;

  bool is_kernel() const { return name != "copy" && name != "fill"; }
};

// As long as a buffer, but starting `shift` elements into it. The memory is made long enough.
struct ShiftedView {
  std::size_t buffer = 0;
  std::size_t shift = 0;
};

// Other arguments for a kernel, from one replay on.
struct Change {
  std::size_t replay = 0;
  std::size_t step = 0;
  Stage stage;
};

inline constexpr std::size_t kReplays = 3;

struct Pipeline {
  std::size_t count() const { return static_cast<std::size_t>(width) * height; }
  ShiftedView view(std::size_t number) const {
    return number < buffers.size() ? ShiftedView{number} : views[number - buffers.size()];
  }

  std::vector<Holder> buffers;
  std::vector<Stage> stages;
  int width = 22;  // Their product is a multiple of 4.
  int height = 14;
  bool shares_one_allocation = false;  // The host's buffers are neighbouring views.
  std::vector<std::string> build_flags{};
  std::vector<ShiftedView> views{};
  std::vector<Change> changes{};
  std::optional<std::size_t>
      replaced{};  // A host's buffer that a copy replaces at the last replay.
};

std::string describe(const Pipeline& pipeline);

class PipelineTest : public conformance::BackendTest {
 protected:
  // Replays it, with other scalars each time, and expects the host's buffers to have the bits that
  // plain launches give. The summary is that of the first replay.
  GraphSummary expect_same_as_plain_launches(const Pipeline& pipeline) const;

 private:
  Program program(const std::vector<std::string>& flags) const;
};

}  // namespace gantry::fusion_test
