#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drumlin {

enum class TokenKind : std::uint8_t { Space, Comment, Word, QuotedName, String, Number, Symbol };

struct SqlToken {
  TokenKind kind;
  std::string_view text;

  /// Whether this token is the keyword or symbol `word`, ignoring case.
  bool matches_word(std::string_view word) const;
};

/// The lexical rules on which warehouses differ.
struct LexicalRules {
  bool backslash_escapes = false;  ///< In every string, not only after `E`.
  bool nested_comments = true;
  bool slash_comments = false;  ///< `//` to the end of the line.
};

/// The rules of standard SQL. Use `Syntax::get_lexical_rules` for a statement; these are for text
/// that belongs to no dialect, such as a name in a setting.
inline constexpr LexicalRules standard_lexical_rules{};

/// Splits SQL into tokens whose concatenated text equals the input. An unterminated string or
/// comment extends to the end of the input, so that the warehouse reports the error.
class SqlLexer {
 public:
  SqlLexer(std::string_view sql, LexicalRules rules) : remaining_(sql), rules_(rules) {}

  std::optional<SqlToken> read_token();
  /// Returns the next token that is neither whitespace nor a comment.
  std::optional<SqlToken> read_significant_token();

 private:
  std::string_view remaining_;
  LexicalRules rules_;
};

/// Returns the statements of `sql` without their semicolons. Statements that contain only comments
/// are skipped.
std::vector<std::string_view> split_statements(std::string_view sql, LexicalRules rules);

/// Returns `sql` without trailing semicolons, so that it can be used as a subquery.
std::string_view strip_terminator(std::string_view sql, LexicalRules rules);

/// Returns the unquoted name if `text` is a single identifier, bare or in double quotes.
std::optional<std::string> as_identifier(std::string_view text);

}  // namespace drumlin
