#include "adapters/duckdb/snowflake_hint.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "sql/lexer.h"
#include "translation/function_rule.h"

namespace drumlin {
namespace {

/// Returns the name in `KIND with name NAME does not exist`, in lower case, or empty text.
std::string find_missing_name(std::string_view message, std::string_view kind) {
  const std::string prefix = fmt::format("{} with name ", kind);
  const std::size_t start = message.find(prefix);
  if (start == std::string_view::npos) {
    return "";
  }
  const std::string_view rest = message.substr(start + prefix.size());
  const std::string_view name = rest.substr(0, rest.find(' '));
  return to_lower(as_identifier(name).value_or(""));
}

bool names_snowflake_object(std::string_view message) {
  constexpr std::array table_functions = {"flatten", "generator", "split_to_table",
                                          "strtok_split_to_table", "identifier"};
  const std::string function = find_missing_name(message, "Function");
  return !translation::find_function_rules(function).empty() ||
         std::ranges::contains(table_functions, function) ||
         translation::parse_snowflake_type(find_missing_name(message, "Type")).has_value();
}

std::vector<SqlToken> read_tokens(std::string_view sql) {
  std::vector<SqlToken> tokens;
  SqlLexer lexer(sql, standard_lexical_rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    tokens.push_back(*token);
  }
  return tokens;
}

/// Whether `line` has a path such as `payload:name`, a bare date part, or a pair of keywords that
/// only Snowflake accepts.
bool has_snowflake_syntax(std::string_view line) {
  constexpr std::array<std::pair<const char*, const char*>, 8> keyword_pairs = {{
      {"lateral", "flatten"},
      {"table", "("},
      {"within", "group"},
      {"like", "any"},
      {"ilike", "any"},
      {"like", "all"},
      {"minus", "select"},
      {"match_condition", "("},
  }};
  constexpr std::array date_functions = {"dateadd", "datediff", "date_trunc", "date_part"};
  const std::vector<SqlToken> tokens = read_tokens(line);
  for (std::size_t index = 0; index + 2 < tokens.size(); ++index) {
    const SqlToken& first = tokens[index];
    const SqlToken& second = tokens[index + 1];
    const SqlToken& third = tokens[index + 2];
    const bool is_path = first.kind == TokenKind::Word && second.text == ":" &&
                         third.kind == TokenKind::Word &&
                         first.text.end() + 1 == third.text.begin();
    const bool has_bare_date_part =
        second.text == "(" && third.kind == TokenKind::Word &&
        std::ranges::any_of(date_functions, [&](auto name) { return first.matches_word(name); });
    if (is_path || has_bare_date_part || first.matches_word("rlike") ||
        std::ranges::any_of(keyword_pairs, [&](const auto& pair) {
          return first.matches_word(pair.first) && second.matches_word(pair.second);
        })) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string suggest_snowflake_dialect(const Error& error) {
  const bool may_be_syntax = error.message.starts_with("Parser") ||
                             error.message.starts_with("Binder") ||
                             error.message.contains("within group");
  if (!names_snowflake_object(error.message) &&
      !(may_be_syntax && has_snowflake_syntax(error.excerpt))) {
    return "";
  }
  std::string hint =
      "this looks like Snowflake's SQL; to run it on DuckDB, add `dialect: snowflake` to the "
      "target in profiles.yml";
  for (const char* function : {"dateadd", "datediff"}) {
    if (to_lower(error.excerpt).contains(function)) {
      hint += fmt::format(", or write {{{{ dbt.{}(...) }}}}, which works on both", function);
    }
  }
  return hint;
}

}  // namespace drumlin
