#include "memory/graveyard.hpp"

#include <tuple>
#include <utility>

#include "stream/queue.hpp"

namespace gantry::core {

void Graveyard::bury(std::unique_ptr<Resource> resource) noexcept {
  if (resource->usage.is_idle()) return;
  constexpr std::size_t kSlack = 16;
  try {
    const std::vector<Use> uses = resource->usage.uses();
    {
      const std::lock_guard lock(mutex_);
      buried_.push_back(std::move(resource));
      count_ = buried_.size();
      if (buried_.size() < 2 * survivors_ + kSlack) return;
    }
    // Nobody has waited for a while, so find out how far the work has come.
    for (const Use& use : uses) use.queue->poll();
    sweep_now();
  } catch (const std::exception&) {
    std::ignore = resource.release();  // Better lost than destroyed while in use.
  }
}

void Graveyard::sweep_now() {
  std::list<std::unique_ptr<Resource>> idle;  // Destroyed outside the lock: it may call the host.
  const std::lock_guard lock(mutex_);
  for (auto next = buried_.begin(); next != buried_.end();) {
    const auto entry = next++;
    if ((*entry)->usage.is_idle()) idle.splice(idle.end(), buried_, entry);
  }
  count_ = survivors_ = buried_.size();
}

}  // namespace gantry::core
