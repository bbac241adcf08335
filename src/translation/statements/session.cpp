// `use`, `set`, `unset` and `alter session`.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "translation/function_rule.h"
#include "translation/queries/expressions.h"
#include "translation/statements/statements.h"

namespace drumlin::translation {
namespace {

/// The session parameters that change no value.
constexpr auto irrelevant_parameters = std::to_array<std::string_view>(
    {"abort_detached_query", "client_prefetch_threads", "client_result_chunk_size",
     "client_session_keep_alive", "enable_unload_physical_type_optimization", "lock_timeout",
     "log_level", "multi_statement_count", "query_tag", "statement_queued_timeout_in_seconds",
     "statement_timeout_in_seconds", "trace_level", "use_cached_result"});

/// The parameters whose default value the translation assumes, with the equivalent values.
constexpr auto default_parameters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"autocommit", "true"},
    {"binary_input_format", "hex"},
    {"binary_output_format", "hex"},
    {"date_input_format", "auto"},
    {"date_output_format", "yyyy-mm-dd"},
    {"default_null_ordering", "last"},
    {"error_on_nondeterministic_update", "false"},
    {"quoted_identifiers_ignore_case", "false"},
    {"time_input_format", "auto"},
    {"time_output_format", "hh24:mi:ss"},
    {"timestamp_input_format", "auto"},
    {"timestamp_type_mapping", "timestamp_ntz"},
    {"two_digit_century_start", "1970"},
    {"week_of_year_policy", "0"},
    {"week_start", "0"},
    {"week_start", "1"},
});

void set_parameter(Statement& statement) {
  SqlParser& parser = statement.parser;
  const std::uint32_t begin = parser.get_begin();
  const std::string name = to_lower(parser.read_identifier().name);
  parser.expect_key("=");
  const std::string value = parser.is_kind(TokenKind::String)
                                ? parser.read_string()
                                : std::string(parser.get_text(parser.read_token().span));
  const std::string lower_case_value = to_lower(value);
  if (name == "timezone") {
    statement.modify_session().time_zone = value;
    statement.append_sql("set session TimeZone = " + quote_text(value));
  } else if (!std::ranges::contains(irrelevant_parameters, name) &&
             !std::ranges::contains(
                 default_parameters,
                 std::pair<std::string_view, std::string_view>(name, lower_case_value))) {
    statement.get_origin_from(begin).reject_unsupported(
        "session parameter " + to_upper(name),
        fmt::format("no translation for the value '{}'", value));
  }
}

/// Reads `a` or `(a, b)`.
template <typename ReadItem>
auto read_one_or_more(SqlParser& parser, bool is_list, ReadItem read_item) {
  if (!is_list) {
    return std::vector{read_item()};
  }
  parser.expect_key("(");
  auto items = parser.parse_list(read_item);
  parser.expect_key(")");
  return items;
}

std::vector<std::string> read_variable_names(SqlParser& parser) {
  return read_one_or_more(parser, parser.is_at("("),
                          [&] { return to_upper(parser.read_identifier().name); });
}

}  // namespace

void translate_use(Statement& statement) {
  SqlParser& parser = statement.parser;
  Session& session = statement.modify_session();
  if (parser.accept_keys({"secondary", "roles"})) {
    statement.ignore_remainder();
  } else if (parser.accept_key("warehouse")) {
    session.warehouse = fold_name(statement.read_name().back());
  } else if (parser.accept_key("role")) {
    session.role = fold_name(statement.read_name().back());
  } else if (parser.accept_key("schema") || parser.is_at(".", 1)) {
    const ObjectName schema = statement.read_schema_name();
    session.database = schema.database;
    session.schema = schema.schema;
  } else {
    parser.accept_key("database");
    session.database = fold_name(statement.read_name().back());
    session.schema = "PUBLIC";
  }
}

void translate_set(Statement& statement) {
  SqlParser& parser = statement.parser;
  const std::vector<std::string> names = read_variable_names(parser);
  parser.expect_key("=");
  if (names.size() > 1 && parser.is_query_start()) {
    statement.reject_remainder("SET of several variables from a query");
    return;
  }
  const ast::Expressions expressions =
      read_one_or_more(parser, names.size() > 1, [&] { return parser.parse_expression(); });
  if (expressions.size() != names.size()) {
    parser.reject_token("one value for each variable");
  }
  Session& session = statement.modify_session();
  for (std::size_t index = 0; index < names.size(); ++index) {
    TypedSql value = translate_expression(statement.root, *expressions[index]);
    if (!value.constant && !value.type.is(TypeKind::Null)) {
      const std::string variable = "snowflake_" + names[index];
      statement.append_sql(fmt::format("set variable {} = {}", quote_name(variable), value.sql));
      value = {.sql = fmt::format("getvariable({})", quote_text(variable)), .type = value.type};
    }
    session.variables[names[index]] = std::move(value);
  }
}

void translate_unset(Statement& statement) {
  for (const std::string& name : read_variable_names(statement.parser)) {
    statement.modify_session().variables.erase(name);
  }
}

void translate_alter_session(Statement& statement) {
  SqlParser& parser = statement.parser;
  if (parser.accept_key("unset")) {
    for (const ast::Identifier& name :
         parser.parse_list([&] { return parser.read_identifier(); })) {
      if (equals_ignoring_case(name.name, "timezone")) {
        statement.root.get_origin(name.span).reject_unsupported("ALTER SESSION UNSET TIMEZONE",
                                                                "set the time zone explicitly");
      }
    }
  } else {
    parser.expect_key("set");
    do {
      set_parameter(statement);
      parser.accept_key(",");
    } while (!statement.is_at_end());
  }
  statement.result.kind =
      statement.result.session ? StatementKind::SessionChange : StatementKind::NoOperation;
}

}  // namespace drumlin::translation
