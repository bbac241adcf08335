#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "sql/identifier_quote.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

void require_invariant(bool condition) {
  if (!condition) {
    std::abort();
  }
}

std::string join_significant_tokens(std::string_view sql, LexicalRules rules) {
  std::string code;
  SqlLexer lexer(sql, rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    code += token->matches_word(";") ? "" : token->text;
  }
  return code;
}

void check_lexer_invariants(std::string_view sql, LexicalRules rules) {
  std::string joined;
  SqlLexer lexer(sql, rules);
  while (const std::optional<SqlToken> token = lexer.read_token()) {
    require_invariant(!token->text.empty());
    joined += token->text;
  }
  require_invariant(joined == sql);

  // Splitting and stripping remove only semicolons, comments and whitespace.
  const std::string code = join_significant_tokens(sql, rules);
  std::string split_code;
  for (const std::string_view statement : split_statements(sql, rules)) {
    split_code += join_significant_tokens(statement, rules);
  }
  require_invariant(split_code == code);
  require_invariant(join_significant_tokens(strip_terminator(sql, rules), rules) == code);

  as_identifier(sql);
  require_invariant(sql.empty() || as_identifier(IdentifierQuote().quote_identifier(sql)) == sql);
}

}  // namespace
}  // namespace drumlin

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view sql(reinterpret_cast<const char*>(data), size);
  drumlin::check_lexer_invariants(sql, drumlin::standard_lexical_rules);
  drumlin::check_lexer_invariants(
      sql, {.backslash_escapes = true, .nested_comments = false, .slash_comments = true});
  return 0;
}
