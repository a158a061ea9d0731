// Builds one kernel out of the code of several steps.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fusion/cells.hpp"
#include "fusion/step.hpp"

namespace gantry::fusion {

// Why something cannot be done, as the end of a sentence. None if it can.
using Refusal = std::optional<std::string>;

class Splice {
 public:
  // A step's code, as a function of the ids of a work-item and of a private tile.
  enum class Part : std::uint32_t {};
  // Emits what takes the place of an access, which may include the instruction itself. `tile` is
  // that of the part's call.
  using Edit = std::function<void(ir::Builder&, const Access&, ir::Instruction, ir::Value tile)>;

  // Why the two cannot be one kernel, whatever they do.
  static Refusal refusal_for(const Step& first, const Step& second, std::size_t copies = 1);

  // `edit`, if there is one, is given the accesses to `regions`.
  Part add(const Step& step, std::span<const Region> regions = {}, const Edit& edit = {});
  // For the ids of the caller, or of an owner if there is one.
  static void call(ir::Builder& builder, Part part, ir::Value tile);
  static void call(ir::Builder& builder, Part part, ir::Value tile, const Owner& owner);

  // The kernel is what `body` emits, on `range`.
  Step finish(const gantry_range& range, const std::function<void(ir::Builder&)>& body) &&;
  // The kernel is that part.
  Step finish(const gantry_range& range, Part part) &&;

  // Emits a copy of a store that writes to private memory instead. What is loaded from there is
  // rounded as if it had been through a buffer.
  static void store_privately(ir::Builder& builder, ir::Instruction store, ir::Value address);
  static void load_privately(ir::Builder& builder, ir::Instruction load, ir::Value address);
  static ir::Value new_tile(ir::Builder& builder, std::uint64_t size);
  static ir::Value no_tile(ir::Builder& builder) { return new_tile(builder, 1); }

  void rely_on(Reliance reliance) { fused_.reliance.merge(reliance); }

 private:
  std::vector<std::uint32_t> add_parameters(const Step& step);
  void renumber(ir::Function& function, const Step& step);
  void hide_rounded_values();
  void drop_unused_parameters(ir::Function& kernel);

  Step fused_;
  ir::Module module_{.functions = {{.is_kernel = true}}};
  std::vector<std::string> names_;
};

}  // namespace gantry::fusion
