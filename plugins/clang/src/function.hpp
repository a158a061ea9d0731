// Lowers one function. Every C variable becomes an ir::Variable, which a later pass promotes.
//
// A helper takes each scalar and each vector component as a parameter, and a struct as the address
// of a copy. It yields the leaves of its result; a large one goes through a first, extra address.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include "builtin_calls.hpp"
#include "flow.hpp"
#include "lockstep.hpp"
#include "program.hpp"

namespace gantry::frontend {

// What an lvalue designates, or where a struct's value is held.
struct Place {
  Value address;
  QualType type;
  std::uint64_t alignment;
  bool is_volatile = false;
  // If not empty, `type` is a vector and the place is these components of it.
  llvm::SmallVector<unsigned, 4> components;
};

class FunctionLowering {
 public:
  FunctionLowering(ProgramLowering& program, ir::Function& function)
      : program_(program),
        context_(program.context()),
        layout_(program.layout()),
        emit_(function, function.body) {}

  void lower(const clang::FunctionDecl& definition);
  const std::vector<Implicit>& implicit_parameters() const { return implicit_parameters_; }
  bool has_barrier() const { return lockstep_.has_seen_barrier(); }

 private:
  using Statements = llvm::ArrayRef<const Stmt*>;

  // Stamps instructions with a node's location, and counts its depth, for as long as it lives.
  class At {
   public:
    At(FunctionLowering& lowering, const Stmt& node);
    ~At();

   private:
    FunctionLowering& lowering_;
    Nested nested_;
    clang::SourceLocation outer_where_;
    ir::Location outer_location_;
  };

  // How a statement can end, other than at its end.
  struct Exits {
    JumpSet possible = 0;
    bool always = false;
  };

  // The labels of a switch that stand together, and the statements up to the next label.
  struct CaseGroup {
    std::vector<std::uint64_t> labels;
    bool is_default = false;
    std::vector<const Stmt*> statements;
  };

  // function.cpp: signatures.
  void read_kernel_parameters(const clang::FunctionDecl& definition);
  void read_helper_parameters(const clang::FunctionDecl& definition);
  Value new_parameter(Type type);
  std::uint32_t add_hidden_parameter(ir::Parameter parameter);
  Value implicit(Implicit what);

  // calls.cpp.
  Values call_function(std::uint32_t index, Values operands);
  Values call_work_group_builtin(const BuiltinCall& call);
  Values call(const clang::CallExpr& expression);
  Values call_helper(const clang::CallExpr& expression, const clang::FunctionDecl& definition);
  Values call_builtin(const clang::CallExpr& expression, llvm::StringRef name);

  // images.cpp and printf.cpp.
  void read_image_argument(const clang::ParmVarDecl& parameter);
  void read_image_parameter(const clang::ParmVarDecl& parameter);
  Values image(const Expr& expression);
  Values call_image_builtin(const clang::CallExpr& expression, llvm::StringRef name);
  Value choose_text(const Expr& argument, std::vector<std::string>& texts);
  Value call_printf(const clang::CallExpr& expression);

  // statements.cpp. The flags that come back are only meaningful for the jumps in `needed`.
  Exits exits_of(const Stmt* statement);
  Exits exits_of(Statements statements);
  Flow lower_statement(const Stmt* statement, JumpSet needed);
  Flow lower_sequence(Statements statements, JumpSet needed);
  Flow unless(Flag skip, const Flow& so_far, JumpSet needed, const Arm& body);
  std::size_t segment_length(Statements statements);
  const clang::IfStmt* as_early_exit(const Stmt* statement);
  Flow lower_segment(Statements segment, JumpSet needed);
  Flow lower_if(const clang::IfStmt& statement, Statements rest, JumpSet needed);
  Flow lower_do(const clang::DoStmt& loop, std::uint32_t unroll_hint, JumpSet needed);
  Flow lower_loop(const Expr* test_before, const Stmt* body, const Expr* step,
                  const Expr* test_after, std::uint32_t unroll_hint, JumpSet needed);
  std::vector<CaseGroup> case_groups(const clang::SwitchStmt& statement, Type type);
  Flow lower_switch(const clang::SwitchStmt& statement, JumpSet needed);
  Flow lower_chain(Value selector, std::span<const CaseGroup> chain, JumpSet needed);
  void lower_return(const Expr* result);
  void lower_declarations(const clang::DeclStmt& statement);
  const Expr* lower_all_but_value(const clang::StmtExpr& expression);

  // places.cpp: memory.
  Place place(const Expr* expression);
  Place place_of_variable(const clang::VarDecl& variable);
  Place place_of_member(const clang::MemberExpr& expression);
  Place place_of_element(const clang::ArraySubscriptExpr& expression);
  Place place_of_components(const clang::ExtVectorElementExpr& expression);
  Place place_of_struct_value(const Expr& expression);
  Place place_of_constant(std::uint32_t index, QualType type, std::uint64_t alignment);
  Place pointee(const Expr* pointer);
  Place part(const Place& whole, std::uint64_t offset, QualType type);
  Place temporary(QualType type, llvm::StringRef name = "temporary");
  Place copy_of(const Expr* expression);
  Values read(const Expr* object);
  Values load(const Place& from);
  Values load_vector(Shape shape, const Place& from);
  bool holds_address_codes(const Place& object) const;
  bool is_volatile_local(const Place& object) const;
  void store(const Place& to, const Values& values);
  Values load_leaves(const Place& from);
  void store_leaves(const Place& to, llvm::ArrayRef<Value> values);
  void for_each_word(QualType type, std::uint64_t alignment,
                     llvm::function_ref<void(Value offset, Type word)> body);
  void copy(const Place& to, const Place& from);
  void clear(const Place& to);
  void initialize(const Place& to, const Expr& initializer);

  // expressions.cpp. value() is for scalars, vectors and void.
  Values value(const Expr* expression);
  Value scalar(const Expr* expression) { return value(expression).front(); }
  Value condition(const Expr* expression);
  void discard(const Expr* expression);
  std::optional<Values> constant_value(const Expr& expression);
  Values lower_cast(const clang::CastExpr& expression);
  Values lower_list(const clang::InitListExpr& list);
  Values lower_conditional(const clang::ConditionalOperator& expression);
  Values lower_logical(const clang::BinaryOperator& expression);
  Values convert(const Values& values, QualType from, QualType to);
  Values zeros(Shape shape);
  Values truths(const Values& conditions, QualType type);
  Shape shape_of(QualType type) const { return layout_.shape_of(type, where_); }

  // operators.cpp.
  Values lower_unary(const clang::UnaryOperator& expression);
  Values lower_increment(const clang::UnaryOperator& expression);
  Values lower_binary(const clang::BinaryOperator& expression);
  Values lower_comparison(const clang::BinaryOperator& expression);
  Values lower_compound_assignment(const clang::CompoundAssignOperator& expression);
  Value lower_pointer_arithmetic(const clang::BinaryOperator& expression);
  Value advance(Value pointer, std::int64_t step, Value count, QualType count_type);
  std::int64_t step_of(QualType pointer, bool subtracts) const;
  Value address_of(const Expr* object, QualType pointer);
  Values arithmetic(clang::BinaryOperatorKind kind, QualType type, const Values& left,
                    const Values& right);
  struct Product;
  std::optional<Product> fusable_product(const clang::BinaryOperator& sum,
                                         clang::BinaryOperatorKind kind, const Expr* term);
  Values multiply_add(const Product& product, const Values& addend);

  ProgramLowering& program_;
  const clang::ASTContext& context_;
  const Layout& layout_;
  Emitter emit_;
  clang::SourceLocation where_;
  llvm::DenseMap<const clang::VarDecl*, std::uint32_t> variables_;
  llvm::DenseMap<const clang::VarDecl*, Value> struct_parameters_;
  // Uses of private tables that read constant data instead, and its index.
  llvm::DenseMap<const Expr*, std::uint32_t> table_reads_;
  llvm::DenseMap<const Stmt*, Exits> exits_;
  std::optional<Place> result_;
  llvm::DenseMap<const clang::ValueDecl*, Values> images_;
  std::vector<Implicit> implicit_parameters_;
  // In a kernel, the index of the parameter or variable that supplies each.
  std::map<Implicit, std::uint32_t> implicit_sources_;
  LockstepWatch lockstep_;
};

}  // namespace gantry::frontend
