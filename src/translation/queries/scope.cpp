#include "translation/queries/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "common/text.h"
#include "translation/templates.h"

namespace drumlin::translation {

SourceColumn& Source::add_column(std::string column_name, std::string_view sql_name,
                                 const Type& type) {
  std::string reference = sql_alias.empty() ? "" : sql_alias + '.';
  reference += sql_name;
  return columns.emplace_back(SourceColumn{.name = std::move(column_name),
                                           .value = {.sql = std::move(reference), .type = type}});
}

void Source::add_stored_columns(std::span<const StoredColumn> stored_columns) {
  for (const StoredColumn& stored : stored_columns) {
    const std::optional<StoredType> type = parse_stored_type(stored.duckdb_type);
    SourceColumn& column =
        add_column(stored.name, quote_name(stored.name), type ? type->type : Type());
    column.is_stored = true;
    if (!type) {
      column.unsupported_type = stored.duckdb_type;
    } else if (!type->conversion.empty()) {
      column.value = expand_template(type->conversion, type->type, {column.value});
    }
  }
}

void Source::assign_query(const TranslatedQuery& query) {
  sql = query.sql;
  is_open = query.is_open;
  for (const ResultColumn& column : query.columns) {
    // A lower-case name may come from a stored table through `*`.
    add_column(column.name, column.sql_name, column.type).is_stored = true;
  }
}

Source& Scope::add_source(std::string name) {
  const std::string base = name.empty() ? "_source" : name;
  std::string sql_alias = quote_name(base);
  for (int suffix = 2; has_sql_alias(sql_alias); ++suffix) {
    sql_alias = quote_name(fmt::format("{}_{}", base, suffix));
  }
  return sources.emplace_back(Source{.name = std::move(name), .sql_alias = std::move(sql_alias)});
}

bool Scope::has_sql_alias(std::string_view sql_alias) const {
  return std::ranges::any_of(sources,
                             [&](const Source& source) {
                               return equals_ignoring_case(source.sql_alias, sql_alias);
                             }) ||
         (parent != nullptr && parent->has_sql_alias(sql_alias));
}

void Scope::publish_columns() { columns.append_range(sources.back().columns); }

std::string Scope::render_sources(std::size_t first_index) const {
  std::string sql;
  for (const Source& source : sources | std::views::drop(first_index)) {
    sql += source.join_prefix;
    sql += source.is_lateral ? "lateral " : "";
    sql += source.needs_row_number
               ? fmt::format("(select *, row_number() over () as _row from {} as {})", source.sql,
                             source.sql_alias)
               : source.sql;
    sql += " as " + source.sql_alias + source.join_suffix;
  }
  return sql;
}

bool Scope::has_open_source() const { return std::ranges::any_of(sources, &Source::is_open); }

TypedSql Scope::use_column(const SourceColumn& column, ast::Span span) {
  if (!column.unsupported_type.empty()) {
    return get_origin(span).reject_unsupported(
        "type " + column.unsupported_type,
        fmt::format("the type of column {} has no Snowflake equivalent", column.name));
  }
  for (std::size_t index = 0; index < column.numbered_source_count; ++index) {
    sources[index].needs_row_number = true;
  }
  return column.value;
}

const Source* Scope::find_source(std::span<const ast::Identifier> qualifier) const {
  const auto is_in_schema = [&](const Source& source) {
    return qualifier.size() == 1 || qualifier[qualifier.size() - 2].name.empty() ||
           equals_ignoring_case(source.schema, qualifier[qualifier.size() - 2].name);
  };
  const std::string name = fold_name(qualifier.back());
  const Source* match = nullptr;
  for (const Source& source : sources) {
    const bool is_better = match == nullptr || (source.name == name && match->name != name);
    if (is_better && equals_ignoring_case(source.name, name) && is_in_schema(source)) {
      match = &source;
    }
  }
  return match;
}

const CommonTable* Scope::find_common_table(std::string_view name) const {
  if (const auto found = std::ranges::find(common_tables, name, &CommonTable::name);
      found != common_tables.end()) {
    return &*found;
  }
  return parent == nullptr || hides_parent_names ? nullptr : parent->find_common_table(name);
}

std::vector<const SourceColumn*> match_columns(std::span<const SourceColumn> columns,
                                               const ast::Identifier& name) {
  const std::string folded_name = fold_name(name);
  std::vector<const SourceColumn*> matches;
  for (const SourceColumn& column : columns) {
    if (column.name == folded_name) {
      matches.push_back(&column);
    }
  }
  if (matches.empty() && !name.is_quoted) {
    for (const SourceColumn& column : columns) {
      if (column.is_stored && equals_ignoring_case(column.name, folded_name)) {
        matches.push_back(&column);
      }
    }
  }
  if (matches.size() > 1) {
    std::erase_if(matches, [](const SourceColumn* column) { return column->is_shadowed; });
  }
  return matches;
}

std::vector<ResultColumn> make_result_columns(std::span<const std::string> names) {
  std::unordered_set<std::string> used_names;
  std::vector<ResultColumn> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) {
    std::string unique_name = name;
    while (unique_name.empty() || !used_names.insert(to_lower(unique_name)).second) {
      unique_name += fmt::format(":{}", columns.size() + 1);
    }
    columns.push_back({.name = name, .sql_name = quote_name(unique_name)});
  }
  return columns;
}

}  // namespace drumlin::translation
