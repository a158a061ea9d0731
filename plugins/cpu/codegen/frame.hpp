// The generated function: its parameters, its memory, and where in the launch it has got to.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "codegen/simd.hpp"
#include "codegen/subject.hpp"
#include "kernel_abi.hpp"

namespace gantry::cpu {

// Defines an Entry, and behind it a function that takes each buffer and local variable as a
// parameter of its own, which is how LLVM learns what cannot alias. Leaves `simd` in that function.
class Frame {
 public:
  using Axes = std::array<llvm::Value*, 3>;

  // See kMainEntry and kRemainderEntry.
  enum class Part : std::uint8_t { Main, Remainder };

  Frame(Simd& simd, const Subject& subject, Part part);

  Part part() const { return part_; }

  // What the Entry was asked to run.
  struct Row {
    llvm::Value* x_begin;
    llvm::Value* x_end;
    llvm::Value* y;
    llvm::Value* z;
  };
  const Row& row() const { return row_; }

  // Of the first lane. Whoever emits the loops over groups and work-items keeps it up to date.
  struct Position {
    Axes group{};
    Axes local{};
    Axes global{};
  } position;

  // An id, size or offset.
  llvm::Value* query(ir::Op op, unsigned axis);
  // A scalar within a value parameter.
  llvm::Value* argument(std::uint32_t parameter, std::uint64_t offset, ir::Type type);
  // Geometry::bypass_cache, as an i1.
  llvm::Value* bypass_cache();
  // The start of anything but a private variable.
  llvm::Value* base(ir::Root root) const { return bases_.at(root); }

  // Item storage is memory of which each vector in progress has its own.
  struct Storage {
    std::uint64_t offset;
    std::uint64_t size;
  };
  Storage reserve(std::uint64_t size, std::uint64_t alignment);
  llvm::Value* address(Storage storage);

  CodeHeader header() const;

 private:
  std::vector<ir::Root> shared_roots() const;
  bool may_alias(ir::Root root) const;
  void define_entry(llvm::Function* body, const std::vector<ir::Root>& roots);
  void define_constants();
  llvm::Value* load_up_front(llvm::Value* memory, std::uint64_t offset, llvm::Type* type);
  llvm::Value* vectors_before(const Axes& local_id);
  llvm::Value* geometry(std::size_t offset, unsigned axis);

  Simd& simd_;
  const Subject& subject_;
  Part part_;
  std::vector<std::uint64_t> argument_offsets_;
  std::map<ir::Root, llvm::Value*> bases_;
  llvm::Value* geometry_ = nullptr;
  llvm::Value* arguments_ = nullptr;
  llvm::Value* storage_ = nullptr;
  llvm::Instruction* end_of_prologue_ = nullptr;
  Row row_{};
  std::uint64_t local_bytes_ = 0;
  std::uint64_t vector_bytes_ = 0;
};

}  // namespace gantry::cpu
