#include "stream/staging.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#include "failure.hpp"
#include "stream/command.hpp"

namespace gantry::core {
namespace {

// Long enough to hide the cost of a command, and short enough that the device starts soon.
constexpr std::uint64_t kPieceSize = std::uint64_t{2} << 20;
constexpr std::uint64_t kSlotsPerThread = 2;
// So many outrun PCIe 5.
constexpr std::uint64_t kMaxCopyingThreads = 8;
constexpr std::uint64_t kLeastStagedSize = 4 * kPieceSize;
// A download of this size would not stay in the caches. It also has pieces to spare, and longer
// ones suit drivers that pause after each.
constexpr std::uint64_t kLeastLongDownload = std::uint64_t{64} << 20;
constexpr std::uint64_t kLongPieceSize = 2 * kPieceSize;

// memcpy would first read every line that it overwrites.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t size) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t kStep = sizeof(__m128i);
  done = std::min(-reinterpret_cast<std::uintptr_t>(to) % kStep, size);
  std::memcpy(to, from, done);
  for (; size - done >= kStep; done += kStep) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, size - done);
}

class StagedTransfer {
 public:
  StagedTransfer(Queue& queue, const gantry_transfer_command& command, gantry_allocation pinned,
                 std::uint64_t piece_size)
      : queue_(queue), command_(command), pinned_(pinned), piece_size_(piece_size) {}

  // One thread's share: whichever pieces it gets to first.
  void upload(std::uint64_t thread) {
    Slots slots = slots_of(thread);
    for (std::size_t turn = 0;; ++turn) {
      Slot& slot = slots[turn % slots.size()];
      if (slot.copied) queue_.wait_until(*slot.copied);
      if (!take_piece(slot)) return;
      std::memcpy(pinned_bytes(slot), host_bytes(slot), slot.size);
      start_copy(slot, device_region(slot), pinned_region(slot));
    }
  }

  void download(std::uint64_t thread) {
    Slots slots = slots_of(thread);
    const auto request = [&](Slot& slot) {
      if (take_piece(slot)) start_copy(slot, pinned_region(slot), device_region(slot));
    };
    for (Slot& slot : slots) request(slot);
    for (std::size_t turn = 0;; ++turn) {
      Slot& slot = slots[turn % slots.size()];
      if (slot.size == 0) return;
      queue_.wait_until(*slot.copied);
      if (command_.region.size >= kLeastLongDownload) {
        copy_past_caches(host_bytes(slot), pinned_bytes(slot), slot.size);
      } else {
        std::memcpy(host_bytes(slot), pinned_bytes(slot), slot.size);
      }
      request(slot);
    }
  }

 private:
  struct Slot {
    std::uint64_t place = 0;  // In the pinned memory.
    std::uint64_t start = 0;  // Of its piece, in the transfer.
    std::uint64_t size = 0;
    std::shared_ptr<Mark> copied;
  };
  using Slots = std::array<Slot, kSlotsPerThread>;

  Slots slots_of(std::uint64_t thread) const {
    Slots slots;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      slots[i].place = (thread * kSlotsPerThread + i) * piece_size_;
    }
    return slots;
  }

  bool take_piece(Slot& slot) {
    slot.start = std::min(next_.fetch_add(piece_size_), command_.region.size);
    slot.size = std::min(piece_size_, command_.region.size - slot.start);
    return slot.size != 0;
  }

  void start_copy(Slot& slot, const gantry_region& destination, const gantry_region& source) {
    const gantry_copy_command copy{sizeof copy, destination, source};
    queue_.submit(command_of(copy), {});
    slot.copied = queue_.mark(/*timed=*/false);
  }

  std::byte* host_bytes(const Slot& slot) const {
    return static_cast<std::byte*>(command_.host) + slot.start;
  }
  std::byte* pinned_bytes(const Slot& slot) const {
    return static_cast<std::byte*>(pinned_.host_address) + slot.place;
  }
  gantry_region pinned_region(const Slot& slot) const {
    return {pinned_.handle, slot.place, slot.size};
  }
  gantry_region device_region(const Slot& slot) const {
    return {command_.region.allocation, command_.region.offset + slot.start, slot.size};
  }

  Queue& queue_;
  gantry_transfer_command command_;
  gantry_allocation pinned_;
  std::uint64_t piece_size_;
  std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace

bool is_worth_staging(const Driver& driver, const Pool& pool,
                      const gantry_transfer_command& command) {
  const gantry_device_info& device = driver.info();
  return command.region.size >= kLeastStagedSize && device.kind != GANTRY_DEVICE_CPU &&
         !device.is_software && !pool.has_pinned(command.host);
}

bool try_staged_transfer(Queue& queue, Pool& pool, gantry_command_kind direction,
                         const gantry_transfer_command& command) {
  const std::uint64_t most_threads =
      std::clamp<std::uint64_t>(std::thread::hardware_concurrency(), 1, kMaxCopyingThreads);
  const bool is_long =
      direction == GANTRY_COMMAND_DOWNLOAD && command.region.size >= kLeastLongDownload;
  const std::uint64_t piece_size = is_long ? kLongPieceSize : kPieceSize;
  const std::uint64_t bytes_per_thread = kSlotsPerThread * piece_size;
  // One of only two sizes, so that the pool has a block to reuse.
  Pool::Lease pinned;
  if (failure_of(
          [&] { pinned = pool.allocate(GANTRY_MEMORY_PINNED, most_threads * bytes_per_thread); })) {
    return false;
  }

  StagedTransfer transfer(queue, command, pinned->allocation, piece_size);
  const auto share =
      direction == GANTRY_COMMAND_UPLOAD ? &StagedTransfer::upload : &StagedTransfer::download;
  const std::uint64_t threads = std::min(most_threads, command.region.size / bytes_per_thread);
  DeferredFailure failure;
  failure.catch_from([&] {
    std::vector<std::future<void>> others;
    others.reserve(threads);
    for (std::uint64_t thread = 1; thread < threads; ++thread) {
      others.push_back(std::async(share, &transfer, thread));
    }
    (transfer.*share)(0);
    for (std::future<void>& other : others) other.get();
  });
  // Even after a failure, the device must let go of the pinned memory before the pool gets it back.
  failure.catch_from([&] { queue.wait(); });
  failure.rethrow();
  return true;
}

}  // namespace gantry::core
