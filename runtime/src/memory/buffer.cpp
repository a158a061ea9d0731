#include "memory/buffer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "journal/device_trace.hpp"
#include "launch/number.hpp"
#include "memory/host_copy.hpp"

namespace gantry::core {
namespace {

[[noreturn]] void refuse_buffer(const std::string& message) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, message);
}

void check_dtypes(gantry_dtype own, gantry_dtype dtype, std::string_view other) {
  if (are_compatible(own, dtype)) return;
  refuse_buffer(
      fmt::format("the buffer holds {}, but {} holds {}; convert the data, or reinterpret the "
                  "buffer if that is meant",
                  name_of(own), other, name_of(dtype)));
}

// A transfer with memory that the host reaches. No queue sees it, so it is traced here.
void copy_in_place(const Driver& driver, std::string_view name, std::byte* destination,
                   std::span<const std::byte> source) {
  const auto copy = [&] {
    copy_host_memory(destination, source.data(), source.size(), driver.info().compute_units);
  };
  if (driver.trace() == nullptr) return copy();
  const Trace::Time start = Trace::now();
  copy();
  const Trace::Time duration = Trace::now() - start;
  driver.trace()->trace().add(Track::of_this_thread(),
                              Slice("copy", name).with("bytes", source.size()), start, duration);
}

}  // namespace

std::uint64_t bytes_for(gantry_dtype dtype, std::uint64_t count) {
  if (static_cast<unsigned>(dtype) > GANTRY_DTYPE_BOOL) {
    refuse_buffer(fmt::format("{} is not a dtype", static_cast<int>(dtype)));
  }
  std::uint64_t bytes = 0;
  if (__builtin_mul_overflow(count, size_of(dtype), &bytes)) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY,
                fmt::format("{} elements of {} take more than 2^64 bytes", count, name_of(dtype)));
  }
  return bytes;
}

Buffer::Buffer(Device& device, gantry_memory_kind kind, gantry_dtype dtype, std::uint64_t count,
               Queue* queue)
    : device_(device), bytes_(bytes_for(dtype, count)), kind_(kind), dtype_(dtype) {
  if (static_cast<unsigned>(kind) > GANTRY_MEMORY_HOST) {
    refuse_buffer(fmt::format("{} is not a kind of memory", static_cast<int>(kind)));
  }
  if (bytes_ != 0) lease_ = device.pool().allocate(kind, bytes_, queue);
  block_ = lease_.get();
}

Buffer::Buffer(Device& device, gantry_dtype dtype, std::unique_ptr<Block> block)
    : device_(device),
      wrapped_(device.graveyard().share(std::move(block))),
      block_(wrapped_->size != 0 ? wrapped_.get() : nullptr),
      bytes_(wrapped_->size),
      kind_(wrapped_->kind),
      dtype_(dtype) {}

Buffer::Buffer(Buffer& whole, gantry_dtype dtype, std::uint64_t offset, std::uint64_t bytes)
    : device_(whole.device_),
      whole_(whole.whole_ ? *whole.whole_ : whole),
      block_(bytes != 0 ? whole.block_ : nullptr),
      offset_(whole.offset_ + offset),
      bytes_(bytes),
      kind_(whole.kind_),
      dtype_(dtype) {}

Ref<Buffer> Buffer::view(std::uint64_t offset, std::uint64_t count) {
  const std::uint64_t own = this->count();
  if (offset > own || count > own - offset) {
    refuse_buffer(fmt::format("a view of {} elements from element {} does not fit a buffer of {}",
                              count, offset, own));
  }
  return Ref<Buffer>::make(*this, dtype_, offset * size_of(dtype_), count * size_of(dtype_));
}

Ref<Buffer> Buffer::reinterpret(gantry_dtype dtype) {
  const std::uint64_t element = bytes_for(dtype, 1);
  if (bytes_ % element != 0 || offset_ % element != 0) {
    refuse_buffer(
        fmt::format("cannot reinterpret {} bytes at offset {} as {}: both must be multiples of {}",
                    bytes_, offset_, name_of(dtype), element));
  }
  return Ref<Buffer>::make(*this, dtype, 0, bytes_);
}

std::byte* Buffer::host_address() const {
  if (block_ == nullptr || block_->allocation.host_address == nullptr) return nullptr;
  return static_cast<std::byte*>(block_->allocation.host_address) + offset_;
}

void Buffer::refuse_device(const Device& device) const {
  refuse_buffer("the buffer is on " + device.driver().explain_other(driver()));
}

void Buffer::check_matches(std::uint64_t bytes, gantry_dtype dtype, std::string_view other) const {
  check_dtypes(dtype_, dtype, other);
  if (bytes == bytes_) return;
  refuse_buffer(fmt::format("the buffer has {} bytes, but {} has {}; take a view to copy a part",
                            bytes_, other, bytes));
}

void Buffer::check_matches(const gantry_host_array& array) const {
  check_matches(array.bytes, array.dtype, "the host's array");
  if (array.data == nullptr && array.bytes != 0) refuse_buffer("the host's array is null");
}

void Buffer::wait() const {
  driver().check_usable();
  check_has_memory(block_);
  if (block_ != nullptr) block_->usage.wait();
}

void Buffer::read_now(std::uint64_t offset, std::span<std::byte> destination) const {
  if (destination.empty()) return;
  if (const std::byte* own = host_address()) {
    copy_in_place(driver(), "download", destination.data(), {own + offset, destination.size()});
  } else {
    transfer_now(GANTRY_COMMAND_DOWNLOAD, offset, destination.data(), destination.size());
  }
}

void Buffer::write_now(std::uint64_t offset, std::span<const std::byte> source) const {
  if (source.empty()) return;
  if (std::byte* own = host_address()) {
    copy_in_place(driver(), "upload", own + offset, source);
  } else {
    transfer_now(GANTRY_COMMAND_UPLOAD, offset, const_cast<std::byte*>(source.data()),
                 source.size());
  }
}

void Buffer::transfer_now(gantry_command_kind direction, std::uint64_t offset, void* host,
                          std::uint64_t size) const {
  device_->transfer_now(
      direction,
      {sizeof(gantry_transfer_command), {block_->allocation.handle, offset_ + offset, size}, host});
}

// Pinned and host memory are tried first, as the host may be slow to reach a device's.
void Buffer::copy_now(const Buffer& source) const {
  if (source.host_address() != nullptr &&
      (source.kind_ != GANTRY_MEMORY_DEVICE || host_address() == nullptr)) {
    return write_now(0, {source.host_address(), bytes_});
  }
  if (host_address() != nullptr) return source.read_now(0, {host_address(), bytes_});
  constexpr std::uint64_t kChunk = std::uint64_t{16} << 20;
  std::vector<std::byte> staging(std::min(bytes_, kChunk));
  for (std::uint64_t offset = 0; offset < bytes_; offset += kChunk) {
    const auto chunk = std::span(staging).first(std::min(kChunk, bytes_ - offset));
    source.read_now(offset, chunk);
    write_now(offset, chunk);
  }
}

Mapping::Mapping(Buffer& buffer, gantry_dtype dtype, std::uint32_t access)
    : buffer_(buffer), is_writable_((access & GANTRY_ACCESS_WRITE) != 0) {
  if (access == 0 || access > (GANTRY_ACCESS_READ | GANTRY_ACCESS_WRITE)) {
    refuse_buffer("a mapping is for reading, writing or both");
  }
  check_dtypes(buffer.dtype(), dtype, "the mapping");
  buffer.wait();
  if (buffer.host_address() != nullptr) return;
  // It is read even if it is only to be written, or the parts left alone would be lost.
  copy_ = Ref<Buffer>::make(buffer.device(), GANTRY_MEMORY_HOST, GANTRY_DTYPE_NONE, buffer.bytes());
  copy_->copy_now(buffer);
}

void Mapping::write_back() const {
  if (copy_ && is_writable_) buffer_->copy_now(*copy_);
}

}  // namespace gantry::core
