// One launch of fft.cl, whose terms ends.cl explains.
#pragma once

#include <cstdint>
#include <optional>

#include "fft/tiling.hpp"
#include "gantry/support/fourier.hpp"
#include "program.hpp"

namespace gantry::library::fft {

struct Context {
  gantry_dtype complex_type() const;
  // Starts with complex.cl, and has its defines.
  Program program(std::string_view source) const;

  const sdk::OperationRequest& request;
  sdk::Answer answer;
  support::FourierProblem problem;
};

enum class Form { Plain, Pairs, Chirped, Filtered };

// Where a launch reads or writes.
struct End {
  Memory memory;
  std::uint64_t length;
  bool is_operand = false;
  double scale = 1;  // Of what is written.
  Form form = Form::Plain;
  std::optional<Memory> filter = {};
};

// Complex transforms of `length` points, in as many launches as that takes.
struct Chain {
  // For a launch that transforms pieces of the lines. Nothing if they do not fit a group.
  std::optional<Tiling> tiling(const Context& context, std::uint64_t piece_length,
                               bool is_first = true) const;

  std::uint64_t length;
  std::uint64_t outer;
  std::uint64_t inner;
  End source;
  End target;
};

class Launch {
 public:
  // `step` has this launch's own ends. Its `outer` is the most that one call of `add` will take.
  Launch(const Context& context, const Chain& step, std::uint64_t piece_length,
         std::uint64_t joined);

  // For `outer` places on the outer axis, after `skipped` of the operands'.
  void add(std::uint64_t outer, std::uint64_t skipped) const;

 private:
  void define_ends(const Context& context);
  void define_tables(const Context& context, std::uint64_t piece_length);
  void define_tiling(const Context& context);

  Program program_;
  Chain step_;
  Tiling tiling_;
  std::uint64_t per_outer_;  // Transforms.
};

}  // namespace gantry::library::fft
