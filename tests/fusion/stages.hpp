// Describes work made of the kernels in stages.cl, and runs it both as a graph and step by step.
#pragma once

#include <cstddef>
#include <cstdint>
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

// A stage, or "copy" or "fill". The numbers name buffers.
struct Stage {
  std::string_view name;
  std::size_t out = 0;
  std::size_t a = 0;
  std::size_t b = 0;
};

struct Pipeline {
  std::vector<Holder> buffers;
  std::vector<Stage> stages;
  int width = 22;  // Their product is a multiple of 4.
  int height = 14;
  bool shares_one_allocation = false;  // The host's buffers are neighbouring views.
  std::vector<std::string> build_flags{};
};

std::string describe(const Pipeline& pipeline);

class PipelineTest : public conformance::BackendTest {
 protected:
  // Replays it three times, with other scalars each time, and expects the host's buffers to have
  // the bits that plain launches give.
  GraphSummary expect_same_as_plain_launches(const Pipeline& pipeline) const;

 private:
  Program program(const std::vector<std::string>& flags) const;
};

}  // namespace gantry::fusion_test
