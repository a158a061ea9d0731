// What the IR's pointers are in generated code, and where private variables live.
//
// A pointer with a known root is an integer offset from that root, so that gathers get 32-bit
// indices and LLVM sees which object is meant. Any other pointer is an absolute address. A private
// address is the same in every lane; each lane's own memory is found only at an access.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include "codegen/frame.hpp"

namespace gantry::cpu {

// Where each lane's access goes.
struct Address {
  llvm::Value* base = nullptr;  // Null if the offsets are absolute.
  Lanes offset;
  bool fits_32_bits = false;  // Every valid offset does.
  // From one scalar of a wide access to the next, if that is not their size.
  std::uint64_t spacing = 0;
  bool is_private = false;
  bool is_buffer = false;
  llvm::Value* bypass_cache = nullptr;  // See Window.
  llvm::Value* read_ahead = nullptr;    // Likewise.
};

class Addresses {
 public:
  // Throws if the kernel has too much private memory.
  Addresses(Simd& simd, const Subject& subject, Frame& frame);

  // `value`, which is in `lanes`, as an absolute address if it is a pointer.
  Lanes absolute(ir::Value value, Lanes lanes);
  // `source`, which is in `lanes`, in the form that `destination` holds it in.
  Lanes passed_to(ir::Value destination, ir::Value source, const Lanes& lanes) {
    return subject_.roots.of(destination) ? lanes : absolute(source, lanes);
  }

  Address locate(ir::Value pointer, const Lanes& lanes);

 private:
  // Memory of one vector of work-items: on the stack if it is small and no barrier intervenes.
  struct Home {
    llvm::Value* stack = nullptr;
    Frame::Storage storage{};
  };

  // A variable that is only accessed as scalars of one size is interleaved: element by element, the
  // lanes lie side by side, and a uniform index is one vector load. The rest are in a record, of
  // which each lane has one.
  struct PrivateVariable {
    unsigned interleaved_size = 0;
    Home home;
    std::uint64_t record_offset = 0;
  };

  void lay_out_private_variables();
  Home make_home(std::uint64_t bytes_per_lane);
  llvm::Value* address_of(const Home& home);
  Address locate_private(std::optional<ir::Root> root, const Lanes& lanes);

  Simd& simd_;
  const Subject& subject_;
  Frame& frame_;
  std::vector<bool> is_written_once_;  // By the index of the parameter.
  std::unordered_set<ir::Value> streams_;
  std::vector<PrivateVariable> variables_;  // By the index of the variable.
  Home records_;
  std::uint64_t record_size_ = 0;
  std::uint64_t stack_bytes_ = 0;
};

}  // namespace gantry::cpu
