#include "journal/trace_format.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>

namespace gantry::core {
namespace {

// A path need not be UTF-8, but JSON must.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_microseconds(std::chrono::nanoseconds time) {
  return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000);
}

}  // namespace

std::shared_ptr<const Track> Track::of_this_thread() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return std::make_shared<Track>(Track{static_cast<std::uint32_t>(getpid()), "host",
                                       static_cast<std::uint32_t>(gettid()), name.data()});
}

std::string Track::declaration() const {
  const auto naming = [&](std::string_view what, std::string_view text) {
    return fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                       group_id, id, json_string(text));
  };
  return naming("process_name", group_name) + ",\n" + naming("thread_name", name);
}

Slice::Slice(std::string_view category, std::string_view name)
    : heading_(fmt::format(R"("cat":{},"name":{})", json_string(category), json_string(name))) {}

Slice& Slice::with(std::string_view key, std::string_view text) {
  return with_json(key, json_string(text));
}

Slice& Slice::with(std::string_view key, std::uint64_t number) {
  return with_json(key, std::to_string(number));
}

Slice& Slice::with(std::string_view key, std::span<const std::uint64_t> numbers) {
  return with_json(key, fmt::format("[{}]", fmt::join(numbers, ",")));
}

Slice& Slice::with_json(std::string_view key, std::string_view value) {
  facts_ += fmt::format("{}{}:{}", facts_.empty() ? "" : ",", json_string(key), value);
  return *this;
}

std::string Slice::event(const Track& track, std::chrono::nanoseconds start,
                         std::chrono::nanoseconds duration) const {
  return fmt::format(R"({{"ph":"X",{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
                     heading_, track.group_id, track.id, json_microseconds(start),
                     json_microseconds(duration), facts_);
}

}  // namespace gantry::core
