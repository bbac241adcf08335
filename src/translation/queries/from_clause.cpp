#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "sql/parser/token_cursor.h"
#include "translation/casts.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"
#include "translation/snowflake_syntax.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using ast::JoinType;
using ast::TableKind;
using ast::TableReference;

std::string get_alias_name(const TableReference& table) {
  return table.alias ? fold_name(*table.alias) : "";
}

Source& add_query_source(Scope& scope, std::string name, const TranslatedQuery& query) {
  Source& source = scope.add_source(std::move(name));
  source.assign_query(query);
  source.sql = '(' + source.sql + ')';
  return source;
}

Source& add_placeholder_source(Scope& scope, const TableReference& table) {
  return add_query_source(scope, get_alias_name(table), {.sql = "select null", .is_open = true});
}

Source& add_named_source(Scope& scope, const TableReference& table, const ast::Identifiers& name) {
  const CommonTable* cte = name.size() == 1 ? scope.find_common_table(fold_name(name[0])) : nullptr;
  const std::string qualifier = fold_name(table.alias.value_or(name.back()));
  if (cte != nullptr) {
    Source& source = scope.add_source(qualifier);
    source.assign_query(cte->query);
    return source;
  }
  if (name.size() == 1 && fold_name(name[0]) == "DUAL") {
    return add_query_source(
        scope, qualifier,
        {.sql = "select null as \"COLUMN1\"",
         .columns = {{.name = "COLUMN1", .sql_name = "\"COLUMN1\"", .type = TypeKind::Null}}});
  }
  const ObjectName object = scope.context.qualify_name(name);
  if (object.schema != "INFORMATION_SCHEMA") {
    return add_stored_source(scope, object, table.alias, table.source_span);
  }
  scope.context.render_name(object);  // The database must be attached.
  if (const std::optional<TranslatedQuery> view = find_information_schema_view(object)) {
    return add_query_source(scope, qualifier, *view);
  }
  scope.get_origin(table.source_span).reject_unsupported("view INFORMATION_SCHEMA." + object.name);
  return add_query_source(scope, qualifier, {.sql = "select null", .is_open = true});
}

Source& add_single_source(Scope& scope, const TableReference& table) {
  switch (table.kind) {
    case TableKind::Named:
      return add_named_source(scope, table, table.name);
    case TableKind::Subquery: {
      Source& source =
          add_query_source(scope, get_alias_name(table),
                           translate_query(table.is_lateral ? scope : *scope.parent, *table.query));
      source.is_lateral = table.is_lateral;
      return source;
    }
    case TableKind::Function:
      if (table.function->text != "identifier") {
        return add_function_source(scope, *table.function, get_alias_name(table));
      }
      if (const std::optional<ast::Identifiers> name =
              evaluate_identifier(scope, *table.function)) {
        return add_named_source(scope, table, *name);
      }
      return add_placeholder_source(scope, table);
    case TableKind::Pivot:
    case TableKind::Unpivot: {
      // Without an alias of its own, the result has the name of the input.
      const TableReference& input = *table.left;
      std::string name = get_alias_name(table.alias ? table : input);
      if (name.empty() && input.kind == TableKind::Named) {
        name = fold_name(input.name.back());
      }
      return add_query_source(scope, std::move(name), translate_pivot(*scope.parent, table));
    }
    default:
      scope.get_origin(table.source_span).reject_unsupported("stage");
      return add_placeholder_source(scope, table);
  }
}

void rename_columns(const Origin& origin, const ast::Identifiers& aliases, Source& source) {
  if (source.is_open) {
    source.columns.clear();  // The positions of the known columns are not known.
  } else if (aliases.size() > source.columns.size()) {
    origin.reject_invalid("column aliases",
                          fmt::format("{} column aliases are given for {}", aliases.size(),
                                      format_count(std::ssize(source.columns), "column")));
    source.is_open = true;
  }
  for (std::size_t index = 0; index < std::min(aliases.size(), source.columns.size()); ++index) {
    source.columns[index].name = fold_name(aliases[index]);
  }
}

/// Returns DuckDB's sample for `sample [method] (size [rows]) [seed (n)]`, or nullopt.
std::optional<std::string> translate_sample(std::string_view text) {
  TokenCursor cursor(text, snowflake_lexical_rules);
  const auto read_number = [&] {
    const bool has_parenthesis = cursor.accept_key("(");
    const std::optional<TypedSql> number =
        parse_number_literal(cursor.get_text(cursor.read_token().span));
    return has_parenthesis && number ? number->constant : std::nullopt;
  };
  cursor.read_token();
  cursor.accept_any({"bernoulli", "row", "system", "block"});
  const std::optional<std::string> size = read_number();
  const bool counts_rows = cursor.accept_key("rows");
  if (!size || !cursor.accept_key(")")) {
    return std::nullopt;
  }
  const std::optional<std::string> seed =
      cursor.accept_any({"repeatable", "seed"}) ? read_number() : std::nullopt;
  return fmt::format("{} {}{})", *size, counts_rows ? "rows (reservoir" : "percent (bernoulli",
                     seed ? ", " + *seed : "");
}

void apply_table_modifiers(Scope& scope, const TableReference& table, Source& source) {
  if (!table.time_travel.empty()) {
    scope.get_origin(table.time_travel).reject_unsupported("time travel");
  }
  if (table.has_ordinality) {
    scope.get_origin(table.span).reject_unsupported("WITH ORDINALITY");
  }
  if (!table.column_aliases.empty()) {
    rename_columns(scope.get_origin(table.span), table.column_aliases, source);
  }
  if (table.sample.empty()) {
    return;
  }
  if (const auto sample = translate_sample(scope.context.tree->get_text(table.sample))) {
    source.sql = fmt::format("(select * from {} as {} using sample {})", source.sql,
                             source.sql_alias, *sample);
  } else {
    scope.get_origin(table.sample).reject_unsupported("SAMPLE", "the size must be a literal");
  }
}

/// One join. The columns of its operands are the last ones in `Scope::columns`.
class JoinTranslator {
 public:
  JoinTranslator(Scope& scope, const TableReference& join) : scope_(scope), join_(join) {}

  void add_sources() {
    if (join_.alias || !join_.sample.empty()) {
      scope_.get_origin(join_.span).reject_unsupported("alias or SAMPLE of a join");
    }
    left_begin_ = scope_.columns.size();
    add_table_sources(scope_, *join_.left);
    right_begin_ = scope_.columns.size();
    const std::size_t right_source_index = scope_.sources.size();
    add_table_sources(scope_, *join_.right);

    const std::vector<TypedSql> conditions = translate_conditions();
    const std::string join_operator = get_operator(!conditions.empty());
    std::string& prefix = scope_.sources[right_source_index].join_prefix;
    std::string& suffix = scope_.sources.back().join_suffix;
    // In `a, b join c on ...`, the condition may refer to `a`, so the joins form one sequence.
    if (join_.right->kind == TableKind::Join &&
        (join_.join_type != JoinType::Comma || preserves_right_rows(*join_.right))) {
      prefix.insert(0, "(");
      suffix += ')';
    }
    prefix.insert(0, fmt::format("\n{} join ", join_operator));
    if (join_operator != "cross") {
      suffix += " on " + (conditions.empty() ? "true" : join_sql(conditions, " and "));
    }
  }

 private:
  static bool preserves_right_rows(const TableReference& table) {
    return table.kind == TableKind::Join &&
           (table.join_type == JoinType::Right || table.join_type == JoinType::Full ||
            preserves_right_rows(*table.left));
  }

  std::string get_operator(bool has_condition) const {
    if (join_.is_asof) {
      return "asof left";
    }
    const bool has_function =
        join_.right->kind == TableKind::Function && scope_.sources.back().is_lateral;
    switch (join_.join_type) {
      case JoinType::Comma:
      case JoinType::Cross:
      case JoinType::Inner:
        return has_condition ? "inner" : "cross";
      case JoinType::Left:
        // An input row for which a table function returns no rows is omitted even by a left join.
        return has_function && !has_condition ? "cross" : "left";
      case JoinType::Right:
        return "right";
      case JoinType::Full:
        return "full";
      default:
        scope_.get_origin(join_.span).reject_unsupported("SEMI, ANTI or POSITIONAL JOIN");
    }
    return "cross";
  }

  std::vector<TypedSql> translate_conditions() {
    std::vector<TypedSql> conditions =
        merge_columns(join_.is_natural ? find_common_names() : join_.using_columns);
    for (const ast::Expression* condition : {join_.condition, join_.match_condition}) {
      if (condition != nullptr) {
        conditions.push_back(translate_condition(scope_, *condition));
      }
    }
    return conditions;
  }

  std::span<const SourceColumn> get_left_columns() const {
    return std::span(scope_.columns).subspan(left_begin_, right_begin_ - left_begin_);
  }
  std::span<const SourceColumn> get_right_columns() const {
    return std::span(scope_.columns).subspan(right_begin_);
  }

  ast::Identifiers find_common_names() const {
    ast::Identifiers names;
    for (const SourceColumn& column : get_left_columns()) {
      if (std::ranges::contains(get_right_columns(), column.name, &SourceColumn::name)) {
        names.push_back({.name = column.name, .is_quoted = true, .span = join_.span});
      }
    }
    return names;
  }

  /// Returns the value of the column `name` of one operand, and adds the column to `merged`.
  TypedSql take_column(std::span<const SourceColumn> columns, const ast::Identifier& name,
                       std::vector<const SourceColumn*>& merged) {
    const std::vector<const SourceColumn*> matches = match_columns(columns, name);
    if (!matches.empty()) {
      merged.push_back(matches.front());
      return scope_.use_column(*matches.front(), name.span);
    }
    if (scope_.has_open_source()) {
      return {.sql = quote_name(fold_name(name))};
    }
    return scope_.get_origin(name.span).reject_invalid(
        "unknown column",
        fmt::format("column '{}' of USING is not in both tables", fold_name(name)));
  }

  /// Replaces each pair of columns in `names` by one leading column, and returns their equalities.
  std::vector<TypedSql> merge_columns(const ast::Identifiers& names) {
    if (names.empty()) {
      return {};
    }
    std::vector<TypedSql> conditions;
    std::vector<SourceColumn> columns;
    std::vector<const SourceColumn*> merged;
    for (const ast::Identifier& name : names) {
      const Origin origin = scope_.get_origin(name.span);
      std::vector<TypedSql> values{take_column(get_left_columns(), name, merged)};
      values.push_back(take_column(get_right_columns(), name, merged));
      conditions.push_back(apply_comparison(origin, "=", values[0], values[1]));
      TypedSql value = values[join_.join_type == JoinType::Right ? 1 : 0];
      if (join_.join_type == JoinType::Full) {
        const Type type = unify_values(origin, values);
        value = expand_template("coalesce($*)", type, values);
      }
      columns.push_back({.name = fold_name(name), .value = std::move(value)});
    }
    for (SourceColumn& column : std::span(scope_.columns).subspan(right_begin_)) {
      column.is_shadowed =
          column.is_shadowed ||
          std::ranges::contains(get_left_columns(), column.name, &SourceColumn::name);
    }
    for (const SourceColumn& column : std::span(scope_.columns).subspan(left_begin_)) {
      if (!std::ranges::contains(merged, &column)) {
        columns.push_back(column);
      }
    }
    scope_.columns.resize(left_begin_);
    scope_.columns.append_range(columns);
    return conditions;
  }

  Scope& scope_;
  const TableReference& join_;
  std::size_t left_begin_ = 0;
  std::size_t right_begin_ = 0;
};

}  // namespace

void add_table_sources(Scope& scope, const TableReference& table) {
  if (table.kind == TableKind::Join) {
    JoinTranslator(scope, table).add_sources();
    return;
  }
  apply_table_modifiers(scope, table, add_single_source(scope, table));
  scope.publish_columns();
}

Source& add_stored_source(Scope& scope, const ObjectName& name,
                          const std::optional<ast::Identifier>& alias, ast::Span span) {
  const ObjectName stored_name = scope.context.get_stored_name(name);
  Source& source = scope.add_source(alias ? fold_name(*alias) : name.name);
  source.schema = alias ? "" : name.schema;
  source.sql = scope.context.render_name(stored_name);
  if (const auto columns = scope.context.catalog->find_columns(stored_name)) {
    source.add_stored_columns(*columns);
  } else {
    source.is_open = true;
    scope.get_origin(span).reject_missing(
        "unknown table", fmt::format("table or view {}.{}.{} does not exist", name.database,
                                     name.schema, name.name));
  }
  return source;
}

}  // namespace drumlin::translation
