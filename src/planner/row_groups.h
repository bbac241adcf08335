#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/step.h"
#include "sql/syntax.h"

// A table's rows have no ids, so a repair finds them by value. It stages a table of groups, each of
// which represents the stored rows that are equal in all fields. In addition to those fields, a
// group has
// `_drumlin_stored` (the number of such rows), `_drumlin_keep` (how many remain after the repair)
// and
// `_drumlin_untouched` (how many remain unmodified).
namespace drumlin {

inline constexpr const char* rebuilt_alias = "_drumlin_rebuilt_rows";

/// A value by which rows are compared: a column, or a part of a key.
struct Field {
  std::string label;
  std::string stored;   ///< Its SQL over `stored_alias`.
  std::string rebuilt;  ///< Its SQL over `rebuilt_alias`.
  DataType type;        ///< The type of both expressions.
  bool is_approximate = false;
  /// True for a collated key column whose exact value is in another field.
  bool has_exact_field = false;
};

using Fields = std::vector<Field>;

/// For a type that contains a UNION, `value` as text that names the member; otherwise `value`.
std::string add_union_tags(const std::string& value, const DataType& type);

/// Converts `field` to a type that supports ordering and equality, which PostgreSQL's `json` does
/// not. Text keeps its collation, as it does when a run compares keys.
Field make_comparable_field(const Syntax& syntax, Field field);

/// Like `make_comparable_field`, but text is compared byte by byte.
Field make_exact_field(const Syntax& syntax, Field field);

/// The unconverted field for a column that has one name and one type on both sides.
Field make_column_field(const Column& column);

/// Returns the column name of the field at `index` in a table of groups, or the names for `begin`
/// to `end`.
std::string get_field_name(std::size_t index);
std::vector<std::string> get_field_names(std::size_t begin, std::size_t end);

/// Returns a select list with the `side` expression of each field, named by `get_field_name`.
std::string render_field_select_list(std::span<const Field> fields, std::string Field::* side);

/// Returns the expressions that identify the group with the alias `group_alias`.
std::vector<std::string> get_match_values(const Syntax& syntax, std::span<const Field> fields,
                                          std::string_view group_alias);

/// The condition that a row of one side belongs to the group that has `match_values`.
std::string render_match(const Syntax& syntax, std::span<const Field> fields,
                         std::string Field::* side, std::span<const std::string> match_values);

/// Returns the condition that a row of `side` belongs to the group with the alias `batch_alias`.
std::string render_is_in_group(const Syntax& syntax, std::span<const Field> fields,
                               std::string Field::* side);

/// Returns SQL that is 1 if `condition` is true or empty, and 0 otherwise.
std::string render_scope_flag(std::string_view condition);

/// Stored rows that a repair is about to change.
struct RepairTarget {
  Relation table;
  Columns columns;
  Fields fields;
  std::string groups;  ///< A parenthesized query.
};

/// Selects the groups' stored rows, each with its group's counts and its row number in the group,
/// `_drumlin_copy`. These helper columns are named by `HelperNames(target.columns)`. Rows of a
/// group may differ in columns that are not fields, and are numbered in the order of those columns.
std::string render_target_rows_query(const Syntax& syntax, const RepairTarget& target);

/// The steps that delete the groups with surplus rows, and reinsert from `rows` the rows to keep.
DeleteMatches plan_group_deletion(const Syntax& syntax, const RepairTarget& target);
InsertRows plan_row_reinsertion(const RepairTarget& target, const Relation& rows);

}  // namespace drumlin
