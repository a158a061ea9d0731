// Builds the tree from yaml-cpp's events, and holds it to the limits as it grows.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <unordered_map>

#include "gantry/support/file.hpp"
#include "screen.hpp"
#include "tree.hpp"
#include "variables.hpp"

namespace gantry::yaml {
namespace {

// A long scalar counts as several nodes, or its aliases would cost readers gigabytes.
constexpr std::size_t kBytesPerNode = 64;

Position position_of(const YAML::Mark& mark) {
  if (mark.is_null()) return {};
  return {static_cast<std::uint32_t>(mark.line + 1), static_cast<std::uint32_t>(mark.column + 1)};
}

// Pairs keys with values. A map's own keys win over merged ones, and earlier merges over later.
std::vector<Entry> make_entries(const std::vector<Node>& keys_and_values) {
  std::vector<Entry> entries;
  std::unordered_map<std::string_view, std::uint32_t> lines;
  std::span<const Node> merged;
  for (std::size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
    const Node& key = keys_and_values[i];
    const Node& value = keys_and_values[i + 1];
    if (!key.is_scalar()) key.fail_expected("a name as the key");
    if (const auto [first, is_new] = lines.emplace(key.as_string(), key.line()); !is_new) {
      key.fail(fmt::format("the key '{}' is repeated; it is first given on line {}",
                           key.as_string(), first->second));
    }
    if (key.as_string() == "<<") {
      merged = value.one_or_many();
    } else {
      entries.push_back({key, value});
    }
  }
  for (const Node& source : merged) {
    for (const Entry& entry : source.entries()) {
      if (lines.emplace(entry.name(), entry.key.line()).second) entries.push_back(entry);
    }
  }
  return entries;
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string file, bool is_masked)
      : file_(std::make_shared<const std::string>(std::move(file))), is_masked_(is_masked) {}

  const std::string& file() const { return *file_; }
  Node root() const { return root_ ? *root_ : make_node({}, {}); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!root_) return;
    fail_at(file(), position_of(mark), "a second document starts here, and only one is allowed");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The mark of a value left out is that of whatever follows, often on another line.
    const bool is_value =
        !open_.empty() && open_.back().children.size() % 2 == 1 && open_.back().kind == Kind::Map;
    add_leaf(is_value ? previous_ : position_of(mark), {}, 1, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    check_tag(mark, tag);
    if (value.find('\0') != std::string::npos) {
      fail_at(file(), position_of(mark), "text must not hold a zero byte");
    }
    std::string text = value;
    if (is_masked_) unmask_variables(text);
    add_leaf(position_of(mark), std::move(text), 1 + value.size() / kBytesPerNode, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      fail_at(file(), position_of(mark), "this alias is inside the node that it names");
    }
    account(position_of(mark), found->second.nodes, found->second.height);
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::Sequence, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::Map, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(std::move(open_.back().children)); }
  void OnMapEnd() override { close(make_entries(open_.back().children)); }

 private:
  using Content = decltype(Node::Data::content);

  struct Subtree {
    Node node;
    std::size_t nodes;   // With aliases expanded.
    std::size_t height;  // Levels of collections.
  };

  struct OpenCollection {
    Kind kind;
    Position position;
    YAML::anchor_t anchor;
    std::size_t nodes_before;
    std::size_t height = 1;
    std::vector<Node> children;
  };

  Node make_node(Position position, Content content) const {
    return Node(std::make_shared<Node::Data>(Node::Data{file_, position, std::move(content)}));
  }

  void check_tag(const YAML::Mark& mark, std::string_view tag) const {
    constexpr std::string_view kCore = "tag:yaml.org,2002:";
    constexpr std::string_view kPlain[] = {"",      "?",    "!",   "str", "int",
                                           "float", "bool", "seq", "map"};
    if (tag.starts_with(kCore)) tag.remove_prefix(kCore.size());
    if (std::ranges::find(kPlain, tag) != std::end(kPlain)) return;
    fail_at(file(), position_of(mark), fmt::format("the tag '{}' is not supported", tag));
  }

  void account(Position position, std::size_t nodes, std::size_t height) {
    previous_ = position;
    nodes_ += nodes;
    if (open_.size() + height > kMaxDepth) fail_too_deep(file(), position);
    if (nodes_ > kMaxNodes) fail_too_many_nodes(file(), position);
  }

  void add_leaf(Position position, Content content, std::size_t nodes, YAML::anchor_t anchor) {
    account(position, nodes, 0);
    add({make_node(position, std::move(content)), nodes, 0}, anchor);
  }

  void open(Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    check_tag(mark, tag);
    account(position_of(mark), 1, 1);
    open_.push_back({kind, position_of(mark), anchor, nodes_ - 1});
  }

  void close(Content content) {
    const OpenCollection done = std::move(open_.back());
    open_.pop_back();
    add({make_node(done.position, std::move(content)), nodes_ - done.nodes_before, done.height},
        done.anchor);
  }

  void add(const Subtree& subtree, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_.emplace(anchor, subtree);
    if (open_.empty()) {
      root_ = subtree.node;
      return;
    }
    open_.back().children.push_back(subtree.node);
    open_.back().height = std::max(open_.back().height, subtree.height + 1);
  }

  std::shared_ptr<const std::string> file_;
  bool is_masked_;
  std::vector<OpenCollection> open_;
  std::unordered_map<YAML::anchor_t, Subtree> anchors_;  // Only those whose node is complete.
  std::optional<Node> root_;
  std::size_t nodes_ = 0;
  Position previous_;
};

}  // namespace

Node parse(std::string_view text, std::string file) {
  if (text.size() > kMaxBytes) {
    fail_at(file, {}, fmt::format("larger than the limit of {} MiB", kMaxBytes >> 20));
  }
  check_is_text(text, file);
  std::string lines(text);
  // To yaml-cpp a lone CR is no line break, so one comment would hide the rest of such a file.
  if (lines.find('\n') == std::string::npos) std::ranges::replace(lines, '\r', '\n');
  const bool is_masked = mask_variables(lines);
  screen(lines, file);

  TreeBuilder builder(std::move(file), is_masked);
  std::istringstream stream(std::move(lines));
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    fail_at(builder.file(), position_of(error.mark), "not valid YAML: " + error.msg);
  }
  return builder.root();
}

Node load_file(const std::string& path) { return parse(support::read_file(path, kMaxBytes), path); }

}  // namespace gantry::yaml
