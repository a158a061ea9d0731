// A compute shader, portable or native, with all that is needed to load and launch it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "features.hpp"
#include "gantry/ir/gpu/interface.hpp"

namespace gantry::vulkan {

using Spirv = std::vector<std::uint32_t>;

// The specialisation constants of generated code.
inline constexpr std::array<std::uint32_t, 3> kLocalSizeIds{0, 1, 2};
inline constexpr std::uint32_t kDynamicLocalBytesId = 3;
inline constexpr std::uint32_t kFusesFloatsId = 4;
inline constexpr std::uint32_t kFusesDoublesId = 5;

// A value for each of some specialisation constants, by id.
using ConstantValues = std::map<std::uint32_t, std::uint32_t>;

// Where the argument block goes. What does not fit in push constants is read from a buffer.
struct PushLayout {
  // Of generated code, which keeps to the 128 bytes that every device has.
  static PushLayout of(std::uint32_t block_size, bool reports_cut_loops);

  std::uint32_t size = 0;
  std::uint32_t block_bytes = 0;  // The start of the block, which comes first.
  // The offsets of two addresses: the rest of the block, and a word for the number of a cut loop.
  std::optional<std::uint32_t> overflow;
  std::optional<std::uint32_t> report;
};

struct Requirement {
  Feature feature;
  std::string place;  // The first that needs it.
};

// A descriptor of set 0, in a native shader.
struct Binding {
  std::uint32_t number;
  VkDescriptorType type;
};

inline constexpr std::uint32_t kMostDescriptors = 1024;

// Counts `shared` variables. A driver may lay them out in any order, and the padding counts too.
class LocalMemoryBound {
 public:
  void add(std::uint64_t size, std::uint64_t alignment);
  std::uint64_t bytes() const;

 private:
  std::vector<std::uint64_t> sizes_;
  std::uint64_t alignment_ = 1;  // The largest.
};

struct Shader {
  Spirv code;
  std::string entry = "main";
  ir::KernelInterface interface;
  PushLayout push;
  std::vector<Requirement> requirements;  // A native shader's are checked when it is built.
  // For each axis whose local size the launch gives, the specialisation constant that takes it.
  std::array<std::optional<std::uint32_t>, 3> local_size_ids;
  std::array<std::uint32_t, 3> local_size{};  // On the other axes.
  std::uint64_t local_memory = 0;             // Without the dynamic block.
  bool needs_fused_fma = false;
  std::vector<std::string> loops;  // Where each is that may be cut short. They count from 1.
  bool is_native = false;
  std::vector<Binding> bindings;  // They take the first arguments.
};

// Generated code, as it crosses from `compile` to `load`.
std::string pack(const Shader& shader);
Shader unpack(std::string_view bytes);

std::string_view bytes_of(const Spirv& code);
// Ignores the bytes past the last whole word.
Spirv words_of(std::string_view bytes);

}  // namespace gantry::vulkan
