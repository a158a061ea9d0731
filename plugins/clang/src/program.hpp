// Lowers a translation unit: keeps what its functions share.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

#include <set>

#include "gantry/frontend/translate.hpp"
#include "layout.hpp"
#include "routines.hpp"

namespace gantry::frontend {

// Throws SourceError.
ir::Module lower_program(const clang::ASTContext& context, EntryPoints entry_points);

// Counts one level of recursion for as long as it lives.
class Nested {
 public:
  Nested(unsigned& depth, unsigned limit, const char* what, clang::SourceLocation where);
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() { --*depth_; }

 private:
  unsigned* depth_;
};

// Memory that a kernel supplies to the helpers that need it, as a last, extra parameter.
enum class Implicit : std::uint8_t { ReportBuffer, GroupScratch };

struct Helper {
  std::uint32_t index = 0;
  std::vector<Implicit> implicit_parameters;
  bool has_barrier = false;
};

class ProgramLowering {
 public:
  explicit ProgramLowering(const clang::ASTContext& context)
      : context_(&context), layout_(context) {}

  ir::Module lower(EntryPoints entry_points) &&;

  const clang::ASTContext& context() const { return *context_; }
  const Layout& layout() const { return layout_; }
  ir::Location locate(clang::SourceLocation location);

  // These give an index into the module, and add the function or data when first asked.
  Helper helper(const clang::FunctionDecl& definition, clang::SourceLocation call);
  std::uint32_t constant(const clang::VarDecl& variable, clang::SourceLocation use);
  std::optional<std::uint32_t> constant(const Expr& initializer, llvm::StringRef name,
                                        std::uint64_t alignment);
  std::uint32_t routine(Library library, std::string_view name) {
    return routines_.import(library, name, module_);
  }
  // Constant data holds a code in place of each address. This function turns one into the other.
  std::uint32_t address_decoder();

  const ir::Function& function(std::uint32_t index) const { return module_.functions[index]; }
  std::uint32_t add_report_site(ir::ReportSite site);
  // Never an error, since it is only a suspicion.
  void warn(clang::SourceLocation where, llvm::StringRef message) const;

  // A callee is lowered at its first call, so both depths run on through calls.
  Nested nest_block(clang::SourceLocation where);
  Nested nest_syntax(clang::SourceLocation where);

 private:
  std::string unique_name(llvm::StringRef name);
  std::uint32_t add_function(ir::Function function);
  std::uint64_t address_code(const ConstantData::Address& address, clang::SourceLocation where);
  void define_address_decoder();

  const clang::ASTContext* context_;
  Layout layout_;
  ir::Module module_;
  llvm::StringMap<std::uint32_t> files_;
  llvm::StringMap<unsigned> name_uses_;
  llvm::DenseMap<const clang::FunctionDecl*, Helper> helpers_;
  Routines routines_;
  llvm::DenseSet<const clang::FunctionDecl*> being_lowered_;
  llvm::DenseMap<const Expr*, std::optional<std::uint32_t>> constants_;
  std::size_t constant_bytes_ = 0;
  std::set<std::uint32_t> addressed_constants_;
  std::optional<std::uint32_t> address_decoder_;
  unsigned block_depth_ = 0;
  unsigned syntax_depth_ = 0;
};

}  // namespace gantry::frontend
