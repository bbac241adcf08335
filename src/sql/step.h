#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sql/column.h"
#include "sql/relation.h"
#include "value/value.h"

// Each Step is one change to the warehouse. Planners produce steps, and dialects render them as
// SQL.
namespace drumlin {

struct CreateSchema {
  Relation schema;
};

struct DropSchema {
  Relation schema;
};

/// The columns and constraints of a table that has a contract or is created empty.
struct TableDefinition {
  Columns columns;
  std::vector<std::string>
      column_constraints;  ///< SQL by column index; may be shorter than `columns`.
  std::vector<std::string> table_constraints;
  /// Each column's name as the user wrote it. If empty, the names in `columns` are quoted.
  std::vector<std::string> source_names;
};

struct CreateTable {
  Relation table;
  std::string query;           ///< If empty, an empty table is created from `definition`.
  TableDefinition definition;  ///< If it has no columns, `query` determines them.
  bool temporary = false;
  bool replace = false;
  bool if_not_exists = false;
  Value settings;  ///< The node's config. Each dialect reads the keys that it supports.
  /// The table that the new table will replace. `settings` may request a copy of its grants.
  std::optional<Relation> replaced_table{};
};

/// Replaces a table with one that shares the storage of `source`.
struct CloneTable {
  Relation table;
  Relation source;
  Value settings;
  bool temporary = false;
};

/// Exchanges the names of two tables atomically.
struct SwapTables {
  Relation table;
  Relation other;
};

struct CreateView {
  Relation view;
  std::string query;
  bool replace = false;
  Value settings;
  /// Every column's name and comment, if the warehouse cannot set comments later; otherwise empty.
  std::vector<std::pair<std::string, std::string>> column_comments{};
};

/// Does nothing if `relation` does not exist.
struct DropRelation {
  Relation relation;
};

struct RenameRelation {
  Relation from;
  Relation to;
};

struct AddColumn {
  Relation table;
  Column column;
};

struct DropColumn {
  Relation table;
  Column column;
};

struct RenameColumn {
  Relation table;
  Column from;
  Column to;
};

/// Changes the type of the column to `column.type`.
struct RetypeColumn {
  Relation table;
  Column column;
};

struct InsertRows {
  Relation table;
  Columns columns;
  std::string query;
};

/// Deletes the rows that satisfy `condition`, or all rows if it is empty.
struct DeleteRows {
  Relation table;
  std::string condition;
  std::string alias{};  ///< Of `table`. If empty, `condition` uses the table's name.
};

struct Assignment {
  Column column;
  std::string value;
};

/// `"a" = x, "b" = y`.
std::string render_assignments(const std::vector<Assignment>& assignments);

/// One `WHEN` of a merge.
struct MergeClause {
  std::string when;    ///< `matched`, `not matched and ...`
  std::string action;  ///< `update set ...`, `delete`
};

/// dbt's aliases for the stored row and the batch's row in conditions.
inline constexpr const char* stored_alias = "DBT_INTERNAL_DEST";
inline constexpr const char* batch_alias = "DBT_INTERNAL_SOURCE";

/// Deletes the stored rows that match any row of `source`, a relation or a parenthesized query.
struct DeleteMatches {
  Relation table;
  std::string alias;  ///< Of `table`. If empty, `condition` uses the table's name.
  std::string source;
  std::string condition;
};

/// Updates the stored rows that match a row of `source`.
struct UpdateMatches {
  Relation table;
  std::string source;
  std::string condition;
  std::vector<Assignment> assignments;
};

struct MergeRows {
  Relation table;
  std::string source;
  std::string condition;
  std::vector<MergeClause> clauses;
};

/// Sets the comment of `column`, or of `relation` if `column` is empty.
struct SetComment {
  Relation relation;
  std::string column;
  std::string text;
};

using Step =
    std::variant<CreateSchema, DropSchema, CreateTable, CreateView, DropRelation, RenameRelation,
                 AddColumn, DropColumn, RetypeColumn, InsertRows, DeleteRows, DeleteMatches,
                 UpdateMatches, MergeRows, SetComment, CloneTable, SwapTables, RenameColumn>;

/// Returns the table whose rows `step` changes, or null for a DDL step.
const Relation* get_written_table(const Step& step);

}  // namespace drumlin
