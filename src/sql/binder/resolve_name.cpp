#include <algorithm>
#include <functional>

#include "sql/binder/binder.h"

// Resolves a name to a column, an alias, a row or a parameter.
namespace drumlin::binding {
namespace {

/// A table has at most a database, a schema and a name.
constexpr std::size_t max_qualifier_size = 3;

}  // namespace

void Binder::bind_column(const ast::Expression& column, const Scope& scope) {
  NameSearch search;
  if (resolve_name(column, column.name, scope, search)) {
    return;
  }
  const std::string& last_name = column.name.back().name;
  const bool is_sequence = names_.has_sequence_columns && column.name.size() > 1 &&
                           equals_ignoring_case(last_name, "nextval");
  const bool is_level = column.name.size() == 1 && query_stack_.back()->connect_by != nullptr &&
                        equals_ignoring_case(last_name, "level");
  if (is_sequence || is_level ||
      (column.name.size() == 1 &&
       resolve_pseudo_column(column, get_name(column.name.front()), nullptr))) {
    Resolution& resolution = get_bound(column).resolution;
    resolution.kind = ResolutionKind::PseudoColumn;
    resolution.part_count = static_cast<std::uint8_t>(column.name.size());
  } else if (search.open_tables.empty()) {
    report_unresolved_name(column, scope, search);
  }
}

/// Searches the scopes from the innermost, and sets the resolution and the type of `expression`.
bool Binder::resolve_name(const ast::Expression& expression, std::span<const ast::Identifier> parts,
                          const Scope& scope, NameSearch& search) {
  BoundExpression& bound = get_bound(expression);
  Resolution& resolution = bound.resolution;
  const Scope* current = parts.empty() ? nullptr : &scope;
  bool is_lateral = false;
  for (; current != nullptr && !resolve_in_scope(expression, parts, *current, search);
       current = current->parent) {
    is_lateral = is_lateral || current->is_lateral_boundary;
  }
  resolution.open_tables = search.open_tables;
  if (std::ranges::any_of(search.open_tables,
                          [&](const auto* table) { return !get_bound(*table).is_open; })) {
    report_gap("a column that has no alias", expression.span);
  }
  if (current == nullptr) {
    resolution.part_count = static_cast<std::uint8_t>(search.open_part_count);
    return false;
  }
  resolution.query_distance = static_cast<std::uint16_t>(query_stack_.size() - current->depth);
  resolution.is_correlated = is_lateral || resolution.query_distance > 0;
  mark_correlated(current->depth);
  for (const ast::Identifier& field : parts.subspan(resolution.part_count)) {
    bound.type = store_type(types_.get_field_type(*bound.type, field.name, result_));
  }
  if (!search.open_tables.empty()) {
    bound.type = unknown_type_;
  }
  return true;
}

bool Binder::resolve_in_scope(const ast::Expression& expression,
                              std::span<const ast::Identifier> parts, const Scope& scope,
                              NameSearch& search) {
  if (parts.size() > 1 && scope.from != nullptr) {
    const std::size_t open_count = search.open_tables.size();
    if (resolve_qualified_name(expression, parts, scope, search)) {
      return true;
    }
    if (search.open_tables.size() > open_count) {
      return false;
    }
  }
  // Once a qualifier has named an open table, it names nothing else.
  if (parts.size() > 1 && (!names_.has_dotted_fields || search.open_part_count > 1)) {
    return false;
  }
  const std::string_view name = get_name(parts.front());
  if (scope.lambda != nullptr ? resolve_lambda_parameter(expression, name, scope)
                              : resolve_unqualified_name(expression, name, scope, search)) {
    get_bound(expression).resolution.part_count = 1;
    return true;
  }
  return false;
}

bool Binder::resolve_qualified_name(const ast::Expression& expression,
                                    std::span<const ast::Identifier> parts, const Scope& scope,
                                    NameSearch& search) {
  for (std::size_t size = std::min(parts.size() - 1, max_qualifier_size); size > 0; --size) {
    const std::string_view name = get_name(parts[size]);
    const std::vector<const ScopeTable*> tables = find_tables(*scope.from, parts.first(size));
    ColumnSearch columns;
    for (const ScopeTable* table : tables) {
      if (const auto match = find_table_column(*table, name)) {
        columns.matches.insert(columns.matches.end(), match->is_repeated ? 2 : 1,
                               {table->table, match->index});
      } else if (table->has_unknown_names) {
        columns.open_tables.push_back(table->table);
      }
    }
    if (tables.empty()) {
      continue;
    }
    if (columns.matches.size() > 1) {
      const ScopedLeniency leniency(*this, tables.size() > 1 || !search.open_tables.empty());
      report_ambiguous_name(expression, scope, columns.matches);
    }
    if (!columns.matches.empty()) {
      set_column(expression, columns.matches.front(), scope);
    }
    if (!columns.matches.empty() ||
        resolve_pseudo_column(expression, name, tables.front()->table)) {
      get_bound(expression).resolution.part_count = static_cast<std::uint8_t>(size + 1);
      return true;
    }
    if (!columns.open_tables.empty()) {
      // The inner tables were only candidates for a struct column with the qualifier's name.
      if (search.open_part_count == 1) {
        search.open_tables.clear();
      }
      search.open_tables.append_range(columns.open_tables);
      search.open_part_count = size + 1;
      mark_correlated(scope.depth);
      return false;
    }
    if (search.qualified_table == nullptr) {
      search.qualified_table = tables.front();
      search.qualifier_size = size;
    }
  }
  return false;
}

bool Binder::resolve_unqualified_name(const ast::Expression& expression, std::string_view name,
                                      const Scope& scope, NameSearch& search) {
  if (scope.from == nullptr) {
    return resolve_alias(expression, name, scope);
  }
  const ColumnSearch columns = find_columns(*scope.from, name);
  const bool is_grouped_away =
      scope.grouped_columns != nullptr && !columns.matches.empty() &&
      !scope.grouped_columns->contains(make_column_key(columns.matches.front()));
  if (!is_in_aggregate_ &&
      (scope.alias_visibility == AliasVisibility::BeforeColumns || is_grouped_away) &&
      resolve_alias(expression, name, scope)) {
    return true;
  }
  if (!columns.matches.empty()) {
    if (columns.matches.size() > 1) {
      const ScopedLeniency leniency(
          *this,
          !search.open_tables.empty() || (scope.from->has_using && !columns.open_tables.empty()));
      report_ambiguous_name(expression, scope, columns.matches);
    }
    set_column(expression, columns.matches.front(), scope);
    if (scope.from->has_uncertain_types) {
      get_bound(expression).type = unknown_type_;
    }
    return true;
  }
  search.open_tables.append_range(columns.open_tables);
  for (const ScopeTable& table : scope.from->tables) {
    if (resolve_pseudo_column(expression, name, table.table)) {
      return true;
    }
  }
  for (const ScopeTable& table : scope.from->tables) {
    if (names_.has_row_references && match_names(table.name, name) &&
        expression.name.size() == (expression.kind == ast::ExpressionKind::Call ? 2 : 1)) {
      Resolution& resolution = get_bound(expression).resolution;
      resolution.kind = ResolutionKind::Row;
      resolution.column.table = table.table;
      return true;
    }
  }
  return resolve_alias(expression, name, scope);
}

bool Binder::resolve_alias(const ast::Expression& expression, std::string_view name,
                           const Scope& scope) {
  if (scope.alias_visibility == AliasVisibility::Hidden) {
    return false;
  }
  const auto match = scope.aliases->find_name(name);
  if (!match) {
    return false;
  }
  bind_output_reference(expression, *scope.query, match->index);
  if (match->is_repeated) {
    BoundExpression& bound = get_bound(expression);
    bound.type = unknown_type_;
    bound.resolution.kind = ResolutionKind::None;
    report_gap("the repeated alias " + std::string(name), expression.span);
  }
  return true;
}

bool Binder::resolve_lambda_parameter(const ast::Expression& expression, std::string_view name,
                                      const Scope& scope) {
  for (std::uint32_t index = 0; index < scope.lambda->name.size(); ++index) {
    if (match_names(get_name(scope.lambda->name[index]), name)) {
      BoundExpression& bound = get_bound(expression);
      bound.type = scope.parameter_types[index];
      bound.resolution.kind = ResolutionKind::LambdaParameter;
      bound.resolution.index = index;
      bound.resolution.lambda = scope.lambda;
      return true;
    }
  }
  return false;
}

/// With a null `table`, only the pseudo-columns that need no table match.
bool Binder::resolve_pseudo_column(const ast::Expression& expression, std::string_view name,
                                   const ast::TableReference* table) {
  if (table != nullptr && !get_bound(*table).external_index) {
    return false;
  }
  for (const PseudoColumn& column : names_.pseudo_columns) {
    if (column.needs_table == (table != nullptr) && match_names(column.name, name)) {
      BoundExpression& bound = get_bound(expression);
      bound.type = store_type(result_.syntax->parse_type(column.type_name));
      bound.resolution.kind = ResolutionKind::PseudoColumn;
      bound.resolution.column.table = table;
      return true;
    }
  }
  return false;
}

/// Resolves `$2` or `t.$2` to a table's second column. Other parameters stay unresolved.
void Binder::bind_parameter(const ast::Expression& parameter, const Scope& scope) {
  const auto ordinal = parameter.text.starts_with(names_.position_prefix)
                           ? parse_ordinal(std::string_view(parameter.text).substr(1))
                           : std::nullopt;
  if (!ordinal) {
    return;
  }
  const ScopeTable* table = nullptr;
  if (scope.from != nullptr && !parameter.name.empty()) {
    const auto tables = find_tables(*scope.from, parameter.name);
    table = tables.size() == 1 ? tables.front() : nullptr;
  } else if (scope.from != nullptr && scope.from->tables.size() == 1) {
    table = &scope.from->tables.front();
  }
  Resolution& resolution = get_bound(parameter).resolution;
  resolution.part_count = static_cast<std::uint8_t>(parameter.name.size());
  if (table != nullptr && !get_bound(*table->table).is_open &&
      table->first_column + *ordinal <= table->is_merged.size()) {
    set_column(parameter,
               {table->table, static_cast<std::uint32_t>(table->first_column + *ordinal - 1)},
               scope);
  } else {
    resolution.query = query_stack_.back();
    report_gap("the column " + parameter.text, parameter.span);
  }
}

void Binder::set_column(const ast::Expression& expression, ColumnId column, const Scope& scope) {
  BoundExpression& bound = get_bound(expression);
  bound.type = result_.get_column(column).type;
  bound.resolution.kind = ResolutionKind::Column;
  bound.resolution.column = column;
  if (scope.used_columns != nullptr) {
    scope.used_columns->insert(make_column_key(column));
  }
}

/// Marks the queries that are being bound, except the outermost `depth`, as correlated.
void Binder::mark_correlated(std::size_t depth) {
  for (std::size_t index = depth; index < query_stack_.size(); ++index) {
    get_bound(*query_stack_[index]).is_correlated = true;
  }
}

std::optional<NameIndex::Match> Binder::find_table_column(const ScopeTable& table,
                                                          std::string_view name) {
  const auto match = table.column_names.find_name(name);
  const ast::TableReference& reference = *table.table;
  if (match || reference.kind != ast::TableKind::Function || !names_.has_row_references ||
      !reference.column_aliases.empty() || table.has_unknown_names || table.is_merged.empty()) {
    return match;
  }
  // The column of `range(3) as r` is named `r`, but can still be called `range`.
  return match_names(reference.function->text, name) ? std::optional(NameIndex::Match())
                                                     : std::nullopt;
}

ColumnSearch Binder::find_columns(const Namespace& from, std::string_view name) {
  ColumnSearch search;
  for (const ScopeTable& table : from.tables) {
    const auto match = find_table_column(table, name);
    if (match && !table.is_merged[match->index]) {
      search.matches.insert(search.matches.end(), match->is_repeated ? 2 : 1,
                            {table.table, match->index});
    } else if (!match && table.has_unknown_names) {
      search.open_tables.push_back(table.table);
    }
  }
  const auto is_using_column = [&](ColumnId column) {
    return std::ranges::contains(from.using_columns, column);
  };
  if (names_.prefers_using_columns && search.matches.size() > 1 &&
      std::ranges::any_of(search.matches, is_using_column)) {
    std::erase_if(search.matches, std::not_fn(is_using_column));
  }
  return search;
}

std::vector<const ScopeTable*> Binder::find_tables(const Namespace& from,
                                                   std::span<const ast::Identifier> qualifier) {
  const auto matches_schema = [&](const ast::TableReference& table) {
    if (table.kind != ast::TableKind::Named || table.alias) {
      return false;
    }
    const std::string_view schema = get_name(qualifier[qualifier.size() - 2]);
    if (table.name.size() == 1) {
      return std::ranges::none_of(
          from.tables, [&](const ScopeTable& other) { return match_names(other.name, schema); });
    }
    return std::ranges::any_of(
        std::span(table.name).first(table.name.size() - 1),
        [&](const ast::Identifier& part) { return match_names(get_name(part), schema); });
  };
  const std::string_view name = get_name(qualifier.back());
  std::vector<const ScopeTable*> tables;
  for (const ScopeTable& table : from.tables) {
    if (match_names(table.name, name) && (qualifier.size() == 1 || matches_schema(*table.table))) {
      tables.push_back(&table);
    }
  }
  return tables;
}

}  // namespace drumlin::binding
