#include "bounds.hpp"

#include <algorithm>

#include "gantry/ir/walk.hpp"
#include "polynomial.hpp"

namespace gantry::ir {
namespace {

using IdLimits = std::array<std::int32_t, 3>;

// Every bound is checked at every launch, so a parameter gets only so many families of them.
constexpr std::size_t kMaxBoundFamilies = 4;
// A guard that is made of more than this is not a few `id < argument` tests.
constexpr unsigned kMaxGuardDepth = 6;

class BoundFinder {
 public:
  BoundFinder(const Function& kernel, const Roots& roots)
      : kernel_(kernel),
        roots_(roots),
        definitions_(kernel),
        polynomials_(find_polynomials(kernel)),
        families_(kernel.parameters.size()) {}

  std::vector<std::vector<AccessBound>> find() {
    visit(kernel_.body, {-1, -1, -1});
    std::vector<std::vector<AccessBound>> bounds(families_.size());
    for (std::size_t parameter = 0; parameter < bounds.size(); ++parameter) {
      for (const Family& family : families_[parameter]) {
        if (family.lowest.start < family.highest.start) {
          bounds[parameter].push_back(bound_of(family, family.lowest));
        }
        bounds[parameter].push_back(bound_of(family, family.highest));
      }
    }
    return bounds;
  }

 private:
  struct Member {
    std::int64_t start;
    std::uint32_t size;
    Location location;
  };

  // Accesses that differ only by a constant.
  struct Family {
    std::map<Factors, std::int64_t> coefficients;
    IdLimits limits;
    Member lowest;
    Member highest;
  };

  static AccessBound bound_of(const Family& family, const Member& member) {
    AccessBound bound{member.size, {}, family.limits, member.location};
    if (member.start != 0) bound.terms.push_back({member.start, -1, -1});
    for (const auto& [factors, coefficient] : family.coefficients) {
      bound.terms.push_back({coefficient, factors.axis, factors.parameter});
    }
    return bound;
  }

  void visit(const Block& block, const IdLimits& limits) {
    for (const Instruction& instruction : block.instructions) {
      if (is_memory_access(instruction.op)) record(instruction, limits);
      if (instruction.op != Op::If) continue;
      for (const bool holds : {true, false}) {
        IdLimits narrowed = limits;
        if (narrow(narrowed, instruction.operands[0], holds, 0)) {
          visit(instruction.blocks[holds ? 0 : 1], narrowed);
        }
      }
    }
  }

  // Returns whether `condition == holds` says just that ids are below arguments, and notes which.
  bool narrow(IdLimits& limits, Value condition, bool holds, unsigned depth) const {
    const Instruction* test = definitions_[condition];
    if (test == nullptr || depth > kMaxGuardDepth) return false;
    const std::vector<Value>& operands = test->operands;
    switch (test->op) {
      case Op::And:
      case Op::Or:
        return holds == (test->op == Op::And) && narrow(limits, operands[0], holds, depth + 1) &&
               narrow(limits, operands[1], holds, depth + 1);
      case Op::Xor:
        return definitions_.constant(operands[1]) == 1 &&
               narrow(limits, operands[0], !holds, depth + 1);
      case Op::SignedLess:
      case Op::UnsignedLess: return holds && limit_id(limits, operands[0], operands[1]);
      case Op::SignedLessEqual:
      case Op::UnsignedLessEqual: return !holds && limit_id(limits, operands[1], operands[0]);
      default: return false;
    }
  }

  std::optional<Factors> plain_term(Value value) const {
    const std::optional<Polynomial>& polynomial = polynomials_[index_of(value)];
    if (!polynomial || is_pointer(kernel_.type_of(value))) return std::nullopt;
    return polynomial->as_plain_term();
  }

  bool limit_id(IdLimits& limits, Value less, Value greater) const {
    const auto id = plain_term(less);
    const auto argument = plain_term(greater);
    if (!id || id->axis < 0 || id->parameter >= 0) return false;
    if (!argument || argument->parameter < 0 || argument->axis >= 0) return false;
    const std::int32_t previous = std::exchange(limits[id->axis], argument->parameter);
    return previous < 0 || previous == argument->parameter;
  }

  void record(const Instruction& access, const IdLimits& limits) {
    const Value pointer = access.operands[0];
    const auto root = roots_.of(pointer);
    const std::optional<Polynomial>& offset = polynomials_[index_of(pointer)];
    if (!root || root->kind != Root::Kind::Parameter || !offset) return;

    auto coefficients = offset->coefficients;
    const auto constant = coefficients.extract(Factors{});
    const std::span<const Value> moved = moved_values(access);
    const Member member{
        constant ? constant.mapped() : 0,
        static_cast<std::uint32_t>(moved.size() * byte_size(kernel_.type_of(moved[0]))),
        access.location};

    std::vector<Family>& families = families_[root->index];
    for (Family& family : families) {
      if (family.coefficients != coefficients || family.limits != limits) continue;
      if (member.start < family.lowest.start) family.lowest = member;
      if (member.start + member.size > family.highest.start + family.highest.size) {
        family.highest = member;
      }
      return;
    }
    if (families.size() < kMaxBoundFamilies)
      families.push_back({coefficients, limits, member, member});
  }

  const Function& kernel_;
  const Roots& roots_;
  Definitions definitions_;
  std::vector<std::optional<Polynomial>> polynomials_;
  std::vector<std::vector<Family>> families_;  // Of each parameter.
};

}  // namespace

std::vector<std::vector<AccessBound>> find_access_bounds(const Function& kernel,
                                                         const Roots& roots) {
  return BoundFinder(kernel, roots).find();
}

}  // namespace gantry::ir
