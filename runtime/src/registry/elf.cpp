#include "registry/elf.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <vector>

#include "gantry/error.hpp"

namespace gantry::core {
namespace {

[[noreturn]] void refuse_library(const std::string& reason) {
  throw Error(GANTRY_ERROR_UNAVAILABLE, reason);
}

class LibraryFile {
 public:
  explicit LibraryFile(const std::string& path) {
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);  // Fails for anything but a regular file.
    if (error) refuse_library("cannot be read: " + error.message());
    stream_.open(path, std::ios::binary);
    if (!stream_) refuse_library("cannot be read: " + std::generic_category().message(errno));
  }

  void require_bytes(std::uint64_t offset, std::uint64_t count) const {
    if (offset > size_ || count > size_ - offset) {
      refuse_library(fmt::format("truncated: it has {} bytes, but needs {} more from offset {}",
                                 size_, count, offset));
    }
  }

  template <typename T>
  std::vector<T> read(std::uint64_t offset, std::uint64_t count) {
    require_bytes(offset, count * sizeof(T));
    std::vector<T> items(count);
    stream_.seekg(static_cast<std::streamoff>(offset));
    stream_.read(reinterpret_cast<char*>(items.data()),
                 static_cast<std::streamsize>(count * sizeof(T)));
    if (!stream_) refuse_library("cannot be read to its end");
    return items;
  }

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

Elf64_Ehdr read_library_header(LibraryFile& file) {
  if (std::memcmp(file.read<char>(0, SELFMAG).data(), ELFMAG, SELFMAG) != 0) {
    refuse_library("not a shared library");
  }
  const Elf64_Ehdr header = file.read<Elf64_Ehdr>(0, 1).front();
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_DYN) {
    refuse_library("not a 64-bit shared library");
  }
  return header;
}

bool exports(LibraryFile& file, const std::vector<Elf64_Shdr>& sections, std::string_view name) {
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_DYNSYM || table.sh_link >= sections.size()) continue;
    const Elf64_Shdr& strings = sections[table.sh_link];
    std::vector<char> names = file.read<char>(strings.sh_offset, strings.sh_size);
    names.push_back('\0');
    for (const auto& symbol :
         file.read<Elf64_Sym>(table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
      const bool is_defined = symbol.st_shndx != SHN_UNDEF && symbol.st_name < names.size();
      if (is_defined && name == &names[symbol.st_name]) return true;
    }
  }
  return false;
}

}  // namespace

void check_library(const std::string& path, std::string_view symbol) {
  LibraryFile file(path);
  const Elf64_Ehdr header = read_library_header(file);
  for (const Elf64_Phdr& segment : file.read<Elf64_Phdr>(header.e_phoff, header.e_phnum)) {
    file.require_bytes(segment.p_offset, segment.p_filesz);
  }
  if (!exports(file, file.read<Elf64_Shdr>(header.e_shoff, header.e_shnum), symbol)) {
    refuse_library(fmt::format("no entry point: it does not export {}", symbol));
  }
}

}  // namespace gantry::core
