// Resolves column names, select aliases, positions, variables and stars.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "common/text.h"
#include "sql/parser/token_cursor.h"
#include "translation/queries/expressions.h"
#include "translation/snowflake_syntax.h"

namespace drumlin::translation {
namespace {

/// An alias whose SQL is longer is computed once in a subquery, if the query permits that.
constexpr std::size_t max_inlined_length = 2'000;
/// An alias whose SQL is longer is rejected, because a chain of aliases grows exponentially.
constexpr std::size_t max_alias_length = 1'000'000;

std::string render_snowflake_name(std::span<const ast::Identifier> name) {
  std::vector<std::string> parts;
  for (const ast::Identifier& part : name) {
    parts.push_back(part.is_quoted ? quote_name(part.name) : fold_name(part));
  }
  return join_strings(parts, ".");
}

TypedSql make_unknown_column(std::string_view qualifier, const ast::Identifier& name) {
  return {.sql = fmt::format("{}{}{}", qualifier, qualifier.empty() ? "" : ".",
                             quote_name(fold_name(name)))};
}

std::optional<TypedSql> find_source_column(Scope& scope, std::span<const SourceColumn> columns,
                                           const ast::Identifier& name, ast::Span span) {
  const std::vector<const SourceColumn*> matches = match_columns(columns, name);
  if (matches.size() > 1) {
    return scope.get_origin(span).reject_invalid(
        "ambiguous column", fmt::format("ambiguous column name '{}'", fold_name(name)));
  }
  return matches.empty() ? std::nullopt : std::optional(scope.use_column(*matches.front(), span));
}

SelectEntry* find_alias(Scope& scope, const ast::Identifier& name) {
  const std::string folded_name = fold_name(name);
  const auto found = std::ranges::find_if(scope.entries, [&](const SelectEntry& entry) {
    return entry.has_alias && !entry.is_being_translated && entry.name == folded_name &&
           (entry.value || scope.clause != Clause::Select);
  });
  return found == scope.entries.end() ? nullptr : &*found;
}

/// Moves the expression of `entry` into the only source, so that it is evaluated once for each row.
/// Returns false if that would change the query.
bool move_into_source(Scope& scope, SelectEntry& entry) {
  if (scope.sources.size() > 1 || scope.clause == Clause::From || entry.has_aggregate ||
      entry.has_window || !scope.query->group_by.empty() || scope.query->groups_by_all) {
    return false;
  }
  if (scope.sources.empty()) {
    scope.add_source("").sql = "(select 1)";
  }
  Source& source = scope.sources.front();
  const std::string name = fmt::format("\"_value_{}\"", entry.expression->index);
  source.sql = fmt::format("(select *, {} as {} from {} as {})", entry.value->sql, name, source.sql,
                           source.sql_alias);
  entry.value = TypedSql{.sql = source.sql_alias + '.' + name, .type = entry.value->type};
  return true;
}

TypedSql use_alias(Scope& scope, SelectEntry& entry, ast::Span span) {
  translate_entry(scope, entry);
  scope.aggregate_count += entry.has_aggregate ? 1 : 0;
  scope.window_count += entry.has_window ? 1 : 0;
  const std::size_t length = entry.value->sql.size();
  if ((entry.value->is_volatile || length > max_inlined_length) &&
      !move_into_source(scope, entry)) {
    if (entry.value->is_volatile) {
      return scope.get_origin(span).reject_unsupported(
          "alias of a volatile expression",
          "it would be evaluated again in this query; compute it in a subquery");
    }
    if (length > max_alias_length) {
      return scope.get_origin(span).reject_unsupported(
          "chain of aliases", "its expansion is too long; compute part of it in a subquery");
    }
  }
  // The `from` clause is incomplete, so the entry may resolve differently later.
  return scope.clause == Clause::From ? *std::exchange(entry.value, std::nullopt) : *entry.value;
}

/// Whether `entry` hides the column of the same name, whose value is `column`.
bool has_alias_priority(const Scope& scope, const SelectEntry& entry, const TypedSql& column) {
  if (scope.aggregate_depth > 0) {
    return false;
  }
  return scope.clause == Clause::OrderBy ||
         (scope.clause == Clause::Having && entry.value &&
          !std::ranges::contains(scope.grouping_keys, column.sql));
}

std::optional<TypedSql> find_unqualified(Scope& scope, const ast::Identifier& name,
                                         ast::Span span) {
  for (const Variable& variable : std::views::reverse(scope.variables)) {
    if (variable.name == fold_name(name)) {
      return variable.value;
    }
  }
  SelectEntry* entry = find_alias(scope, name);
  const std::vector<const SourceColumn*> matches = match_columns(scope.columns, name);
  if (!matches.empty() &&
      (entry == nullptr || !has_alias_priority(scope, *entry, matches[0]->value))) {
    return find_source_column(scope, scope.columns, name, span);
  }
  if (matches.empty() && scope.has_open_source()) {
    return make_unknown_column("", name);  // A column would take priority over `entry`.
  }
  return entry == nullptr ? std::nullopt : std::optional(use_alias(scope, *entry, span));
}

std::optional<TypedSql> find_qualified(Scope& scope, const ast::Identifiers& name, ast::Span span) {
  const Source* source = scope.find_source(std::span(name).first(name.size() - 1));
  if (source == nullptr) {
    return std::nullopt;
  }
  std::optional<TypedSql> column = find_source_column(scope, source->columns, name.back(), span);
  return column || !source->is_open ? column : make_unknown_column(source->sql_alias, name.back());
}

/// Whether `text` matches the `like` pattern `pattern`.
bool matches_wildcards(std::string_view text, std::string_view pattern) {
  std::vector<bool> matches_prefix(text.size() + 1);  // By the length of the prefix of `text`.
  matches_prefix[0] = true;
  for (const char symbol : pattern) {
    bool previous = false;
    for (std::size_t length = 0; length <= text.size(); ++length) {
      const bool current = matches_prefix[length];
      matches_prefix[length] = symbol == '%'
                                   ? current || previous
                                   : previous && (symbol == '_' || symbol == text[length - 1]);
      previous = symbol == '%' ? current || previous : current;
    }
  }
  return matches_prefix.back();
}

/// Applies `ilike`, `exclude`, `replace` and `rename`.
void apply_star_clauses(Scope& scope, const ast::Expression& star, bool is_open,
                        std::vector<SourceColumn>& columns) {
  const ast::StarClauses& clauses = *star.star;
  for (SourceColumn& column : columns) {
    column.is_shadowed = false;
  }
  const auto find_indexes = [&](const ast::Identifier& name) {
    std::vector<std::size_t> indexes;
    for (const SourceColumn* match : match_columns(columns, name)) {
      indexes.push_back(static_cast<std::size_t>(match - columns.data()));
    }
    if (indexes.empty() && !is_open) {
      scope.get_origin(name.span).reject_invalid(
          "unknown column", fmt::format("column '{}' does not exist", fold_name(name)));
    }
    return indexes;
  };
  if (clauses.pattern != nullptr && clauses.pattern_operator == "ilike" &&
      clauses.pattern->kind == ast::ExpressionKind::String) {
    std::erase_if(columns, [&](const SourceColumn& column) {
      return !matches_wildcards(to_lower(column.name), to_lower(clauses.pattern->text));
    });
  } else if (clauses.pattern != nullptr) {
    scope.get_origin(star.span).reject_unsupported("* " + to_upper(clauses.pattern_operator));
  }
  for (const ast::Identifiers& name : clauses.exclude) {
    for (const std::size_t index : std::views::reverse(find_indexes(name.back()))) {
      columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
  for (const ast::SelectItem& item : clauses.replace) {
    const TypedSql value = translate_expression(scope, *item.expression);
    for (const std::size_t index : find_indexes(*item.alias)) {
      columns[index] = {.name = columns[index].name, .value = value};
    }
  }
  std::vector<std::pair<std::size_t, std::string>> new_names;  // Two columns may swap names.
  for (const ast::StarRename& rename : clauses.rename) {
    for (const std::size_t index : find_indexes(rename.column.back())) {
      new_names.emplace_back(index, fold_name(rename.new_name));
    }
  }
  for (auto& [index, name] : new_names) {
    columns[index].name = std::move(name);
  }
}

}  // namespace

TypedSql resolve_column(Scope& scope, const ast::Identifiers& name, ast::Span span) {
  for (Scope* current = &scope; current != nullptr;
       current = current->hides_parent_names ? nullptr : current->parent) {
    if (std::optional<TypedSql> value = name.size() == 1 ? find_unqualified(*current, name[0], span)
                                                         : find_qualified(*current, name, span)) {
      return std::move(*value);
    }
  }
  const Origin origin = scope.get_origin(span);
  if (name.size() > 1 && fold_name(name.back()) == "NEXTVAL") {
    return origin.reject_unsupported("sequence");
  }
  return origin.reject_invalid("unknown column",
                               fmt::format("invalid identifier '{}'", render_snowflake_name(name)));
}

TypedSql resolve_parameter(Scope& scope, const ast::Expression& parameter) {
  const Origin origin = scope.get_origin(parameter.span);
  const std::string& text = parameter.text;
  if (!text.starts_with('$')) {
    return origin.reject_unsupported("bind parameter");
  }
  std::size_t position = 0;
  if (std::from_chars(text.data() + 1, text.data() + text.size(), position).ec != std::errc()) {
    const auto& variables = scope.context.session->variables;
    const auto variable = variables.find(to_upper(text.substr(1)));
    return variable != variables.end()
               ? variable->second
               : origin.reject_missing("unknown variable",
                                       fmt::format("session variable {} does not exist", text));
  }
  const Source* source = parameter.name.empty() ? nullptr : scope.find_source(parameter.name);
  if (source != nullptr ? source->is_open : scope.has_open_source()) {
    return {.sql = fmt::format("#{}", position)};
  }
  const std::vector<SourceColumn>& columns = source != nullptr ? source->columns : scope.columns;
  if (position == 0 || position > columns.size() ||
      (source == nullptr && !parameter.name.empty())) {
    return origin.reject_invalid("unknown column", fmt::format("invalid identifier '{}'", text));
  }
  return scope.use_column(columns[position - 1], parameter.span);
}

void translate_entry(Scope& scope, SelectEntry& entry) {
  if (entry.value) {
    return;
  }
  const int aggregate_count = scope.aggregate_count;
  const int window_count = scope.window_count;
  entry.is_being_translated = true;
  entry.value = translate_expression(scope, *entry.expression);
  entry.is_being_translated = false;
  entry.has_aggregate = scope.aggregate_count > aggregate_count;
  entry.has_window = scope.window_count > window_count;
}

std::optional<ast::Identifiers> evaluate_identifier(Scope& scope, const ast::Expression& call) {
  const std::vector<TypedSql> arguments = translate_each(scope, call.operands);
  if (arguments.size() == 1 && arguments[0].type.is(TypeKind::Unknown)) {
    return std::nullopt;  // The argument has its own rejection.
  }
  try {
    const std::string text = arguments.size() == 1 ? arguments[0].constant.value_or("") : "";
    TokenCursor cursor(text, snowflake_lexical_rules);
    ast::Identifiers name = cursor.read_qualified_name();
    cursor.expect_end();
    return name;
  } catch (const ParseException&) {
    scope.get_origin(call.span).reject_unsupported(
        "IDENTIFIER", "the argument must be a literal or a variable that contains a name");
    return std::nullopt;
  }
}

StarExpansion expand_star(Scope& scope, const ast::Expression& star) {
  const Source* source = star.name.empty() ? nullptr : scope.find_source(star.name);
  if (source == nullptr && !star.name.empty()) {
    scope.get_origin(star.span).reject_invalid(
        "unknown table alias",
        fmt::format("no table is named '{}'", render_snowflake_name(star.name)));
    return {.is_open = true};
  }
  StarExpansion expansion{.is_open = source != nullptr ? source->is_open : scope.has_open_source()};
  std::vector<SourceColumn> columns = source != nullptr ? source->columns : scope.columns;
  if (star.star != nullptr) {
    apply_star_clauses(scope, star, expansion.is_open, columns);
  }
  for (const SourceColumn& column : columns) {
    expansion.columns.push_back(
        {.name = column.name, .value = scope.use_column(column, star.span)});
  }
  return expansion;
}

}  // namespace drumlin::translation
