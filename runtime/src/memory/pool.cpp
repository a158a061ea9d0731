#include "memory/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <new>
#include <set>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/names.hpp"
#include "gantry/support/text.hpp"
#include "registry/call.hpp"
#include "stream/queue.hpp"

namespace gantry::core {
namespace {

using support::readable_byte_size;

// Far above any memory, and low enough that rounding up cannot overflow.
constexpr std::uint64_t kMaxBlockSize = std::uint64_t{1} << 56;

gantry_allocation allocate_memory(const Driver& driver, gantry_memory_kind kind,
                                  std::uint64_t size) {
  gantry_allocation allocation{};
  if (kind != GANTRY_MEMORY_HOST) {
    call_plugin(driver.device().allocate, driver.handle(), kind, size, &allocation);
  } else if (posix_memalign(&allocation.host_address, kBlockAlignment, size) != 0) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY, "the system refused it");
  }
  return allocation;
}

[[noreturn]] void refuse_allocation(const Driver& driver, gantry_memory_kind kind,
                                    std::uint64_t size, std::string_view reason) {
  throw Error(GANTRY_ERROR_OUT_OF_MEMORY,
              fmt::format("cannot allocate {} bytes ({}) of {} memory on {}: {}", size,
                          readable_byte_size(size), name_of(kind), driver.label(), reason));
}

}  // namespace

Pool::Pool(const Driver& driver, const MemorySettings& settings)
    : driver_(driver),
      step_size_(std::min(settings.step_size, kMaxBlockSize)),
      cache_limit_(settings.cache_limit.of(driver.info().total_memory)) {}

Pool::~Pool() {
  reclaim_now();
  Lock lock(mutex_);
  trim(lock, 0);
}

// A class is a number of steps with at most four significant bits.
Pool::SizeClass Pool::class_of(std::uint64_t size) const {
  const std::uint64_t step = step_size_.load(std::memory_order_relaxed);
  const std::uint64_t steps_less_one = (size - 1) / step;
  const int shift = std::max(static_cast<int>(std::bit_width(steps_less_one)) - 4, 0);
  const std::uint64_t leading = steps_less_one >> shift;
  return {((leading + 1) << shift) * step, 8 * static_cast<std::size_t>(shift) + leading};
}

std::uint64_t Pool::largest_allocation(gantry_memory_kind kind) const {
  const std::uint64_t limit = driver_.info().max_allocation;
  return kind == GANTRY_MEMORY_HOST || limit == 0 ? kMaxBlockSize : std::min(limit, kMaxBlockSize);
}

Pool::Lease Pool::allocate(gantry_memory_kind kind, std::uint64_t size, Queue* queue) {
  driver_.check_usable();
  const std::uint64_t largest = largest_allocation(kind);
  if (size > largest) {
    collect();
    refuse_allocation(driver_, kind, size,
                      fmt::format("the limit for one buffer is {} bytes ({})", largest,
                                  readable_byte_size(largest)));
  }
  const SizeClass size_class = class_of(size);
  const std::uint64_t rounded = std::min(size_class.size, largest);

  Lock lock(mutex_);
  Shelf& shelf = shelves_[kind];
  if (shelf.bins.size() <= size_class.index) shelf.bins.resize(size_class.index + 1);
  Bin& bin = shelf.bins[size_class.index];
  Entry* entry = reuse(bin, rounded, queue);
  if (entry == nullptr && busy_bytes_ != 0) {
    if (busy_bytes_ > cache_limit_) {
      // Wait for released blocks rather than run ever further ahead of the device.
      catch_up(lock, &Queue::finish_submitted);
    } else {
      poll_oldest(lock, bin);
    }
    entry = reuse(bin, rounded, queue);
  }
  if (entry != nullptr) {
    ++shelf.statistics.reuses;
  } else {
    try {
      entry = &create(lock, kind, rounded, &bin);
    } catch (const Error& error) {
      if (error.status() != GANTRY_ERROR_OUT_OF_MEMORY) throw;
      entry = &create_after_freeing(lock, kind, size, size == rounded ? &bin : &unclassed_);
    }
  }
  ++shelf.statistics.requests;
  ++shelf.statistics.used_buffers;
  shelf.statistics.used_bytes += entry->size;
  return {entry, Release{this}};
}

// A bin can hold other sizes for a while after the step size has changed.
Pool::Entry* Pool::reuse(Bin& bin, std::uint64_t size, Queue* queue) {
  if (bin.idle.empty() || bin.idle.back().size != size) {
    return queue != nullptr ? reuse_busy(bin, size, *queue) : nullptr;
  }
  Entry& entry = bin.idle.back();
  used_.splice(used_.end(), bin.idle, entry.position);
  idle_bytes_ -= size;
  return &entry;
}

Pool::Entry* Pool::reuse_busy(Bin& bin, std::uint64_t size, Queue& queue) {
  int tries_left = 8;
  for (auto entry = bin.busy.rbegin(); entry != bin.busy.rend() && tries_left-- > 0; ++entry) {
    if (entry->size != size || !entry->usage.is_idle(&queue)) continue;
    Entry& found = *entry;
    found.inherited = {queue.shared_from_this(), found.usage.last_on(queue)};
    used_.splice(used_.end(), bin.busy, found.position);
    busy_bytes_ -= size;
    return &found;
  }
  return nullptr;
}

// The bytes are counted first, so that threads cannot pass the device's total together. A system
// that overcommits would let them, and then kill the process.
Pool::Entry& Pool::create(Lock& lock, gantry_memory_kind kind, std::uint64_t size, Bin* bin) {
  gantry_memory_statistics& statistics = shelves_[kind].statistics;
  const std::uint64_t total = driver_.info().total_memory;
  if (kind == GANTRY_MEMORY_DEVICE && total != 0 && statistics.held_bytes + size > total) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY, fmt::format("it has {}", readable_byte_size(total)));
  }
  Entries fresh(1);
  Entry& entry = fresh.front();
  statistics.held_bytes += size;
  lock.unlock();
  try {
    entry.allocation = allocate_memory(driver_, kind, size);
    const auto address = kind != GANTRY_MEMORY_HOST ? driver_.device().address : nullptr;
    entry.address = address != nullptr
                        ? address(entry.allocation.handle)
                        : reinterpret_cast<std::uintptr_t>(entry.allocation.host_address);
  } catch (...) {
    lock.lock();
    statistics.held_bytes -= size;
    throw;
  }
  lock.lock();
  ++statistics.held_buffers;
  entry.size = size;
  entry.kind = kind;
  entry.position = fresh.begin();
  entry.bin = bin;
  used_.splice(used_.end(), fresh);
  return entry;
}

Pool::Entry& Pool::create_after_freeing(Lock& lock, gantry_memory_kind kind, std::uint64_t size,
                                        Bin* bin) {
  catch_up(lock, Queue::may_await_held_steps() ? &Queue::drain : &Queue::finish_submitted);
  trim(lock, 0);
  try {
    return create(lock, kind, size, bin);
  } catch (const Error& error) {
    if (error.status() != GANTRY_ERROR_OUT_OF_MEMORY) throw;
    refuse_allocation(driver_, kind, size,
                      fmt::format("{}, and buffers take {}", error.what(),
                                  readable_byte_size(shelves_[kind].statistics.used_bytes)));
  }
}

// Applies `action` to every queue that keeps a released block busy.
void Pool::catch_up(Lock& lock, void (Queue::*action)()) {
  std::set<std::shared_ptr<Queue>> queues;
  for_each_bin([&](const Bin& bin) {
    for (const Entry& entry : bin.busy) {
      for (Use& use : entry.usage.uses()) queues.insert(std::move(use.queue));
    }
  });
  lock.unlock();
  for (const auto& queue : queues) (*queue.*action)();
  reclaim_now();
  lock.lock();
}

// Looks no further than the first block that is still busy, so a miss costs little.
void Pool::poll_oldest(Lock& lock, Bin& bin) {
  if (bin.busy.empty()) return;
  const std::vector<Use> uses = bin.busy.front().usage.uses();
  lock.unlock();
  for (const Use& use : uses) use.queue->poll();
  lock.lock();
  while (!bin.busy.empty() && bin.busy.front().usage.is_idle()) {
    busy_bytes_ -= bin.busy.front().size;
    shelve(bin.busy, bin.busy.front());
  }
}

void Pool::release(Entry& entry) noexcept {
  const bool is_idle = entry.usage.is_idle();
  entry.inherited.queue.reset();
  Lock lock(mutex_);
  gantry_memory_statistics& statistics = shelves_[entry.kind].statistics;
  --statistics.used_buffers;
  statistics.used_bytes -= entry.size;
  if (is_idle) {
    shelve(used_, entry);
  } else {
    entry.bin->busy.splice(entry.bin->busy.end(), used_, entry.position);
    busy_bytes_ += entry.size;
  }
  if (needs_trim(cache_limit_)) trim(lock, cache_limit_);
}

// Makes an idle block ready for anyone.
void Pool::shelve(Entries& from, Entry& entry) {
  entry.usage.clear();
  entry.is_exported.store(false, std::memory_order_relaxed);
  // What can never be reused, or would push all else out, is the first to go.
  Entries& to = entry.size > cache_limit_ ? unclassed_.idle : entry.bin->idle;
  entry.released_at = &to == &unclassed_.idle ? 0 : ++clock_;
  to.splice(to.end(), from, entry.position);
  idle_bytes_ += entry.size;
}

void Pool::reclaim_now() {
  Lock lock(mutex_);
  for_each_bin([&](Bin& bin) {
    for (auto next = bin.busy.begin(); next != bin.busy.end();) {
      Entry& entry = *next++;
      if (!entry.usage.is_idle()) continue;
      busy_bytes_ -= entry.size;
      shelve(bin.busy, entry);
    }
  });
  trim(lock, cache_limit_);
}

bool Pool::needs_trim(std::uint64_t limit) const {
  return !unclassed_.idle.empty() || (idle_bytes_ != 0 && idle_bytes_ + busy_bytes_ > limit);
}

// Frees idle blocks, those released longest ago first, until the cache is within `limit`.
void Pool::trim(Lock& lock, std::uint64_t limit) {
  Entries doomed;
  while (needs_trim(limit)) {
    Entries* oldest = nullptr;
    for_each_bin([&](Bin& bin) {
      if (bin.idle.empty()) return;
      if (oldest == nullptr || bin.idle.front().released_at < oldest->front().released_at) {
        oldest = &bin.idle;
      }
    });
    doomed.splice(doomed.end(), *oldest, oldest->begin());
    const Entry& entry = doomed.back();
    idle_bytes_ -= entry.size;
    shelves_[entry.kind].statistics.held_bytes -= entry.size;
    --shelves_[entry.kind].statistics.held_buffers;
  }
  if (doomed.empty()) return;
  lock.unlock();
  for (const Entry& entry : doomed) free_memory(entry);
  lock.lock();
}

void Pool::free_memory(const Entry& entry) const {
  if (entry.kind == GANTRY_MEMORY_HOST) {
    std::free(entry.allocation.host_address);
  } else if (driver_.may_destroy(entry.allocation.handle)) {
    driver_.device().deallocate(driver_.handle(), entry.allocation.handle);
  }
}

void Pool::collect() {
  Lock lock(mutex_);
  catch_up(lock, &Queue::poll);
  trim(lock, 0);
}

void Pool::set_step_size(std::uint64_t bytes) {
  if (bytes == 0 || bytes > kMaxBlockSize) {
    throw Error(
        GANTRY_ERROR_INVALID_ARGUMENT,
        fmt::format("the step size must be from 1 to {} bytes, not {}", kMaxBlockSize, bytes));
  }
  if (step_size_.exchange(bytes) != bytes) collect();
}

void Pool::set_cache_limit(std::uint64_t bytes) {
  cache_limit_ = bytes;
  reclaim_now();
}

bool Pool::has_pinned(const void* address) const {
  const Lock lock(mutex_);
  return std::ranges::any_of(used_, [&](const Entry& entry) {
    const auto start = reinterpret_cast<std::uintptr_t>(entry.allocation.host_address);
    return entry.kind == GANTRY_MEMORY_PINNED &&
           reinterpret_cast<std::uintptr_t>(address) - start < entry.size;
  });
}

gantry_memory_statistics Pool::statistics(gantry_memory_kind kind) const {
  const Lock lock(mutex_);
  return static_cast<std::size_t>(kind) < shelves_.size() ? shelves_[kind].statistics
                                                          : gantry_memory_statistics{};
}

std::string Pool::report() {
  enum State { Used, Busy, Idle };
  std::map<std::pair<gantry_memory_kind, std::uint64_t>, std::array<std::size_t, 3>> rows;
  const auto count = [&](const Entries& entries, State state) {
    for (const Entry& entry : entries) ++rows[{entry.kind, entry.size}][state];
  };
  const Lock lock(mutex_);
  count(used_, Used);
  for_each_bin([&](const Bin& bin) {
    count(bin.busy, Busy);
    count(bin.idle, Idle);
  });

  std::string text = fmt::format("Memory of {}: step size {}, cache limit {}\n", driver_.label(),
                                 readable_byte_size(step_size_), readable_byte_size(cache_limit_));
  for (const auto& [kind, name] : kMemoryKindNames) {
    const gantry_memory_statistics& totals = shelves_[kind].statistics;
    text += fmt::format("  {:<6}  {} in use ({} buffers), {} held ({} buffers)\n", name,
                        readable_byte_size(totals.used_bytes), totals.used_buffers,
                        readable_byte_size(totals.held_bytes), totals.held_buffers);
  }
  constexpr std::string_view kRow = "  {:<6}  {:>10}  {:>7}  {:>7}  {:>7}\n";
  if (!rows.empty()) text += fmt::format(kRow, "kind", "block size", "in use", "queued", "cached");
  for (const auto& [key, counts] : rows) {
    text += fmt::format(kRow, name_of(key.first), readable_byte_size(key.second), counts[Used],
                        counts[Busy], counts[Idle]);
  }
  return text;
}

}  // namespace gantry::core
