#include "translation/templates.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace drumlin::translation {
namespace {

/// The length above which repeating an expression costs more than binding it.
constexpr std::size_t max_repeated_length = 64;

/// Calls `on_text` for each literal part of `text`, and `on_value` with the index of each value
/// that a placeholder refers to.
template <typename OnText, typename OnValue>
void scan_template(std::string_view text, std::size_t value_count, const ClauseSql& clauses,
                   OnText on_text, OnValue on_value) {
  while (!text.empty()) {
    const std::size_t special = std::min(text.find_first_of("$'\"{"), text.size());
    std::size_t length = std::max<std::size_t>(special, 1);
    if (special == 0 && text[0] == '$') {
      length = std::min(text.find_first_not_of("0123456789", 1), text.size());
      const std::size_t first =
          length > 1 ? std::stoul(std::string(text.substr(1, length - 1))) : 1;
      const bool is_range = text.substr(length).starts_with('*');
      for (std::size_t number = first; number <= (is_range ? value_count : first); ++number) {
        on_text(number > first ? ", " : "");
        on_value(number - 1);
      }
      text.remove_prefix(length + (is_range ? 1 : 0));
      continue;
    }
    if (special == 0 && text[0] != '{') {
      length = std::min(text.find(text[0], 1), text.size() - 1) + 1;
    }
    std::string_view replacement = text.substr(0, length);
    for (const auto& [name, sql] :
         {std::pair<std::string_view, std::string_view>("{distinct}", clauses.distinct),
          {"{order}", clauses.order},
          {"{nulls}", clauses.nulls},
          {"{over}", clauses.over}}) {
      if (text.starts_with(name)) {
        replacement = sql;
        length = name.size();
      }
    }
    on_text(replacement);
    text.remove_prefix(length);
  }
}

/// Whether every expansion of `text` is one name, literal, call or parenthesized group.
bool is_atomic(std::string_view text) {
  if (text.ends_with("{over}")) {
    text.remove_suffix(std::string_view("{over}").size());
  }
  int depth = 0;
  char quote = 0;
  for (const char character : text) {
    if (quote != 0) {
      quote = character == quote ? '\0' : quote;
    } else if (character == '\'' || character == '"') {
      quote = character;
    } else if (character == '(' || character == '[') {
      ++depth;
    } else if (character == ')' || character == ']') {
      --depth;
    } else if (depth == 0 && std::isalnum(static_cast<unsigned char>(character)) == 0 &&
               character != '_' && character != '$') {
      return false;
    }
  }
  return true;
}

/// Whether `value` is a literal, a column or a lambda parameter.
bool is_trivial(const TypedSql& value) {
  return value.constant || !value.sql.contains('(') ||
         (value.sql.starts_with('"') && value.sql.ends_with('"'));
}

/// Whether DuckDB rejects `value` in the body of a lambda.
bool is_invalid_in_lambda(const TypedSql& value) {
  return !is_trivial(value) && (value.sql.contains("select ") || value.sql.contains(" over ("));
}

std::string substitute_values(std::string_view text, std::span<const std::string_view> values,
                              const ClauseSql& clauses) {
  std::string sql;
  scan_template(
      text, values.size(), clauses, [&](std::string_view part) { sql += part; },
      [&](std::size_t index) { sql += index < values.size() ? values[index] : "null"; });
  return sql;
}

std::vector<std::string_view> get_value_texts(std::span<const TypedSql> values) {
  std::vector<std::string_view> texts;
  texts.reserve(values.size());
  for (const TypedSql& value : values) {
    texts.emplace_back(value.sql);
  }
  return texts;
}

/// Returns the indexes of the values that must be evaluated outside the template.
std::vector<std::size_t> find_bound_values(std::string_view text,
                                           std::span<const TypedSql> values) {
  std::vector<int> use_counts(values.size());
  scan_template(
      text, values.size(), {}, [](std::string_view) {},
      [&](std::size_t index) {
        if (index < use_counts.size()) {
          ++use_counts[index];
        }
      });
  // `try` must not catch the errors of a value, and a lambda may evaluate its body many times.
  const bool has_try = text.contains("try(");
  const bool has_lambda = text.contains("lambda ");
  const auto is_bound = [&](std::size_t index) {
    const TypedSql& value = values[index];
    return (use_counts[index] > 1 && needs_binding(value)) || (has_try && !is_trivial(value)) ||
           (has_lambda && value.is_volatile);
  };
  bool is_in_lambda = has_lambda;
  for (std::size_t index = 0; index < values.size(); ++index) {
    is_in_lambda = is_in_lambda || (use_counts[index] > 0 && is_bound(index));
  }
  std::vector<std::size_t> indexes;
  for (std::size_t index = 0; is_in_lambda && index < values.size(); ++index) {
    if (use_counts[index] > 0 && (is_bound(index) || is_invalid_in_lambda(values[index]))) {
      indexes.push_back(index);
    }
  }
  return indexes;
}

}  // namespace

TypedSql expand_template(std::string_view duckdb_template, const Type& type,
                         std::span<const TypedSql> values) {
  const std::vector<std::size_t> bound_indexes = find_bound_values(duckdb_template, values);
  if (bound_indexes.empty()) {
    return expand_aggregate_template(duckdb_template, type, values, {});
  }
  // A template may contain an earlier expansion, whose parameters must not shadow these.
  std::string prefix = "_a";
  while (duckdb_template.contains("lambda " + prefix)) {
    prefix += 'a';
  }
  std::vector<std::string> parameters;
  parameters.reserve(bound_indexes.size());  // `texts` refers to the elements.
  std::vector<std::string_view> texts = get_value_texts(values);
  std::vector<std::string_view> arguments;
  for (const std::size_t index : bound_indexes) {
    arguments.push_back(texts[index]);
    texts[index] = parameters.emplace_back(prefix + std::to_string(index + 1));
  }
  return combine_values(
      fmt::format("invoke(lambda {}: {}, {})", fmt::join(parameters, ", "),
                  substitute_values(duckdb_template, texts, {}), fmt::join(arguments, ", ")),
      type, values);
}

TypedSql expand_template(std::string_view duckdb_template, const Type& type,
                         std::initializer_list<TypedSql> values) {
  return expand_template(duckdb_template, type, std::span(values.begin(), values.size()));
}

TypedSql expand_aggregate_template(std::string_view duckdb_template, const Type& type,
                                   std::span<const TypedSql> values, const ClauseSql& clauses) {
  std::string sql = substitute_values(duckdb_template, get_value_texts(values), clauses);
  return combine_values(is_atomic(duckdb_template) ? std::move(sql) : '(' + sql + ')', type,
                        values);
}

bool needs_binding(const TypedSql& value) {
  return value.is_volatile || (!is_trivial(value) && (value.sql.size() > max_repeated_length ||
                                                      value.sql.contains("select ")));
}

std::string join_sql(std::span<const TypedSql> values, std::string_view separator) {
  return fmt::to_string(fmt::join(get_value_texts(values), separator));
}

TypedSql combine_values(std::string sql, const Type& type, std::span<const TypedSql> operands) {
  return {.sql = std::move(sql),
          .type = type,
          .is_volatile = std::ranges::any_of(operands, &TypedSql::is_volatile)};
}

}  // namespace drumlin::translation
