// The strict YAML reader of configs and jobs: a read-only tree in which every node knows its place.
//
// Aliases and merge keys are resolved. Repeated keys, a second document, an open quote, custom tags
// and input past the limits below are refused. Every failure is a gantry::Error whose message
// starts with "file:line:column: ".
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace gantry::yaml {

inline constexpr std::size_t kMaxBytes = std::size_t{4} << 20;
inline constexpr std::size_t kMaxDepth = 64;
inline constexpr std::size_t kMaxNodes = 1'000'000;  // With every alias expanded.

enum class Kind { Null, Scalar, Sequence, Map };

struct Entry;

// A handle that is cheap to copy and keeps its subtree alive.
class Node {
 public:
  struct Data;
  explicit Node(std::shared_ptr<const Data> data);

  Kind kind() const;
  bool is_null() const { return kind() == Kind::Null; }
  bool is_scalar() const { return kind() == Kind::Scalar; }
  bool is_sequence() const { return kind() == Kind::Sequence; }
  bool is_map() const { return kind() == Kind::Map; }

  const std::string& file() const;
  std::uint32_t line() const;  // From 1.
  std::string place() const;   // "file:line:column".

  // Throws GANTRY_ERROR_CONFIG with this node's place before `message`.
  [[noreturn]] void fail(std::string_view message) const;
  // Fails with "expected <what>, found <this node>".
  [[noreturn]] void fail_expected(std::string_view what) const;

  // Typed reads, which fail on anything else. Quotes make no difference.
  const std::string& as_string() const;
  bool as_bool() const;
  std::int64_t as_integer() const;

  // The items of a sequence and the entries of a map, in the file's order. Null is an empty one.
  std::span<const Node> items() const;
  std::span<const Entry> entries() const;
  // As items(), but any other node is a list of itself; the span then points at this handle.
  std::span<const Node> one_or_many() const;

  // The value under `key` in a map. find gives nullptr where at fails.
  const Node* find(std::string_view key) const;
  const Node& at(std::string_view key) const;

  // Fails at the first key of a map that is not in `known`, and suggests the nearest that is.
  void check_keys(std::span<const std::string_view> known) const;
  void check_keys(std::initializer_list<std::string_view> known) const {
    check_keys(std::span{known.begin(), known.size()});
  }

 private:
  std::shared_ptr<const Data> data_;
};

struct Entry {
  Node key;  // Always a scalar.
  Node value;

  const std::string& name() const { return key.as_string(); }
};

// `file` names the text in messages. A text with no document gives a null node.
Node parse(std::string_view text, std::string file);

// A file that cannot be read is GANTRY_ERROR_IO.
Node load_file(const std::string& path);

}  // namespace gantry::yaml
