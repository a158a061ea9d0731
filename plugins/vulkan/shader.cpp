#include "shader.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/sdk/rounding.hpp"

namespace gantry::vulkan {
namespace {

// Numbers and texts, in words.
class WordWriter {
 public:
  void add(std::uint64_t number) { words_.push_back(static_cast<std::uint32_t>(number)); }
  void add(std::string text) {
    add(text.size());
    text.resize(align_up(text.size(), 4));
    std::ranges::copy(words_of(text), std::back_inserter(words_));
  }
  std::string_view bytes() const { return bytes_of(words_); }

 private:
  Spirv words_;
};

class WordReader {
 public:
  explicit WordReader(std::string_view bytes) : rest_(bytes) {}

  std::uint32_t number(std::uint64_t limit = UINT32_MAX) {
    const std::uint32_t word = words_of(take(4)).front();
    if (word > limit) refuse();
    return word;
  }
  std::string text() {
    const std::uint64_t size = number();
    return std::string(take(align_up(size, 4)).substr(0, size));
  }

 private:
  [[noreturn]] static void refuse() {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the compiled Vulkan kernel is damaged");
  }
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) refuse();
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view rest_;
};

}  // namespace

PushLayout PushLayout::of(std::uint32_t block_size, bool reports_cut_loops) {
  constexpr std::uint32_t kAddress = sizeof(VkDeviceAddress);
  const std::uint32_t room = 128 - (reports_cut_loops ? kAddress : 0);
  const bool overflows = block_size > room;
  PushLayout layout;
  layout.size = layout.block_bytes = overflows ? room - kAddress : align_up(block_size, kAddress);
  if (overflows) layout.overflow = std::exchange(layout.size, layout.size + kAddress);
  if (reports_cut_loops) layout.report = std::exchange(layout.size, layout.size + kAddress);
  return layout;
}

void LocalMemoryBound::add(std::uint64_t size, std::uint64_t alignment) {
  sizes_.push_back(size);
  alignment_ = std::max(alignment_, alignment);
}

std::uint64_t LocalMemoryBound::bytes() const {
  std::uint64_t total = 0;
  for (const std::uint64_t size : sizes_) total += align_up(size, alignment_);
  return total;
}

std::string pack(const Shader& shader) {
  WordWriter out;
  out.add(std::string(bytes_of(shader.code)));
  for (const std::uint32_t size : shader.local_size) out.add(size);
  out.add(shader.local_memory);
  out.add(shader.needs_fused_fma);
  out.add(shader.requirements.size());
  for (const Requirement& requirement : shader.requirements) {
    out.add(static_cast<std::uint32_t>(requirement.feature));
    out.add(requirement.place);
  }
  out.add(shader.loops.size());
  for (const std::string& place : shader.loops) out.add(place);
  return ir::pack({.interface = shader.interface, .code = std::string(out.bytes())});
}

Shader unpack(std::string_view bytes) {
  ir::CompiledKernel compiled = ir::unpack(bytes);
  WordReader in(compiled.code);
  Shader shader{.code = words_of(in.text()), .interface = std::move(compiled.interface)};
  for (unsigned axis = 0; axis < 3; ++axis) {
    shader.local_size[axis] = in.number();
    if (shader.local_size[axis] == 0) shader.local_size_ids[axis] = kLocalSizeIds[axis];
  }
  shader.local_memory = in.number();
  shader.needs_fused_fma = in.number() != 0;
  for (std::uint32_t left = in.number(); left > 0; --left) {
    shader.requirements.push_back({static_cast<Feature>(in.number(kFeatureCount - 1)), in.text()});
  }
  for (std::uint32_t left = in.number(); left > 0; --left) shader.loops.push_back(in.text());
  shader.push = PushLayout::of(shader.interface.block_size, !shader.loops.empty());
  return shader;
}

std::string_view bytes_of(const Spirv& code) {
  return {reinterpret_cast<const char*>(code.data()), code.size() * sizeof(std::uint32_t)};
}

Spirv words_of(std::string_view bytes) {
  Spirv words(bytes.size() / sizeof(std::uint32_t));
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes_of(words).size());
  return words;
}

}  // namespace gantry::vulkan
