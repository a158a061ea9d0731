#include "failing_new.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>
#include <string_view>

namespace gantry::test {
namespace {

constinit Saboteur new_saboteur;

// Where a loaded library's code is.
struct Code {
  explicit Code(std::string_view part_of_name) : name(part_of_name) {
    dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t, void* context) {
          auto& self = *static_cast<Code*>(context);
          if (std::string_view(library->dlpi_name).find(self.name) == std::string_view::npos)
            return 0;
          for (int i = 0; i < library->dlpi_phnum; ++i) {
            const auto& segment = library->dlpi_phdr[i];
            if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
            self.start = library->dlpi_addr + segment.p_vaddr;
            self.size = segment.p_memsz;
          }
          return 1;
        },
        this);
  }
  bool holds(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - start < size;
  }

  std::string_view name;
  std::uintptr_t start = 0;
  std::size_t size = 0;
};

constinit std::optional<Code> victim;

// libstdc++ 12 allocates there in a function that may not throw.
bool is_in_directory_iterator(const void* address) {
  Dl_info symbol{};
  return dladdr(address, &symbol) != 0 && symbol.dli_sname != nullptr &&
         std::strstr(symbol.dli_sname, "directory_iterator") != nullptr;
}

bool is_for_victim(const void* caller) {
  static const Code standard("/libstdc++.so");
  if (!standard.holds(caller)) return victim->holds(caller);
  std::array<void*, 8> frames{};
  backtrace(frames.data(), frames.size());
  for (auto* frame = std::ranges::find(frames, caller); frame != frames.end(); ++frame) {
    if (!standard.holds(*frame))
      return victim->holds(*frame) && !is_in_directory_iterator(frame[-1]);
  }
  return false;
}

}  // namespace

Saboteur& host_memory_saboteur(std::string_view part_of_name) {
  victim.emplace(part_of_name);
  return new_saboteur;
}

}  // namespace gantry::test

void* operator new(std::size_t size) {
  gantry::test::Saboteur& saboteur = gantry::test::new_saboteur;
  const bool fails = saboteur.is_armed() &&
                     gantry::test::is_for_victim(__builtin_return_address(0)) && saboteur.strikes();
  void* const memory = fails ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  ++saboteur.live_objects;
  return memory;
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) --gantry::test::new_saboteur.live_objects;
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
