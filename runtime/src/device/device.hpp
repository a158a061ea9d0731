// An open device, with all that the runtime keeps for it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "device/driver.hpp"
#include "gantry/support/spin_lock.hpp"
#include "memory/graveyard.hpp"
#include "memory/pool.hpp"
#include "object.hpp"
#include "setup.hpp"
#include "stream/stream.hpp"

namespace gantry::core {

class PlanCache;

class Device final : public gantry_device, public QueueOwner {
 public:
  // The default stream is the host's queue if `host_queue` names one.
  Device(std::shared_ptr<const Setup> setup, Candidate identity, BackendHandle handle,
         const gantry_native_handles* host_queue = nullptr);
  ~Device() override;

  const Setup& setup() const { return *setup_; }
  const Driver& driver() const { return driver_; }
  Pool& pool() { return pool_; }
  const Pool& pool() const { return pool_; }
  Printer& printer() { return printer_; }
  Graveyard& graveyard() { return graveyard_; }
  PlanCache& plans() { return *plans_; }
  // Its transcripts' caches of plans share this with its own, so that a fork waits for them all.
  support::SpinLock& plans_mutex() { return plans_mutex_; }

  Stream& default_stream() { return *default_stream_; }
  // A new queue, or the one that `host_queue` names. Pass it to `close_queue` in the end.
  std::shared_ptr<Queue> open_queue(const gantry_native_handles* host_queue = nullptr);
  void close_queue(Queue& queue) noexcept;
  std::vector<std::shared_ptr<Queue>> queues() const;

  // An upload or a download that is in no stream's order, and is done when this returns.
  void transfer_now(gantry_command_kind direction, const gantry_transfer_command& command);

  void synchronize();
  void reset();
  // Lets go of what completed work was keeping.
  void reclaim() {
    pool_.reclaim();
    graveyard_.sweep();
  }

  // Waits until no other thread is changing the device's records, and keeps them out until one of
  // the other two is called.
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

 private:
  // Where transfers that are in no stream's order take turns.
  struct Channel {
    std::mutex mutex;
    std::shared_ptr<Queue> queue;  // Made at first use.
  };
  enum ChannelIndex : std::uint8_t { kDirect, kStagedUploads, kStagedDownloads };

  void dispose() noexcept override;
  void unlock_after_fork();
  BackendHandle create_backend_queue(const gantry_native_handles* host_queue) const;

  std::shared_ptr<const Setup> setup_;
  Driver driver_;
  Pool pool_;
  Printer printer_;
  Graveyard graveyard_;
  support::SpinLock plans_mutex_;
  std::unique_ptr<PlanCache> plans_;
  mutable std::mutex queues_mutex_;
  std::vector<std::shared_ptr<Queue>> queues_;
  // Staged transfers are long, so each direction has its own.
  std::array<Channel, 3> channels_;
  std::unique_ptr<Stream> default_stream_;
};

}  // namespace gantry::core
