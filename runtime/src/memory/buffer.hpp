// A buffer: a typed part of a block. An empty one has no block.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "device/device.hpp"
#include "gantry/c/buffer.h"
#include "gantry/names.hpp"
#include "memory/pool.hpp"
#include "object.hpp"

namespace gantry::core {

class Buffer final : public gantry_buffer, public Object {
 public:
  // From the pool, in `queue`'s order if there is one.
  Buffer(Device& device, gantry_memory_kind kind, gantry_dtype dtype, std::uint64_t count,
         Queue* queue = nullptr);
  // Of a block that is not the pool's.
  Buffer(Device& device, gantry_dtype dtype, std::unique_ptr<Block> block);
  // A view; `offset` is in bytes, from the start of `whole`.
  Buffer(Buffer& whole, gantry_dtype dtype, std::uint64_t offset, std::uint64_t bytes);

  Ref<Buffer> view(std::uint64_t offset, std::uint64_t count);
  Ref<Buffer> reinterpret(gantry_dtype dtype);

  Device& device() const { return *device_; }
  const Driver& driver() const { return device_->driver(); }
  gantry_memory_kind kind() const { return kind_; }
  gantry_dtype dtype() const { return dtype_; }
  std::uint64_t bytes() const { return bytes_; }
  std::uint64_t count() const { return bytes_ >> std::countr_zero(size_of(dtype_)); }

  Block* block() const { return block_; }
  gantry_region region() const {
    return block_ != nullptr ? gantry_region{block_->allocation.handle, offset_, bytes_}
                             : gantry_region{};
  }
  // Right in its low bits at least, so it tells the alignment.
  std::uint64_t address() const { return block_ != nullptr ? block_->address + offset_ : 0; }
  // Null if the host cannot reach it.
  std::byte* host_address() const;

  // Throws unless it is on that device.
  void check_on(const Device& device) const {
    if (device_.get() != &device) refuse_device(device);
  }
  // Throws unless data of that size and type can be copied to or from it. `other` is for messages.
  void check_matches(std::uint64_t bytes, gantry_dtype dtype, std::string_view other) const;
  void check_matches(const gantry_host_array& array) const;

  // Waits for the queued work that uses it.
  void wait() const;
  // These copy at once, whatever is queued. `offset` is in bytes.
  void read_now(std::uint64_t offset, std::span<std::byte> destination) const;
  void write_now(std::uint64_t offset, std::span<const std::byte> source) const;
  void copy_now(const Buffer& source) const;

 private:
  [[noreturn]] void refuse_device(const Device& device) const;
  void transfer_now(gantry_command_kind direction, std::uint64_t offset, void* host,
                    std::uint64_t size) const;

  Ref<Device> device_;
  // One of these three owns the block.
  Pool::Lease lease_;
  std::shared_ptr<Block> wrapped_;
  Ref<Buffer> whole_;
  Block* block_ = nullptr;
  std::uint64_t offset_ = 0;
  std::uint64_t bytes_;
  gantry_memory_kind kind_;
  gantry_dtype dtype_;
};

// Those of two devices are taken not to.
inline Overlap overlap(const Buffer& a, const Buffer& b) {
  if (a.block() == nullptr || b.block() == nullptr || &a.device() != &b.device())
    return Overlap::No;
  return overlap(*a.block(), a.region(), *b.block(), b.region());
}

// Throws for an unknown dtype, or if the size overflows.
std::uint64_t bytes_for(gantry_dtype dtype, std::uint64_t count);

// A buffer's contents as the host sees them: in place, or as a copy.
class Mapping final : public gantry_mapping {
 public:
  Mapping(Buffer& buffer, gantry_dtype dtype, std::uint32_t access);

  void* data() const { return (copy_ ? copy_ : buffer_)->host_address(); }
  void write_back() const;

 private:
  Ref<Buffer> buffer_;
  Ref<Buffer> copy_;
  bool is_writable_;
};

}  // namespace gantry::core
