// Finds the private variables that can become values, and cuts them into slices.
#pragma once

#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <unordered_map>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

struct Place {
  std::uint32_t variable = 0;
  std::uint64_t offset = 0;

  Place operator+(std::uint64_t bytes) const { return {variable, offset + bytes}; }
  auto operator<=>(const Place&) const = default;
};

// Bytes that every access takes whole or not at all.
struct Slice {
  Place start;
  Type type = Type::I8;
  bool is_flag = true;  // It is an integer that only ever holds 0 or 1.
};

class Slices {
 public:
  explicit Slices(const Function& function);

  std::size_t size() const { return slices_.size(); }
  const Slice& operator[](std::size_t slice) const { return slices_[slice]; }

  // Where a pointer points, if that is into a variable that can be promoted.
  std::optional<Place> place_of(Value pointer) const;

  // The slices that make up one accessed scalar, lowest first.
  std::ranges::iota_view<std::size_t, std::size_t> under(Place place, Type type) const;

  // The slices that an If, Switch or Loop writes, except for those that live and die inside it.
  std::span<const std::size_t> written_by(const Instruction& construct) const;

 private:
  struct Access;
  struct Scope;
  class Scanner;

  void cut(std::span<const Access> accesses);
  void choose_types(std::span<const Access> accesses);
  void find_writers(std::span<const Access> accesses, std::span<const Scope> scopes);

  std::vector<std::optional<Place>> places_;  // Of each value.
  std::vector<bool> promotable_;              // Of each variable.
  std::vector<Slice> slices_;                 // In order. Each ends where the next starts.
  std::unordered_map<const Instruction*, std::vector<std::size_t>> written_;
};

}  // namespace gantry::ir
