// Notices a function that passes data through `volatile local` memory with no barrier between the
// write and the read. That works only where work-items run in lockstep, as a warp's once did.
#pragma once

#include "clang_ast.hpp"

namespace gantry::frontend {

// Is told of such accesses in the order of the source.
class LockstepWatch {
 public:
  void note_write() { has_written_ = true; }
  void note_read(clang::SourceLocation where) {
    if (has_written_ && suspect_.isInvalid()) suspect_ = where;
    if (!loop_.has_synchronized && loop_.first_read.isInvalid()) loop_.first_read = where;
  }
  void note_barrier() {
    has_written_ = false;
    loop_.has_synchronized = true;
  }

  // A loop's first read also comes after its last write.
  void note_loop(llvm::function_ref<void()> body) {
    const Stretch outer = std::exchange(loop_, {});
    body();
    const Stretch inner = std::exchange(loop_, outer);
    if (inner.first_read.isValid()) note_read(inner.first_read);
    loop_.has_synchronized |= inner.has_synchronized;
  }

  // The first read that follows a write, if there is one.
  clang::SourceLocation suspect() const { return suspect_; }
  // Outside all loops.
  bool has_seen_barrier() const { return loop_.has_synchronized; }

 private:
  // From the start of the innermost loop.
  struct Stretch {
    clang::SourceLocation first_read;  // Before any barrier.
    bool has_synchronized = false;
  };

  bool has_written_ = false;
  Stretch loop_;
  clang::SourceLocation suspect_;
};

}  // namespace gantry::frontend
