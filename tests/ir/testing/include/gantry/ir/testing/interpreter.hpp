// Runs a kernel one work-item at a time: the reference for passes and backends.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir::testing {

using Bytes = std::vector<std::uint8_t>;

struct Launch {
  std::array<std::uint32_t, 3> local{1, 1, 1};
  std::array<std::uint32_t, 3> groups{1, 1, 1};
  std::array<std::uint32_t, 3> offset{};
  // For each parameter: the value, the buffer's contents, or as many bytes as a local one gets.
  std::vector<Bytes> arguments;
};

// The order in which work-items take their turns. A kernel free of races cannot tell.
enum class Order : std::uint8_t { Forward, Backward };

struct Outcome {
  std::vector<Bytes> arguments;    // After the launch.
  bool skipped_a_barrier = false;  // Some barrier was passed by only part of a group.
};

// Those that gantry/ir/builtins.hpp asks of every backend.
bool is_core_builtin(std::string_view name);

// Each work-item runs to its next barrier; then those at the earliest one go on. Memory starts as
// zero. A Builtin that is not a core one runs its body from `builtins`. Throws an Error at an
// access that is out of bounds or misaligned, an unguarded division or shift, a false
// no_signed_wrap, or an endless loop.
Outcome interpret(const Module& module, std::string_view kernel, const Launch& launch,
                  const Module* builtins = nullptr, Order order = Order::Forward);

}  // namespace gantry::ir::testing
