#include "adapters/snowflake_on_duckdb/stored_functions.h"

#include <fmt/format.h>

#include <ranges>

#include "adapter/translation.h"

namespace drumlin {
namespace {

using Overloads = std::map<std::string, std::string>;

Relation get_function_view(const translation::ObjectName& function) {
  return {.database = function.database,
          .schema = function.schema,
          .identifier = fmt::format("{}_function_{}", internal_table_prefix, function.name),
          .kind = RelationKind::View};
}

Overloads read_overloads(Session& session, const Relation& view) {
  Overloads overloads;
  if (session.find_relation(view)) {
    for (const List& row : session.execute_sql("select * from " + view.render_name()).rows) {
      overloads[row.at(0).to_str()] = row.at(1).to_str();
    }
  }
  return overloads;
}

void write_overloads(Session& session, const Relation& view, const Overloads& overloads) {
  const Dialect& dialect = session.get_dialect();
  std::vector<std::string> rows;
  for (const auto& [signature, statement] : overloads) {
    rows.push_back(fmt::format("select {} as signature, {} as statement",
                               dialect.render_literal(signature),
                               dialect.render_literal(statement)));
  }
  const Step step =
      rows.empty()
          ? Step(DropRelation{.relation = view})
          : Step(CreateView{
                .view = view, .query = join_strings(rows, "\nunion all "), .replace = true});
  session.execute_sql(dialect.render_step(step), 0);
}

bool is_temporary_function(const Session& session, std::string_view statement) {
  SqlLexer lexer(statement, get_source_lexical_rules(session));
  for (std::optional<SqlToken> token = lexer.read_significant_token();
       token && !token->matches_word("function"); token = lexer.read_significant_token()) {
    if (token->matches_word("temp") || token->matches_word("temporary")) {
      return true;
    }
  }
  return false;
}

Error make_function_error(const translation::Translation& statement, std::string_view problem) {
  return Error(fmt::format("function {}.{}{} {}", statement.target.schema, statement.target.name,
                           statement.function_signature, problem))
      .with_kind(ErrorKind::Database);
}

}  // namespace

std::vector<std::string> StoredFunctions::find_statements(
    Session& session, const translation::ObjectName& function) const {
  const Relation view = get_function_view(function);
  const auto temporary = temporary_functions_.find(view.render_name());
  Overloads overloads = temporary != temporary_functions_.end() ? temporary->second : Overloads();
  overloads.merge(read_overloads(session, view));
  return overloads | std::views::values | std::ranges::to<std::vector>();
}

void StoredFunctions::create_function(Session& session, const translation::Translation& definition,
                                      std::string_view statement) {
  const Relation view = get_function_view(definition.target);
  const std::string text(trim_whitespace(statement));
  if (is_temporary_function(session, statement)) {
    temporary_functions_[view.render_name()][definition.function_signature] = text;
    return;
  }
  Overloads overloads = read_overloads(session, view);
  const auto [overload, is_new] = overloads.try_emplace(definition.function_signature, text);
  if (!is_new && !definition.replaces_existing && !definition.has_existence_clause) {
    throw make_function_error(definition, "already exists");
  }
  // An unchanged function is not written, so that the hooks of parallel nodes do not conflict.
  if (is_new || (definition.replaces_existing && std::exchange(overload->second, text) != text)) {
    write_overloads(session, view, overloads);
  }
}

void StoredFunctions::drop_function(Session& session, const translation::Translation& removal) {
  const Relation view = get_function_view(removal.target);
  if (temporary_functions_[view.render_name()].erase(removal.function_signature) > 0) {
    return;
  }
  Overloads overloads = read_overloads(session, view);
  if (overloads.erase(removal.function_signature) > 0) {
    write_overloads(session, view, overloads);
  } else if (!removal.has_existence_clause) {
    throw make_function_error(removal, "does not exist");
  }
}

}  // namespace drumlin
