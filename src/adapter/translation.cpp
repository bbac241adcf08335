#include "adapter/translation.h"

#include <algorithm>

#include "sql/lexer.h"

namespace drumlin {
namespace {

SourceSession& get_source_session(Session& session) {
  return *session.get_connection().get_source_session();
}

/// Returns `statement`, a part of `sql`, padded so that it starts at the same line and column.
std::string pad_to_position(std::string_view sql, std::string_view statement) {
  const std::string_view prefix(sql.begin(), statement.begin());
  std::string padded(static_cast<std::size_t>(std::ranges::count(prefix, '\n')), '\n');
  padded.append(prefix.size() - (prefix.rfind('\n') + 1), ' ');
  return padded.append(statement);
}

}  // namespace

bool is_translating(const Session& session) {
  return session.get_dialect().get_translator() != nullptr;
}

LexicalRules get_source_lexical_rules(const Session& session) {
  return get_source_dialect(session.get_dialect()).get_lexical_rules();
}

const Dialect& get_source_dialect(const Dialect& dialect) {
  const SqlTranslator* translator = dialect.get_translator();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): every dialect is a static object.
  return translator != nullptr ? translator->get_source_dialect() : dialect;
}

std::string translate_query(Session& session, std::string_view query) {
  return is_translating(session)
             ? get_source_session(session).translate_query(
                   session, strip_terminator(query, get_source_lexical_rules(session)))
             : std::string(query);
}

std::string translate_expression(Session& session, std::string_view expression,
                                 std::span<const ExpressionInput> inputs) {
  return is_translating(session)
             ? get_source_session(session).translate_expression(session, expression, inputs)
             : std::string(expression);
}

std::string translate_type_name(const Dialect& dialect, std::string_view source_type) {
  const SqlTranslator* translator = dialect.get_translator();
  return translator != nullptr ? translator->translate_type_name(source_type)
                               : std::string(source_type);
}

Columns get_source_columns(const Dialect& dialect, Columns columns) {
  if (const SqlTranslator* translator = dialect.get_translator()) {
    for (Column& column : columns) {
      column.type = translator->get_source_type(column.type);
    }
  }
  return columns;
}

QueryResult execute_source_sql(Session& session, std::string_view sql, std::size_t max_rows) {
  if (!is_translating(session)) {
    return session.execute_sql(sql, max_rows);
  }
  QueryResult result;
  for (const std::string_view statement :
       split_statements(sql, get_source_lexical_rules(session))) {
    result = get_source_session(session).execute_statement(session, pad_to_position(sql, statement),
                                                           max_rows);
  }
  return result;
}

Columns describe_source_query(Session& session, std::string_view query) {
  return get_source_columns(session.get_dialect(),
                            session.describe_query(translate_query(session, query)));
}

}  // namespace drumlin
