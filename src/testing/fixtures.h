#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sql/column.h"
#include "sql/syntax.h"
#include "value/value.h"

// Renders the input and expected rows of a unit test as SQL. Reads no database.
namespace drumlin {

/// Returns the `columns` that any of `rows` names, ignoring case. Throws for an unknown name;
/// `owner` identifies the fixture in the error message.
Columns find_fixture_columns(const List& rows, const Columns& columns, std::string_view owner);

/// Returns the SQL that casts the string literal `literal` to `type`.
using TextCast = std::function<std::string(const std::string& literal, const std::string& type)>;

/// Returns a query for `rows`, which are dicts, cast to the types of `columns`. Omitted values are
/// null.
std::string render_fixture_query(const Syntax& syntax, const List& rows, const Columns& columns,
                                 const TextCast& cast_text);

}  // namespace drumlin
