#include "slices.hpp"

#include <algorithm>
#include <bit>

#include "gantry/ir/walk.hpp"

namespace gantry::ir {

// A load or store of one scalar. Positions count instructions in program order, from 1.
struct Slices::Access {
  Place place;
  Type type;
  bool is_store;
  bool keeps_flag;  // It is a load, or stores 0 or 1.
  std::size_t position;
  std::size_t scope;
};

// A block. Scope 0 is the function's body.
struct Slices::Scope {
  const Instruction* owner;
  std::size_t owner_position;
  std::size_t parent;
  std::size_t last_position;
};

// Follows the addresses of private variables to where they are used.
class Slices::Scanner {
 public:
  Scanner(const Function& function, Slices& slices)
      : function_(function), definitions_(function), slices_(slices) {
    scan(function.body, {});
  }

  std::vector<Access> accesses;
  std::vector<Scope> scopes;

 private:
  std::optional<Place>& place_of(Value value) { return slices_.places_[index_of(value)]; }

  void disqualify(std::span<const Value> values) {
    for (const Value value : values) {
      if (place_of(value)) slices_.promotable_[place_of(value)->variable] = false;
    }
  }

  void scan(const Block& block, Scope own) {
    const std::size_t scope = scopes.size();
    scopes.push_back(own);
    for (const Instruction& instruction : block.instructions) {
      const std::size_t position = ++position_;
      const std::size_t followed = follow(instruction, scope) ? 1 : 0;
      disqualify(std::span{instruction.operands}.subspan(followed));
      for (const Block& nested : instruction.blocks) scan(nested, {&instruction, position, scope});
    }
    disqualify(block.yields);
    scopes[scope].last_position = position_;
  }

  // Returns whether the first operand is an address, used in a way that promotion can remove.
  bool follow(const Instruction& instruction, std::size_t scope) {
    if (instruction.op == Op::VariableAddress &&
        function_.type_of(instruction.result()) == Type::PrivatePointer) {
      place_of(instruction.result()) = Place{instruction.index, 0};
    }
    if (instruction.operands.empty() || !place_of(instruction.operands[0])) return false;
    const Place place = *place_of(instruction.operands[0]);
    if (instruction.op == Op::Offset) {
      const auto bytes = definitions_.constant(instruction.operands[1]);
      if (bytes) place_of(instruction.result()) = place + *bytes;
      return bytes.has_value();
    }
    const bool is_access = instruction.op == Op::Load || instruction.op == Op::Store;
    return is_access && !instruction.is_volatile && record(instruction, place, scope);
  }

  bool record(const Instruction& access, Place place, std::size_t scope) {
    const bool is_store = access.op == Op::Store;
    const std::uint64_t size = function_.variables[place.variable].size;
    for (const Value scalar : moved_values(access)) {
      const Type type = function_.type_of(scalar);
      if (place.offset > size || byte_size(type) > size - place.offset) return false;
      accesses.push_back({place, type, is_store, !is_store || is_flag(scalar), position_, scope});
      place = place + byte_size(type);
    }
    return true;
  }

  bool is_flag(Value value) const {
    if (const auto bits = definitions_.constant(value)) return *bits <= 1;
    const Instruction* definition = definitions_[value];
    return definition != nullptr && definition->op == Op::ZeroExtend &&
           function_.type_of(definition->operands[0]) == Type::Bool;
  }

  const Function& function_;
  Definitions definitions_;
  Slices& slices_;
  std::size_t position_ = 0;
};

Slices::Slices(const Function& function)
    : places_(function.types.size()), promotable_(function.variables.size(), true) {
  Scanner scanner(function, *this);
  std::erase_if(scanner.accesses,
                [&](const Access& access) { return !promotable_[access.place.variable]; });
  cut(scanner.accesses);
  choose_types(scanner.accesses);
  find_writers(scanner.accesses, scanner.scopes);
}

std::optional<Place> Slices::place_of(Value pointer) const {
  const std::optional<Place>& place = places_[index_of(pointer)];
  return place && promotable_[place->variable] ? place : std::nullopt;
}

std::ranges::iota_view<std::size_t, std::size_t> Slices::under(Place place, Type type) const {
  const auto first = static_cast<std::size_t>(
      std::ranges::lower_bound(slices_, place, {}, &Slice::start) - slices_.begin());
  std::size_t end = first + 1;
  while (slices_[end].start < place + byte_size(type)) ++end;
  return {first, end};
}

std::span<const std::size_t> Slices::written_by(const Instruction& construct) const {
  const auto found = written_.find(&construct);
  return found == written_.end() ? std::span<const std::size_t>{} : found->second;
}

void Slices::cut(std::span<const Access> accesses) {
  std::vector<Place> cuts;
  cuts.reserve(2 * accesses.size());
  for (const Access& access : accesses) {
    cuts.push_back(access.place);
    cuts.push_back(access.place + byte_size(access.type));
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

  // What follows a variable's last cut, or is longer than any scalar, is never accessed.
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const bool is_last = i + 1 == cuts.size() || cuts[i + 1].variable != cuts[i].variable;
    const std::uint64_t bytes =
        is_last ? 1 : std::min<std::uint64_t>(cuts[i + 1].offset - cuts[i].offset, 8);
    if (std::has_single_bit(bytes)) {
      slices_.push_back({cuts[i], integer_type(8 * bytes)});
    } else {
      for (std::uint64_t byte = 0; byte < bytes; ++byte) slices_.push_back({cuts[i] + byte});
    }
  }
}

// A slice is a pointer, or else a float, if any access takes it as one.
void Slices::choose_types(std::span<const Access> accesses) {
  for (const Access& access : accesses) {
    const auto parts = under(access.place, access.type);
    const bool is_whole = parts.size() == 1;
    for (const std::size_t part : parts) {
      Slice& slice = slices_[part];
      if (is_whole) slice.type = std::max(slice.type, access.type);
      slice.is_flag = slice.is_flag && is_whole && is_integer(access.type) && access.keeps_flag;
    }
  }
}

void Slices::find_writers(std::span<const Access> accesses, std::span<const Scope> scopes) {
  // A slice is born at its first access if that is a store whose block holds all the others.
  // Constructs that start before then need not carry it.
  std::vector<const Access*> first(slices_.size());
  std::vector<std::size_t> carried_before(slices_.size());
  for (const Access& access : accesses) {
    for (const std::size_t slice : under(access.place, access.type)) {
      if (first[slice] == nullptr) {
        first[slice] = &access;
        carried_before[slice] = access.is_store ? access.position : 0;
      }
      if (access.position > scopes[first[slice]->scope].last_position) carried_before[slice] = 0;
    }
  }
  for (const Access& access : accesses) {
    if (!access.is_store) continue;
    for (const std::size_t slice : under(access.place, access.type)) {
      for (const Scope* scope = &scopes[access.scope];
           scope->owner_position > carried_before[slice]; scope = &scopes[scope->parent]) {
        written_[scope->owner].push_back(slice);
      }
      carried_before[slice] = access.position;
    }
  }
}

}  // namespace gantry::ir
