// Random choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace gantry::random {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  unsigned below(std::size_t limit) { return static_cast<unsigned>(bits() % limit); }
  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
  bool one_in(unsigned count) { return below(count) == 0; }

  template <typename Items>
  auto pick(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  // Favours small numbers and those near a power of two, where faults gather.
  std::uint64_t awkward_bits(unsigned width) {
    switch (below(6)) {
      case 0: return below(10);
      case 1: return 0 - std::uint64_t{below(10)};
      case 2: return (std::uint64_t{1} << (width - 1)) - below(2);
      case 3: return std::uint64_t{1} << below(width);
      default: return bits();
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace gantry::random
