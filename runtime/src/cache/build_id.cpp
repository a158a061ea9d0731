#include "cache/build_id.hpp"

#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "device/process.hpp"
#include "gantry/native.hpp"

namespace gantry::core {
namespace {

std::string_view build_id_in(const dl_phdr_info& file, const Elf64_Phdr& notes) {
  const std::uint64_t alignment = std::max<std::uint64_t>(notes.p_align, 4);
  const auto aligned = [&](std::uint64_t size) { return (size + alignment - 1) & -alignment; };
  const std::uint64_t start = file.dlpi_addr + notes.p_vaddr;
  for (std::uint64_t at = start; at + sizeof(Elf64_Nhdr) <= start + notes.p_memsz;) {
    const auto& note = *from_native<const Elf64_Nhdr*>(at);
    const std::string_view owner(from_native<const char*>(at + sizeof note), note.n_namesz);
    const std::uint64_t data = at + aligned(sizeof note + note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with(ELF_NOTE_GNU)) {
      return {from_native<const char*>(data), note.n_descsz};
    }
    at = data + aligned(note.n_descsz);
  }
  return {};
}

struct BuildIdSearch {
  std::uint64_t address;
  std::string_view id{};
};

int visit_loaded_file(dl_phdr_info* file, std::size_t /*size*/, void* context) {
  auto& search = *static_cast<BuildIdSearch*>(context);
  const std::span segments(file->dlpi_phdr, file->dlpi_phnum);
  const auto holds_address = [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD &&
           search.address - (file->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  };
  if (std::ranges::none_of(segments, holds_address)) return 0;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_NOTE && search.id.empty()) search.id = build_id_in(*file, segment);
  }
  return 1;
}

}  // namespace

// Read from memory: the file may have been replaced since it was loaded.
std::string build_id_at(const void* address) {
  BuildIdSearch search{to_native(address)};
  const process::ForkDelay delay;  // A child would find the loader's lock taken for ever.
  dl_iterate_phdr(visit_loaded_file, &search);
  return std::string(search.id);
}

}  // namespace gantry::core
