// A device's memory pool. Sizes are rounded up to classes an eighth apart, and released blocks are
// cached by class. One that queued work still uses is reused only by that work's own queue.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "config/config.hpp"
#include "device/driver.hpp"
#include "gantry/c/device.h"
#include "gantry/support/spin_lock.hpp"
#include "memory/block.hpp"

namespace gantry::core {

class Pool {
  struct Entry;
  using Entries = std::list<Entry>;

  struct Bin {
    Entries idle;  // The most recently released comes last, in both.
    Entries busy;
  };

  struct Entry : Block {
    Entries::iterator position;
    Bin* bin = nullptr;
    std::uint64_t released_at = 0;
  };

 public:
  struct Release {
    void operator()(Block* block) const noexcept { pool->release(static_cast<Entry&>(*block)); }
    Pool* pool = nullptr;
  };
  using Lease = std::unique_ptr<Block, Release>;

  Pool(const Driver& driver, const MemorySettings& settings);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // `size` is not zero. With a queue, the allocation is in its order; the caller holds no lock.
  Lease allocate(gantry_memory_kind kind, std::uint64_t size, Queue* queue = nullptr);
  // Takes note of work that has completed.
  void reclaim() {
    if (busy_bytes_.load(std::memory_order_relaxed) != 0) reclaim_now();
  }
  // Frees every cached block that is idle.
  void collect();

  // Whether the address is in pinned memory that is in use.
  bool has_pinned(const void* address) const;

  std::uint64_t step_size() const { return step_size_; }
  void set_step_size(std::uint64_t bytes);
  std::uint64_t cache_limit() const { return cache_limit_; }
  void set_cache_limit(std::uint64_t bytes);
  gantry_memory_statistics statistics(gantry_memory_kind kind) const;
  std::string report();

  void before_fork() { mutex_.lock(); }
  void after_fork() { mutex_.unlock(); }

 private:
  // What the pool has of one kind of memory.
  struct Shelf {
    std::deque<Bin> bins;  // By size class.
    gantry_memory_statistics statistics{};
  };
  struct SizeClass {
    std::uint64_t size;
    std::size_t index;
  };
  using Lock = std::unique_lock<support::SpinLock>;

  template <typename Visit>
  void for_each_bin(Visit visit) {
    visit(unclassed_);
    for (Shelf& shelf : shelves_) {
      for (Bin& bin : shelf.bins) visit(bin);
    }
  }

  SizeClass class_of(std::uint64_t size) const;
  std::uint64_t largest_allocation(gantry_memory_kind kind) const;
  Entry* reuse(Bin& bin, std::uint64_t size, Queue* queue);
  Entry* reuse_busy(Bin& bin, std::uint64_t size, Queue& queue);
  Entry& create(Lock& lock, gantry_memory_kind kind, std::uint64_t size, Bin* bin);
  Entry& create_after_freeing(Lock& lock, gantry_memory_kind kind, std::uint64_t size, Bin* bin);
  void catch_up(Lock& lock, void (Queue::*action)());
  void poll_oldest(Lock& lock, Bin& bin);
  void release(Entry& entry) noexcept;
  void shelve(Entries& from, Entry& entry);
  void reclaim_now();
  void trim(Lock& lock, std::uint64_t limit);
  bool needs_trim(std::uint64_t limit) const;
  void free_memory(const Entry& entry) const;

  const Driver& driver_;
  std::atomic<std::uint64_t> step_size_;
  std::atomic<std::uint64_t> cache_limit_;
  mutable support::SpinLock mutex_;  // Never held while a queue or the backend is called.
  std::array<Shelf, 3> shelves_;
  Entries used_;
  Bin unclassed_;  // Blocks that are never reused.
  std::uint64_t idle_bytes_ = 0;
  std::atomic<std::uint64_t> busy_bytes_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace gantry::core
