// A kernel's ELF object, linked into executable memory.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "kernel_abi.hpp"

namespace gantry::cpu {

class LoadedObject {
 public:
  // Undefined symbols come from the libraries that this plugin links: libm, libgcc and libc.
  explicit LoadedObject(std::string_view object);

  Entry* main_entry() const { return main_entry_; }
  Entry* remainder_entry() const { return remainder_entry_; }  // May be null.

  struct Unmap {
    std::size_t size;
    void operator()(std::byte* pages) const;
  };
  using Pages = std::unique_ptr<std::byte, Unmap>;

 private:
  Pages pages_;
  Entry* main_entry_ = nullptr;
  Entry* remainder_entry_ = nullptr;
};

}  // namespace gantry::cpu
