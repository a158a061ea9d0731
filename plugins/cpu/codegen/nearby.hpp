// Loads whose addresses come from data, but which turn out to lie close together, as they do when a
// signal is resampled. Plain loads and a permutation then stand in for a gather.
#pragma once

#include "codegen/scatter.hpp"

namespace gantry::cpu {

class NearbyLoad {
 public:
  static bool suits(const Simd& simd, const Scatter& scatter);

  NearbyLoad(Simd& simd, const Scatter& scatter);

  // Whether the lanes of each register lie within two registers' worth of scalars from its first.
  llvm::Value* applies() const { return applies_; }
  Values load() const;

 private:
  struct Piece {
    llvm::Value* start;
    llvm::Value* distances;  // In scalars, as 32-bit lanes.
  };

  Values load_table(const Piece& piece) const;
  llvm::Value* pick(const Values& table, llvm::Value* indices) const;

  Simd& simd_;
  const Scatter& scatter_;
  unsigned lanes_;  // In a register.
  unsigned size_;   // Of a scalar.
  llvm::SmallVector<Piece, 4> pieces_;
  llvm::Value* applies_ = nullptr;
};

}  // namespace gantry::cpu
