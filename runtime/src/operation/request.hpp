// What an operation is asked: all that its plan depends on.
#pragma once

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
  RequestKey(std::string_view name, std::span<const gantry_array> operands,
             std::span<const gantry_operation_setting> settings);

  std::string_view bytes() const {
    return size_ <= sizeof short_ ? std::string_view(short_, size_) : long_;
  }

 private:
  void add(const void* data, std::size_t size);
  void add(std::uint64_t word) { add(&word, sizeof word); }
  void add(std::string_view text);

  char short_[512];  // All but the longest keys need no memory from the heap.
  std::string long_;
  std::size_t size_ = 0;
};

struct OperationRequest {
  // The arrays have been checked.
  OperationRequest(std::string_view operation, std::span<const gantry_array> arrays,
                   std::span<const gantry_operation_setting> options);

  std::string key;
  std::string name;
  std::vector<std::pair<gantry_dtype, std::vector<std::uint64_t>>> operands;
  std::vector<OptionSetting> settings;
};

}  // namespace gantry::core
