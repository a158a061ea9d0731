// The part of Clang that the lowering reads. Precompiled.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <string>
#include <utility>

namespace gantry::frontend {

using clang::Expr;
using clang::QualType;
using clang::Stmt;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

// Thrown for source that Clang accepts but that cannot be lowered.
struct SourceError {
  clang::SourceLocation location;
  std::string message;
};

[[noreturn]] inline void fail(clang::SourceLocation location, std::string message) {
  throw SourceError{location, std::move(message)};
}

}  // namespace gantry::frontend
