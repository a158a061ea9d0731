// Moves between vectors, bytes and arrays.
#ifndef GANTRY_TESTS_JOBS_ARRAYS_HPP
#define GANTRY_TESTS_JOBS_ARRAYS_HPP

#include <cstring>

#include "gantry/dtype.hpp"
#include "gantry/ndarray.hpp"

namespace gantry::test {

using Shape = std::vector<std::uint64_t>;

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> values_of(const NdArray& array) {
  const auto* first = reinterpret_cast<const T*>(array.bytes().data());
  return {first, first + array.bytes().size() / sizeof(T)};
}

template <typename T>
NdArray array_of(const Shape& shape, const std::vector<T>& values) {
  NdArray array({dtype_of<T>(), shape});
  std::memcpy(array.bytes().data(), values.data(), array.bytes().size());
  return array;
}

inline void save(const std::string& path, NdArray array) {
  const ArrayFile file{path, std::move(array)};
  save_arrays({&file, 1});
}

}  // namespace gantry::test

#endif  // GANTRY_TESTS_JOBS_ARRAYS_HPP
