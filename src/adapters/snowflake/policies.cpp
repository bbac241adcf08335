#include "adapters/snowflake/policies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapters/snowflake/snowflake.h"

namespace drumlin {
namespace {

/// Only POLICY_REFERENCES shows a policy that a tag attaches. It omits those on which the role has
/// no privilege.
std::optional<std::string> find_policy_reference(Login& login, const Relation& table) {
  const QueryResult references = login.execute_logged_statement(
      "select policy_kind, policy_name from " + render_policy_references(table));
  for (const List& row : references.rows) {
    // A storage lifecycle policy changes no query's result.
    if (const std::string kind = to_lower(row[0].to_str()); !kind.starts_with("storage")) {
      return fmt::format("{} {}", replace_substrings(kind, "_", " "), row[1].to_str());
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_policy_in_ddl(std::string_view ddl) {
  static constexpr std::array kinds = {"access",     "masking", "aggregation", "join",
                                       "projection", "privacy", "tokenization"};
  SqlLexer lexer(ddl, get_snowflake_dialect().get_lexical_rules());
  SqlToken previous{};
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    if (token->matches_word("policy") &&
        std::ranges::any_of(kinds, [&](const char* kind) { return previous.matches_word(kind); })) {
      return fmt::format("{} policy",
                         previous.matches_word("access") ? "row access" : to_lower(previous.text));
    }
    previous = *token;
  }
  return std::nullopt;
}

std::string render_policy_references(const Relation& table) {
  return fmt::format(
      "table({}.information_schema.policy_references(ref_entity_name => {}, "
      "ref_entity_domain => 'table'))",
      get_snowflake_dialect().quote_identifier(table.database),
      get_snowflake_dialect().render_literal(table.render_name()));
}

std::optional<std::string> find_snowflake_policy(Login& login, const Relation& table) {
  try {
    if (std::optional<std::string> policy = find_policy_reference(login, table)) {
      return policy;
    }
  } catch (const Error& error) {
    const SnowflakeCode code = get_error_code(error);
    if (code != SnowflakeCode::InsufficientPrivileges && !is_not_found_error(error)) {
      throw;
    }
    return "policy that this role may not list";
  }
  return find_policy_in_ddl(login
                                .execute_logged_statement(fmt::format(
                                    "select get_ddl('table', {})",
                                    get_snowflake_dialect().render_literal(table.render_name())))
                                .get_scalar()
                                .to_str());
}

}  // namespace drumlin
