// GPUs move 1 to 16 bytes at once, from an address that is a multiple of that size, and fault on
// any other. So an access is cut into runs, and each run's scalars are regrouped into words that
// fit.
#include <algorithm>
#include <bit>
#include <span>

#include "gantry/ir/analysis/addresses.hpp"
#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

// Whole scalars, `size` bytes of them from byte `start`, moved `step` bytes at a time as `word`s.
struct AccessRun {
  std::uint64_t start;
  unsigned size;
  unsigned step;
  Type word;
};

std::vector<AccessRun> plan_runs(const Instruction& access, Type scalar, std::size_t count) {
  const unsigned scalar_size = byte_size(scalar);
  const std::uint64_t widest =
      std::min<std::uint64_t>(access.immediate, access.is_volatile ? scalar_size : kWidestAccess);
  const std::uint64_t end = count * scalar_size;
  std::vector<AccessRun> runs;
  for (std::uint64_t start = 0; start < end; start += runs.back().size) {
    const auto step = static_cast<unsigned>(std::min(widest, std::bit_floor(end - start)));
    const bool moves_scalars = step == scalar_size || (step > scalar_size && scalar_size >= 4);
    const Type number = is_pointer(scalar) ? Type::I64 : scalar;
    runs.push_back({.start = start,
                    .size = std::max(step, scalar_size),
                    .step = step,
                    .word = moves_scalars ? number : integer_type(8 * std::min(step, 4U))});
  }
  return runs;
}

// The part of `access` that starts at byte `start`, still without its values.
Instruction piece_of(Builder& builder, const Instruction& access, std::uint64_t start,
                     unsigned size) {
  Value address = access.operands.front();
  if (start != 0) address = builder.offset(address, builder.constant(Type::I64, start));
  return {
      .op = access.op, .operands = {address}, .immediate = size, .is_volatile = access.is_volatile};
}

std::vector<Value> split_load(Builder& builder, const Instruction& load) {
  const Type scalar = builder.type_of(load.result());
  std::vector<Value> scalars;
  for (const AccessRun& run : plan_runs(load, scalar, load.results.size())) {
    const std::vector<Type> types(run.step / byte_size(run.word), run.word);
    std::vector<Value> words;
    for (unsigned done = 0; done < run.size; done += run.step) {
      const Instruction& piece =
          builder.append(piece_of(builder, load, run.start + done, run.step), types);
      words.insert(words.end(), piece.results.begin(), piece.results.end());
    }
    std::ranges::copy(regroup(builder, words, scalar), std::back_inserter(scalars));
  }
  return scalars;
}

void split_store(Builder& builder, const Instruction& store) {
  const std::span<const Value> scalars = moved_values(store);
  const Type scalar = builder.type_of(scalars.front());
  for (const AccessRun& run : plan_runs(store, scalar, scalars.size())) {
    const std::vector<Value> words = regroup(
        builder, scalars.subspan(run.start / byte_size(scalar), run.size / byte_size(scalar)),
        run.word);
    for (unsigned done = 0; done < run.size; done += run.step) {
      Instruction piece = piece_of(builder, store, run.start + done, run.step);
      std::copy_n(&words[done / byte_size(run.word)], run.step / byte_size(run.word),
                  std::back_inserter(piece.operands));
      builder.append(std::move(piece));
    }
  }
}

}  // namespace

void split_accesses(Function& kernel) {
  expand_instructions(kernel, [](Builder& builder, const Instruction& access) -> Expansion {
    if (access.op == Op::Load) return split_load(builder, access);
    if (access.op != Op::Store) return std::nullopt;
    split_store(builder, access);
    return std::vector<Value>{};
  });
}

}  // namespace gantry::ir
