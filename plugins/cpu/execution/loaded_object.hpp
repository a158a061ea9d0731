// An ELF object, linked into executable memory.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace gantry::cpu {

class LoadedObject {
 public:
  // Undefined symbols come from the libraries that this plugin links: libm, libgcc and libc.
  LoadedObject(std::string_view object, const char* entry_name);

  void* entry() const { return entry_; }

  struct Unmap {
    std::size_t size;
    void operator()(std::byte* pages) const;
  };
  using Pages = std::unique_ptr<std::byte, Unmap>;

 private:
  Pages pages_;
  void* entry_ = nullptr;
};

}  // namespace gantry::cpu
