#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"

// Classifies one statement of any dialect by its keywords.
namespace drumlin {

enum class SqlCommand : std::uint8_t {
  Query,
  Inspect,  ///< `show`, `describe`, `explain`, `summarize` or `list`.
  Insert,
  Update,
  Delete,
  Merge,
  Truncate,
  Copy,  ///< Also `put`.
  Create,
  Alter,
  Drop,
  Annotate,  ///< `grant`, `revoke` or `comment`.
  Begin,
  Commit,
  Rollback,
  Savepoint,  ///< Also `release` and `rollback to`.
  Set,        ///< Also `reset` and `unset`.
  Use,
  Load,     ///< Of an extension.
  Prepare,  ///< Also `pragma`. Both leave state in the connection, and may write.
  Execute,
  Other,  ///< May do anything, as `call` and a block of statements do.
};

/// The parts of a qualified name, as written and with any quotes.
using SqlName = std::vector<std::string_view>;

/// Refers to the text of the statement.
struct StatementSummary {
  bool is_dml() const;
  bool is_ddl() const;
  /// Whether the command is Begin, Commit or Rollback.
  bool controls_transaction() const;
  bool ends_transaction() const;
  /// Whether the statement may change a setting or create a temporary object on its connection.
  bool may_alter_connection() const;
  /// Whether a warehouse without transactional DDL may commit an open transaction before it.
  bool may_commit_implicitly() const;

  SqlCommand command = SqlCommand::Other;
  bool is_chained = false;    ///< `commit and chain` begins another transaction.
  bool is_two_phase = false;  ///< `prepare transaction`, whose transaction outlives the connection.
  bool is_temporary = false;  ///< It creates a temporary object.
  /// For DDL and `use`, the keyword after the modifiers, in lower case: `table`, `session`.
  std::string object_type;
  /// The tables or views that DML or DDL changes, including a new name. Empty if they are unknown.
  std::vector<SqlName> targets;
  std::string_view remainder;  ///< The text after the command and the object type.
};

/// Reads only the start of `statement`.
StatementSummary classify_statement(std::string_view statement, LexicalRules rules);

/// Whether `statement` contains another statement that writes, as a data-modifying CTE,
/// `select into` and `explain analyze` do.
bool contains_nested_write(std::string_view statement, LexicalRules rules);

/// Returns false only for queries, transaction control and inspections without a nested write.
bool may_write_rows(std::string_view statement, LexicalRules rules);

/// Returns `statement` from its first token that is neither whitespace nor a comment.
std::string_view strip_leading_comments(std::string_view statement, LexicalRules rules);

}  // namespace drumlin
