// How C's types and initialisers lie in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "clang_ast.hpp"
#include "emitter.hpp"

namespace gantry::frontend {

// A scalar or vector within an object.
struct Leaf {
  std::uint64_t offset;
  Shape shape;
};

enum class Unions : std::uint8_t { AsWords, AsFirstMember };

// An initialiser without its braces.
struct FlatInitializer {
  struct Piece {
    std::uint64_t offset;
    const Expr* value;  // A scalar, a vector, a string for an array, or another struct.
  };
  std::vector<Piece> pieces;
  bool leaves_zeros = false;  // Whether some of the object is left to be zero.
};

// The value of an object that is known when compiling.
struct ConstantData {
  // A pointer at `offset`, to `displacement` bytes into a `constant` variable or a string.
  struct Address {
    std::uint64_t offset;
    clang::APValue::LValueBase target;
    std::int64_t displacement;
  };
  std::vector<std::uint8_t> bytes;  // Zero where the addresses are.
  std::vector<Address> addresses;
};

inline bool is_constant_data(const clang::VarDecl& variable) {
  return variable.getType().getAddressSpace() == clang::LangAS::opencl_constant;
}

inline bool is_aggregate(QualType type) { return type->isRecordType() || type->isArrayType(); }

// As OpenCL C writes it, without qualifiers.
std::string spelling_of(QualType type);

Type pointer_into(clang::LangAS space);

class Layout {
 public:
  explicit Layout(const clang::ASTContext& context) : context_(&context) {}

  // These fail at `where` for a type that the IR cannot hold.
  Shape shape_of(QualType type, clang::SourceLocation where) const;
  std::vector<Leaf> leaves_of(QualType type, clang::SourceLocation where,
                              Unions unions = Unions::AsWords) const;
  // The size of a variable or temporary, which has a limit.
  std::uint64_t object_size(QualType type, clang::SourceLocation where) const;

  // Void has size 1, as in pointer arithmetic.
  std::uint64_t size_of(QualType type) const;
  std::uint64_t alignment_of(QualType type) const;
  std::uint64_t offset_of(const clang::FieldDecl& field) const;
  // Whether objects of the type are handled leaf by leaf, rather than in a loop.
  bool is_small(QualType type) const { return size_of(type) <= 256; }

  FlatInitializer flatten(const Expr& initializer) const;
  // The bytes of an object with this initialiser, if they are known when compiling.
  std::optional<ConstantData> evaluate(const Expr& initializer) const;

 private:
  void flatten_into(FlatInitializer& flat, const Expr& initializer, std::uint64_t offset) const;

  const clang::ASTContext* context_;
};

// The bits of each component of an expression of scalar or vector type, if it is constant.
std::optional<std::vector<std::uint64_t>> evaluate_components(const Expr& expression,
                                                              const clang::ASTContext& context);

}  // namespace gantry::frontend
