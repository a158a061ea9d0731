// What an operation is asked: all that its plan depends on.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gantry/c/launch.h"
#include "memory/buffer.hpp"

namespace gantry::core {

// These throw unless the operands are whole arrays in memory that the device's kernels can use.
void check_operand(const Device& device, const gantry_array& operand);
void check_operands(const Device& device, std::string_view operation,
                    std::span<const gantry_array> operands);

// Equal requests, and no others, have equal keys. The operands have been checked.
class RequestKey {
 public:
  RequestKey(const char* name, std::span<const gantry_array> operands,
             std::span<const gantry_operation_setting> settings);
  RequestKey(const RequestKey&) = delete;
  RequestKey& operator=(const RequestKey&) = delete;

  std::span<const std::uint64_t> words() const { return {words_, size_}; }

 private:
  void add(std::uint64_t word) {
    if (size_ == capacity_) grow();
    words_[size_++] = word;
  }
  void add_text(const char* text);
  void grow();

  std::array<std::uint64_t, 64> short_;  // All but the longest keys need no memory from the heap.
  std::vector<std::uint64_t> long_;
  std::uint64_t* words_ = short_.data();
  std::size_t capacity_ = short_.size();
  std::size_t size_ = 0;
};

struct OperationRequest {
  // The arrays have been checked.
  OperationRequest(std::string_view operation, std::span<const gantry_array> arrays,
                   std::span<const gantry_operation_setting> options);

  std::string name;
  std::vector<std::uint64_t> key;
  std::vector<std::pair<gantry_dtype, std::vector<std::uint64_t>>> operands;
  std::vector<OptionSetting> settings;
};

}  // namespace gantry::core
