#include "planner/key.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"
#include "sql/analysis/qualify_columns.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// Converts `(a, b)` to `a, b`. Returns any other `text` trimmed.
std::string_view strip_tuple_parentheses(std::string_view text) {
  text = trim_whitespace(text);
  if (!text.starts_with('(') || !text.ends_with(')')) {
    return text;
  }
  const std::string_view inside = text.substr(1, text.size() - 2);
  SqlLexer lexer(inside, standard_lexical_rules);
  int depth = 0;
  while (const std::optional<SqlToken> token = lexer.read_token()) {
    depth += get_depth_change(*token);
    if (depth < 0) {
      return text;
    }
  }
  return inside;
}

/// Returns null if `part` is an expression. Throws if it is a name that `columns` lacks.
const Column* find_part_column(const KeyPart& part, std::span<const Column> columns) {
  const bool is_name =
      as_identifier(part.source_text) || find_column(columns, part.source_text) != nullptr;
  return is_name ? &require_column("the key", part.source_text, columns) : nullptr;
}

std::string get_part_name(std::size_t index, const HelperNames& names) {
  return names.get_name(fmt::format("key_{}", index + 1));
}

}  // namespace

Key parse_key(std::span<const std::string> entries) {
  Key key;
  for (const std::string& entry : entries) {
    for (std::string& part :
         split_sql_list(strip_tuple_parentheses(entry), standard_lexical_rules)) {
      key.push_back({.source_text = std::move(part)});
    }
  }
  return key;
}

Key parse_key_value(const Value& value) {
  return value.is_truthy() ? parse_key(value.as_strings()) : Key();
}

std::string format_key_label(const Key& key) {
  std::string label;
  for (const KeyPart& part : key) {
    label += (label.empty() ? "" : ", ") + part.source_text;
  }
  return label;
}

const Column& require_column(std::string_view setting, std::string_view source_text,
                             std::span<const Column> columns) {
  const Column* column =
      find_column(columns, as_identifier(source_text).value_or(std::string(source_text)));
  if (column == nullptr) {
    throw Error(fmt::format("{} names '{}', which is not a column", setting, source_text))
        .with_hint("the columns are " + join_strings(get_column_names(columns), ", "));
  }
  return *column;
}

std::vector<std::string> render_key_expressions(const Key& key, std::span<const Column> columns) {
  std::vector<std::string> expressions;
  for (const KeyPart& part : key) {
    const Column* column = find_part_column(part, columns);
    expressions.push_back(column != nullptr ? column->get_quoted_name()
                                            : fmt::format("({})", part.source_text));
  }
  return expressions;
}

std::vector<std::string> render_qualified_key(const Syntax& syntax, const Key& key,
                                              std::span<const Column> columns,
                                              std::string_view alias) {
  std::vector<std::string> expressions;
  for (const KeyPart& part : key) {
    const Column* column = find_part_column(part, columns);
    expressions.push_back(
        column != nullptr
            ? render_column_list({column, 1}, alias)
            : fmt::format("({})", qualify_columns(part.source_text, columns, alias, syntax)));
  }
  return expressions;
}

Columns find_key_columns(const Key& key, std::span<const Column> columns) {
  const std::string expressions = join_strings(render_key_expressions(key, columns), ", ");
  Columns found;
  std::ranges::copy_if(columns, std::back_inserter(found), [&](const Column& column) {
    return contains_identifier(expressions, column.name);
  });
  return found;
}

std::vector<std::string> get_key_part_names(const Key& key, std::string_view alias,
                                            const HelperNames& names) {
  std::vector<std::string> parts;
  parts.reserve(key.size());
  for (std::size_t i = 0; i < key.size(); ++i) {
    parts.push_back(
        fmt::format("{}{}{}", alias, alias.empty() ? "" : ".", get_part_name(i, names)));
  }
  return parts;
}

std::string render_key_select_list(std::span<const std::string> expressions,
                                   const HelperNames& names) {
  std::string list;
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    list += fmt::format("{}{} as {}", i == 0 ? "" : ", ", expressions[i], get_part_name(i, names));
  }
  return list;
}

std::string render_key_equality(const Syntax& syntax, const Key& key,
                                std::span<const std::string> left,
                                std::span<const std::string> right) {
  std::vector<std::string> conditions;
  conditions.reserve(key.size());
  for (std::size_t i = 0; i < key.size(); ++i) {
    conditions.push_back(key[i].nullable ? syntax.render_null_safe_equality(left[i], right[i])
                                         : fmt::format("{} = {}", left[i], right[i]));
  }
  return join_strings(conditions, " and ");
}

}  // namespace drumlin
