#include "kernel/variants.hpp"

#include <algorithm>
#include <mutex>

#include "journal/device_trace.hpp"

namespace gantry::core {

Variants::~Variants() {
  unload(general_);
  for (std::size_t i = 0; i < count_; ++i) unload(*special_[i]);
}

bool Variants::Variant::matches(const Facts& facts) const {
  return known == facts.known && local_size == facts.local_size &&
         std::ranges::equal(local_argument_sizes, facts.local_argument_sizes);
}

Variants::Variant* Variants::find(const Facts& facts, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (special_[i]->matches(facts)) return special_[i].get();
  }
  return count == kLimit ? &general_ : nullptr;
}

Variants::Variant& Variants::find_or_add(const Facts& facts) {
  if (Variant* found = find(facts, count_.load(std::memory_order_acquire))) return *found;
  const std::lock_guard lock(adding_);
  const std::size_t count = count_;
  if (Variant* found = find(facts, count)) return *found;
  auto added = std::make_unique<Variant>();
  added->known = facts.known;
  added->local_size = facts.local_size;
  added->local_argument_sizes.assign(facts.local_argument_sizes.begin(),
                                     facts.local_argument_sizes.end());
  special_[count] = std::move(added);
  count_ = count + 1;
  return *special_[count];
}

// A failure is not remembered: it may have been a lack of memory.
void Variants::load(Variant& variant) {
  driver_.check_usable();
  const std::lock_guard lock(variant.mutex);
  if (variant.is_loaded) return;
  gantry_facts facts{sizeof facts, variant.known, {}, variant.local_argument_sizes.data()};
  std::ranges::copy(variant.local_size, facts.local_size);
  variant.loaded = load_(facts);
  const std::uint32_t device_limit = driver_.info().max_group_size;
  std::uint32_t& limit = variant.loaded.max_group_size;
  limit = limit == 0 ? device_limit : std::min(limit, device_limit);
  variant.is_loaded = true;
}

void Variants::unload(const Variant& variant) const {
  if (variant.is_loaded && driver_.may_destroy(variant.loaded.handle)) {
    if (driver_.trace() != nullptr) driver_.trace()->remove_kernel(variant.loaded.handle);
    driver_.device().unload(driver_.handle(), variant.loaded.handle);
  }
}

}  // namespace gantry::core
