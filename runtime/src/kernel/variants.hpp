// One kernel's code on one device: a variant for each set of facts that its launches have had.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "device/driver.hpp"
#include "fork_safe_mutex.hpp"

namespace gantry::core {

// What is not `known` is zero or empty, so that equal facts compare equal.
struct Facts {
  std::uint32_t known = 0;
  std::array<std::uint32_t, 3> local_size{};
  std::span<const std::uint64_t> local_argument_sizes{};
};

class Variants {
 public:
  // Past this many, launches with new facts share the variant that has none.
  static constexpr std::size_t kLimit = 16;

  using Load = std::function<gantry_loaded_kernel(const gantry_facts&)>;

  Variants(const Driver& driver, Load load) : driver_(driver), load_(std::move(load)) {}
  Variants(const Variants&) = delete;
  Variants& operator=(const Variants&) = delete;
  ~Variants();

  // Takes no lock if the variant is loaded. Loading holds up only those who need the same one.
  const gantry_loaded_kernel& get(const Facts& facts) {
    Variant& variant = facts.known == 0 ? general_ : find_or_add(facts);
    if (!variant.is_loaded.load(std::memory_order_acquire)) load(variant);
    return variant.loaded;
  }

 private:
  struct Variant {
    bool matches(const Facts& facts) const;

    std::uint32_t known = 0;
    std::array<std::uint32_t, 3> local_size{};
    std::vector<std::uint64_t> local_argument_sizes;
    ForkSafeMutex mutex;
    std::atomic<bool> is_loaded = false;
    gantry_loaded_kernel loaded{};
  };

  Variant& find_or_add(const Facts& facts);
  Variant* find(const Facts& facts, std::size_t count);
  void load(Variant& variant);
  void unload(const Variant& variant) const;

  const Driver& driver_;
  Load load_;
  Variant general_;
  std::array<std::unique_ptr<Variant>, kLimit> special_;  // The first `count_` never change.
  std::atomic<std::size_t> count_ = 0;
  ForkSafeMutex adding_;
};

}  // namespace gantry::core
