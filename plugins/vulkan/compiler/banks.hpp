// GLSL has no pointers to local or private memory, only arrays of one type. So each variable lives
// in such an array, a bank, and a pointer is a 32-bit address that no two variables share.
//
// A variable has a bank of its own if every pointer to it has a known root. The rest share one bank
// in each address space. A bank holds the type that is moved in and out of it, if there is only
// one, and integers otherwise.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/gpu/lower.hpp"

namespace gantry::vulkan {

constexpr bool is_banked(ir::Type type) {
  return type == ir::Type::PrivatePointer || type == ir::Type::LocalPointer;
}

// `count` scalars, as one value.
struct Shape {
  ir::Type type;
  unsigned count = 1;

  unsigned size() const { return count * ir::byte_size(type); }
  bool operator==(const Shape&) const = default;
};

// What a load, a store or an atomic moves.
Shape shape_of(const ir::Function& function, const ir::Instruction& access);

struct Bank {
  ir::Type pointer_type;
  std::optional<Shape> element;  // None if nothing accesses it.
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  bool ends_in_dynamic_block = false;  // Which `size` leaves out.
};

class Banks {
 public:
  explicit Banks(const ir::GpuKernel& kernel);

  const std::vector<Bank>& all() const { return banks_; }
  std::size_t index_for(std::optional<ir::Root> root, ir::Type pointer_type) const;
  std::uint32_t address_of(std::uint32_t variable) const { return addresses_[variable]; }
  std::uint64_t local_memory() const;

  // Rewrites the kernel so that each access moves exactly one element of its bank.
  void fit_accesses(ir::Function& kernel) const;

 private:
  void choose_elements(const ir::Function& kernel, const ir::Roots& roots);
  void place_variables(const ir::GpuKernel& kernel);

  std::vector<Bank> banks_;
  std::vector<std::size_t> bank_of_;  // These two are for each variable.
  std::vector<std::uint32_t> addresses_;
};

}  // namespace gantry::vulkan
