// Host data for workloads. Some is hundreds of megabytes, so it is made on all cores and shared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>

namespace gantry::bench {

// The cores that this process may use.
unsigned core_count();
// Gives up all but `count` of them.
void keep_to_cores(unsigned count);

// Calls `work(begin, end)` on all cores, for pieces that cover 0 to `count`.
void in_parallel(int count, const std::function<void(int, int)>& work);

template <typename Function>
void for_each_index(int count, Function function) {
  in_parallel(count, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) function(i);
  });
}

// Copies share their elements, which start undefined.
template <typename T>
class Array {
 public:
  explicit Array(int size) : elements_(new T[size]), size_(size) {}

  int size() const { return size_; }
  T* begin() const { return elements_.get(); }
  T* end() const { return begin() + size_; }
  T& operator[](int index) const { return begin()[index]; }

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(begin(), end())); }
  std::shared_ptr<const void> owner() const { return elements_; }

 private:
  std::shared_ptr<T[]> elements_;
  int size_;
};

template <typename T, typename Function>
Array<T> tabulate(int count, Function element) {
  const Array<T> result(count);
  const auto fill = [&, elements = result.begin()](int begin, int end) {
    for (int i = begin; i < end; ++i) elements[i] = static_cast<T>(element(i));
  };
  constexpr int kWorthThreads = 1024;
  if (count < kWorthThreads) {
    fill(0, count);
  } else {
    in_parallel(count, fill);
  }
  return result;
}

template <typename T>
Array<T> zeros(int count) {
  return tabulate<T>(count, [](int) { return 0; });
}

// Uniform random data, the same in every run. Integers include `high`.
class Random {
 public:
  template <typename T>
  Array<T> values(int count, T low, T high) {
    const std::uint64_t first = used_;
    used_ += count;
    return tabulate<T>(count, [=](int i) {
      const std::int64_t bits = bits_at(first + i);
      if constexpr (std::is_integral_v<T>) {
        return low + static_cast<std::int64_t>(bits * (std::uint64_t{1} + high - low) >> 32);
      } else {
        return low + (high - low) * 0x1p-32 * static_cast<double>(bits);
      }
    });
  }

 private:
  // SplitMix64, which can start anywhere.
  static std::uint32_t bits_at(std::uint64_t place) {
    std::uint64_t x = (place + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    return (x ^ (x >> 27)) * 0x94d049bb133111eb >> 32;
  }

  std::uint64_t used_ = 0;
};

}  // namespace gantry::bench
