#pragma once

#include <string>

#include "context/template_values.h"

namespace drumlin {

/// A relation, and how a query is to read it.
struct Reference {
  Relation relation;
  std::string
      substitute_sql;  ///< SQL that replaces the relation's name, such as a call that reads a file.
  bool has_zero_limit = false;
  std::string condition;  ///< A row filter, or empty to read all rows.
};

Value make_reference_value(Reference reference);
/// Throws if `value` is not a relation.
const Reference& to_reference(const Value& value);

/// Returns `api.Relation`, whose `create` method applies `quoting`.
Value make_relation_class(Quoting quoting);

/// Converts a part of a relation's name to a template value, which is none if `text` is empty.
Value to_text_or_none(std::string_view text);
std::string to_text_or_empty(const Value& value);

}  // namespace drumlin
