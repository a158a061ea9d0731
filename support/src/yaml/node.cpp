#include <fmt/core.h>

#include <algorithm>

#include "gantry/error.hpp"
#include "gantry/support/suggest.hpp"
#include "gantry/support/text.hpp"
#include "tree.hpp"

namespace gantry::yaml {
namespace {

std::string place_of(const std::string& file, Position position) {
  return fmt::format("{}:{}:{}", file, position.line, position.column);
}

std::string describe(const Node& node) {
  constexpr std::size_t kLongest = 80;
  if (node.is_null()) return "nothing";
  if (node.is_sequence()) return "a list";
  if (node.is_map()) return "a map";
  const std::string& text = node.as_string();
  return fmt::format("'{:.{}}{}'", text, kLongest, text.size() > kLongest ? "..." : "");
}

template <typename Parse>
auto read_scalar(const Node& node, Parse parse_text, std::string_view expected) {
  if (node.is_scalar()) {
    if (const auto value = parse_text(support::trim(node.as_string()))) return *value;
  }
  node.fail_expected(expected);
}

}  // namespace

void fail_at(const std::string& file, Position position, std::string_view message) {
  throw Error(GANTRY_ERROR_CONFIG, fmt::format("{}: {}", place_of(file, position), message));
}

void fail_too_deep(const std::string& file, Position position) {
  fail_at(file, position, fmt::format("nested deeper than the limit of {} levels", kMaxDepth));
}

void fail_too_many_nodes(const std::string& file, Position position) {
  fail_at(file, position,
          fmt::format("more than the limit of {} nodes, with aliases expanded", kMaxNodes));
}

Node::Node(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Kind Node::kind() const { return static_cast<Kind>(data_->content.index()); }
const std::string& Node::file() const { return *data_->file; }
std::uint32_t Node::line() const { return data_->position.line; }
std::string Node::place() const { return place_of(file(), data_->position); }

void Node::fail(std::string_view message) const { fail_at(file(), data_->position, message); }

void Node::fail_expected(std::string_view what) const {
  fail(fmt::format("expected {}, found {}", what, describe(*this)));
}

const std::string& Node::as_string() const {
  if (!is_scalar()) fail_expected("a single value");
  return std::get<std::string>(data_->content);
}

bool Node::as_bool() const { return read_scalar(*this, support::parse_boolean, "true or false"); }

std::int64_t Node::as_integer() const {
  return read_scalar(*this, support::parse_integer, "a whole number");
}

std::span<const Node> Node::items() const {
  if (is_null()) return {};
  if (!is_sequence()) fail_expected("a list");
  return std::get<std::vector<Node>>(data_->content);
}

std::span<const Entry> Node::entries() const {
  if (is_null()) return {};
  if (!is_map()) fail_expected("a map of 'key: value' entries");
  return std::get<std::vector<Entry>>(data_->content);
}

std::span<const Node> Node::one_or_many() const {
  return is_scalar() || is_map() ? std::span{this, 1} : items();
}

const Node* Node::find(std::string_view key) const {
  for (const Entry& entry : entries()) {
    if (entry.name() == key) return &entry.value;
  }
  return nullptr;
}

const Node& Node::at(std::string_view key) const {
  const Node* value = find(key);
  if (!value) fail(fmt::format("the key '{}' is missing", key));
  return *value;
}

void Node::check_keys(std::span<const std::string_view> known) const {
  for (const Entry& entry : entries()) {
    if (std::ranges::find(known, entry.name()) != known.end()) continue;
    entry.key.fail(fmt::format("unknown key {}{}", describe(entry.key),
                               support::suggestion(entry.name(), {known.begin(), known.end()})));
  }
}

}  // namespace gantry::yaml
