#include "token_guard.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "limits.hpp"

namespace gantry::frontend {
namespace {

namespace tok = clang::tok;

// An upper bound on the depth of the syntax tree, from its tokens alone: each level takes a token.
class PathLength {
 public:
  std::size_t after(const clang::Token& token) {
    if (starts_item(token)) {
      Bracket& open = open_.back();
      open.deepest_item = std::max(open.deepest_item, open.item());
      open.tokens = open.deepest_bracket = 0;
    }
    ++open_.back().tokens;
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      const Bracket& outer = open_.back();
      const bool is_list = token.is(tok::l_brace) && (previous_ == tok::equal || outer.is_list);
      open_.push_back({.outside = outer.outside + outer.tokens, .is_list = is_list});
    } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && open_.size() > 1) {
      const std::size_t depth = std::max(open_.back().deepest_item, open_.back().item());
      open_.pop_back();
      open_.back().deepest_bracket = std::max(open_.back().deepest_bracket, depth);
    }
    previous_ = token.getKind();
    return open_.back().outside + open_.back().item();
  }

 private:
  // A pair of brackets holds items: statements, declarations or the elements of a list.
  struct Bracket {
    std::size_t outside = 0;
    bool is_list = false;
    std::size_t tokens = 0;           // Of the current item.
    std::size_t deepest_bracket = 0;  // Within the current item.
    std::size_t deepest_item = 0;

    std::size_t item() const { return tokens + deepest_bracket; }
  };

  bool starts_item(const clang::Token& token) const {
    if (token.isOneOf(tok::kw_else, tok::kw_while)) return false;
    const bool is_word = token.is(tok::identifier) || tok::getKeywordSpelling(token.getKind());
    return previous_ == tok::semi || (previous_ == tok::comma && open_.back().is_list) ||
           (previous_ == tok::r_brace && (is_word || token.is(tok::l_brace)));
  }

  std::vector<Bracket> open_{1};
  tok::TokenKind previous_ = tok::unknown;
};

class TokenGuard {
 public:
  explicit TokenGuard(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  void operator()(const clang::Token& token) {
    if (!stopped_) check(token);
    // The parser has no other way to be told to stop. A directive must still see its own end.
    if (stopped_ && token.isNot(tok::eod)) const_cast<clang::Token&>(token).setKind(tok::eof);
  }

 private:
  static std::uintptr_t stack_position() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  void check(const clang::Token& token) {
    const bool reaches_parser = preprocessor_->getTokenCount() != parser_tokens_;
    parser_tokens_ = preprocessor_->getTokenCount();
    if (++tokens_ > kMaxTokens) {
      stop(token, "the program expands to more than " + std::to_string(kMaxTokens) + " tokens");
    } else if (reaches_parser && path_.after(token) > kMaxPathTokens) {
      stop(token, "expression or statement is too long or too deeply nested; the limit is " +
                      std::to_string(kMaxPathTokens) + " tokens");
    } else if (stack_base_ - stack_position() > kStackSize / 2) {
      stop(token, "expression is too deeply nested");
    } else if (!reaches_parser && is_harmful_pragma(token)) {
      stop(token, "this pragma is not supported");
    }
  }

  // These would crash on purpose, print, or start another compiler inside the host's process.
  bool is_harmful_pragma(const clang::Token& token) {
    const llvm::StringRef word =
        token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : "";
    return std::exchange(previous_word_, word) == "clang" &&
           (word == "__debug" || word == "module");
  }

  void stop(const clang::Token& token, const std::string& message) {
    clang::DiagnosticsEngine& engine = preprocessor_->getDiagnostics();
    engine.Report(token.getLocation(),
                  engine.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << message;
    stopped_ = true;
  }

  clang::Preprocessor* preprocessor_;
  std::uintptr_t stack_base_ = stack_position();
  PathLength path_;
  llvm::StringRef previous_word_;
  std::size_t tokens_ = 0;
  unsigned parser_tokens_ = 0;
  bool stopped_ = false;
};

}  // namespace

void guard_tokens(clang::Preprocessor& preprocessor) {
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher(TokenGuard(preprocessor));
}

}  // namespace gantry::frontend
