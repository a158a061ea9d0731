#include "memory/graveyard.hpp"

#include <utility>

#include "stream/queue.hpp"

namespace gantry::core {
namespace {

void destroy_buried(Resource* first) {
  while (first != nullptr) delete std::exchange(first, first->next_buried);
}

}  // namespace

Graveyard::~Graveyard() { destroy_buried(buried_); }

void Graveyard::bury(std::unique_ptr<Resource> resource) noexcept {
  if (resource->usage.is_idle()) return;
  constexpr std::size_t kSlack = 16;
  std::vector<Use> uses;
  attempt([&] { uses = resource->usage.uses(); });
  {
    const std::lock_guard lock(mutex_);
    resource->next_buried = buried_;
    buried_ = resource.release();
    if (++count_ < 2 * survivors_ + kSlack) return;
  }
  // Nobody has waited for a while, so find out how far the work has come.
  for (const Use& use : uses) attempt([&] { use.queue->poll(); });
  sweep_now();
}

void Graveyard::sweep_now() {
  Resource* idle = nullptr;  // The earliest comes first.
  std::unique_lock lock(mutex_);
  for (Resource** link = &buried_; *link != nullptr;) {
    Resource* const resource = *link;
    if (resource->usage.is_idle()) {
      *link = resource->next_buried;
      resource->next_buried = std::exchange(idle, resource);
      --count_;
    } else {
      link = &resource->next_buried;
    }
  }
  survivors_ = count_;
  lock.unlock();
  destroy_buried(idle);  // It may call the host.
}

}  // namespace gantry::core
