#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/column.h"
#include "sql/helper_names.h"
#include "sql/syntax.h"
#include "value/value.h"

namespace drumlin {

/// A column or an expression.
struct KeyPart {
  std::string source_text;
  bool nullable =
      false;  ///< Whether null must match null, because the batch has a null in this part.
};

/// The expressions that identify rows or partitions. Empty for a model with no key.
using Key = std::vector<KeyPart>;

/// Parses `entries`, each of which is a column, an expression, or a comma-separated list of those.
Key parse_key(std::span<const std::string> entries);

/// Parses a key that a macro supplies: one such entry, a list of them, or a falsy value for no key.
Key parse_key_value(const Value& value);

/// The key as the user wrote it, for messages.
std::string format_key_label(const Key& key);

/// Returns the column named `source_text`, quoted or not, ignoring case. Otherwise throws an error
/// that names `setting`.
const Column& require_column(std::string_view setting, std::string_view source_text,
                             std::span<const Column> columns);

/// Returns the SQL for each part of `key` over a relation with `columns`.
std::vector<std::string> render_key_expressions(const Key& key, std::span<const Column> columns);

/// Like `render_key_expressions`, with each column qualified by `alias`.
std::vector<std::string> render_qualified_key(const Syntax& syntax, const Key& key,
                                              std::span<const Column> columns,
                                              std::string_view alias);

/// The columns that the parts of `key` name or use in an expression.
Columns find_key_columns(const Key& key, std::span<const Column> columns);

/// Returns the column names that `render_key_select_list` assigns, qualified by `alias` unless it
/// is empty.
std::vector<std::string> get_key_part_names(const Key& key, std::string_view alias = "",
                                            const HelperNames& names = {});

/// Returns a select list of `expressions`, named as by `get_key_part_names`.
std::string render_key_select_list(std::span<const std::string> expressions,
                                   const HelperNames& names = {});

/// Returns the condition that the key expressions `left` and `right` are equal.
std::string render_key_equality(const Syntax& syntax, const Key& key,
                                std::span<const std::string> left,
                                std::span<const std::string> right);

}  // namespace drumlin
