#include "gantry/ir/gpu/interface.hpp"

#include <type_traits>

#include "gantry/error.hpp"

namespace gantry::ir {
namespace {

constexpr std::uint32_t kPackedVersion = 0x33'4B'50'47;  // "GPK3".

// Followed by the slots, the terms, the constants and the code.
struct PackedHeader {
  std::uint32_t version;
  std::uint32_t slot_count;
  std::uint32_t block_size;
  std::array<std::uint32_t, 3> max_groups;
  std::uint32_t row_length;
  std::uint16_t has_dynamic_block;
  std::uint16_t awaits_predecessor;
  std::uint64_t dynamic_start;
  std::uint64_t term_count;
  std::uint64_t constants_size;
  std::uint64_t code_size;
};

static_assert(std::has_unique_object_representations_v<PackedHeader> &&
              std::has_unique_object_representations_v<Slot> &&
              std::has_unique_object_representations_v<Term>);

[[noreturn]] void refuse_packed_code() {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              "the compiled kernel is damaged or comes from another version of Gantry");
}

std::string_view take_front(std::string_view& bytes, std::uint64_t size) {
  if (size > bytes.size()) refuse_packed_code();
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

template <typename Plain>
Plain take_plain(std::string_view& bytes) {
  Plain plain;
  take_front(bytes, sizeof plain).copy(reinterpret_cast<char*>(&plain), sizeof plain);
  return plain;
}

template <typename Plain>
void append_plain(std::string& bytes, const Plain& plain) {
  bytes.append(reinterpret_cast<const char*>(&plain), sizeof plain);
}

}  // namespace

std::string pack(const CompiledKernel& kernel) {
  const KernelInterface& interface = kernel.interface;
  std::string bytes;
  append_plain(bytes, PackedHeader{.version = kPackedVersion,
                                   .slot_count = static_cast<std::uint32_t>(interface.slots.size()),
                                   .block_size = interface.block_size,
                                   .max_groups = interface.max_groups,
                                   .row_length = interface.row_length,
                                   .has_dynamic_block = interface.has_dynamic_block,
                                   .awaits_predecessor = interface.awaits_predecessor,
                                   .dynamic_start = interface.dynamic_start,
                                   .term_count = interface.terms.size(),
                                   .constants_size = interface.constants.size(),
                                   .code_size = kernel.code.size()});
  for (const Slot& slot : interface.slots) append_plain(bytes, slot);
  for (const Term& term : interface.terms) append_plain(bytes, term);
  return bytes + interface.constants + kernel.code;
}

CompiledKernel unpack(std::string_view bytes) {
  const auto header = take_plain<PackedHeader>(bytes);
  if (header.version != kPackedVersion) refuse_packed_code();
  CompiledKernel kernel{.interface = {.block_size = header.block_size,
                                      .max_groups = header.max_groups,
                                      .row_length = header.row_length,
                                      .has_dynamic_block = header.has_dynamic_block != 0,
                                      .dynamic_start = header.dynamic_start,
                                      .awaits_predecessor = header.awaits_predecessor != 0}};
  for (std::uint32_t i = 0; i < header.slot_count; ++i) {
    kernel.interface.slots.push_back(take_plain<Slot>(bytes));
  }
  for (std::uint64_t i = 0; i < header.term_count; ++i) {
    kernel.interface.terms.push_back(take_plain<Term>(bytes));
  }
  kernel.interface.constants = take_front(bytes, header.constants_size);
  kernel.code = take_front(bytes, header.code_size);
  return kernel;
}

std::string entry_name(std::string_view kernel_name) {
  constexpr std::size_t kLongest = 40;  // Some drivers name cache files after the kernel.
  std::string name = "gantry_";
  for (const char c : kernel_name.substr(0, kLongest)) {
    const bool is_plain =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (is_plain) {
      name += c;
    } else if (name.back() != '_') {
      name += '_';
    }
  }
  return name;
}

}  // namespace gantry::ir
