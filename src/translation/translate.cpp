#include "translation/translate.h"

#include <functional>

#include "translation/queries/expressions.h"
#include "translation/snowflake_syntax.h"
#include "translation/statements/statements.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

Translation translate_text(std::string_view sql, const Session& session, const Catalog& catalog,
                           const std::function<void(Statement&)>& translate) {
  ast::SyntaxTree tree;
  tree.sql = sql;
  Context context(session, catalog);
  context.tree = &tree;
  Translation result;
  try {
    SqlParser parser(tree, snowflake_lexical_rules, snowflake_grammar);
    Scope root(context);
    Statement statement{.parser = parser, .context = context, .root = root, .result = result};
    translate(statement);
  } catch (const ParseException& exception) {
    Origin{context, exception.failure.span}.reject_invalid(
        "syntax error", "syntax error or unsupported syntax: " + exception.failure.message);
  }
  context.complete_translation(result);
  return result;
}

}  // namespace

Translation translate_statement(std::string_view sql, const Session& session,
                                const Catalog& catalog) {
  return translate_text(sql, session, catalog, translate_any_statement);
}

Translation translate_expressions(std::string_view sql, std::span<const ExpressionSource> sources,
                                  const Session& session, const Catalog& catalog) {
  return translate_text(sql, session, catalog, [&](Statement& statement) {
    Scope scope = Scope::make_child(statement.root);
    for (const ExpressionSource& entry : sources) {
      Source& source = scope.add_source(entry.alias);
      source.sql_alias = entry.alias.empty() ? "" : source.sql_alias;
      source.is_open = entry.columns.empty();
      source.add_stored_columns(entry.columns);
      scope.publish_columns();
    }
    const std::vector<TypedSql> values =
        translate_each(scope, statement.parser.parse_expression_list());
    statement.parser.expect_end();
    statement.result.sql = join_sql(values, ", ");
    for (const TypedSql& value : values) {
      statement.result.columns.push_back({.type = value.type});
    }
  });
}

std::optional<std::string> translate_type(std::string_view type_name) {
  return parse_snowflake_type(type_name).transform(render_duckdb_type);
}

}  // namespace drumlin::translation
