#include "library_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>

namespace gantry::library_test {
namespace {

constexpr std::byte kGuard{0xa5};

// The bytes on each side of an operand.
std::size_t margin_of(const Values& values) { return 67 * size_of(values.dtype); }

Buffer upload_with_margins(const Device& device, const Values& values) {
  std::vector<std::byte> bytes(values.bytes.size() + 2 * margin_of(values), kGuard);
  std::copy(values.bytes.begin(), values.bytes.end(), bytes.data() + margin_of(values));
  return device.upload(bytes);
}

void read_within_margins(const Buffer& whole, Values& values) {
  const auto bytes = whole.read<std::byte>();
  const std::byte* begin = bytes.data() + margin_of(values);
  const std::byte* end = begin + values.bytes.size();
  const auto is_guard = [](std::byte byte) { return byte == kGuard; };
  EXPECT_TRUE(std::all_of(bytes.data(), begin, is_guard)) << "a write before an operand";
  EXPECT_TRUE(std::all_of(end, end + margin_of(values), is_guard)) << "a write after an operand";
  values.bytes.assign(begin, end);
}

}  // namespace

Values::Values(gantry_dtype type, std::span<const std::byte> contents, Shape sizes)
    : dtype(type),
      bytes(contents.data(), contents.data() + contents.size()),
      shape(std::move(sizes)) {}

Values Values::poisoned(gantry_dtype dtype, const Shape& shape) {
  const auto size = std::accumulate(shape.begin(), shape.end(), size_of(dtype), std::multiplies{});
  return {dtype, conformance::poisoned<std::byte>(size), shape};
}

std::vector<std::int64_t> random_numbers(std::size_t count, std::int64_t lowest,
                                         std::int64_t highest, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::uniform_int_distribution<std::int64_t> distribution(lowest, highest);
  std::vector<std::int64_t> numbers(count);
  for (std::int64_t& number : numbers) number = distribution(engine);
  return numbers;
}

bool LibraryTest::builds_quickly() {
  return backend().starts_with("cpu") || std::getenv("GANTRY_TEST_THOROUGH") != nullptr;
}

std::vector<Values> LibraryTest::run_all(const std::string& operation, std::vector<Values> operands,
                                         const Settings& settings) const {
  const Device& target = pinned_ ? pinned_ : device();
  std::vector<Buffer> wholes;
  std::vector<Array> views;
  for (const Values& values : operands) {
    const Buffer& whole = wholes.emplace_back(upload_with_margins(target, values));
    views.emplace_back(whole.view(margin_of(values), values.bytes.size()).reinterpret(values.dtype),
                       values.shape);
  }
  target.stream().run(operation, views, settings).wait();
  for (std::size_t i = 0; i < operands.size(); ++i) read_within_margins(wholes[i], operands[i]);
  return operands;
}

void LibraryTest::for_each_version(const std::string& operation,
                                   const std::function<void()>& body) {
  std::vector<std::string> versions;
  for (const OperationInfo& info : list_operations(device())) {
    for (const VersionInfo& version : info.versions) {
      if (info.name == operation && version.reason.empty()) versions.push_back(version.name);
    }
  }
  ASSERT_FALSE(versions.empty());
  if (versions.size() == 1) return body();

  static std::map<std::string, Device> devices;
  for (const std::string& version : versions) {
    const std::string pin = fmt::format("ops: {{{}: {}}}", operation, version);
    SCOPED_TRACE(pin);
    Device& known = devices[backend() + pin];
    if (!known) known = Runtime(Config::from_yaml(pin)).device(backend());
    pinned_ = known;
    body();
  }
  pinned_ = {};
}

}  // namespace gantry::library_test
