#pragma once

#include <cstdint>
#include <string_view>

namespace drumlin {

/// Identifies the cause of an Error, so that neither code nor tests depend on its message.
enum class ErrorCode : std::uint8_t {
  None,
  OutcomeUnknown,      ///< The connection was lost during a commit, which may have succeeded.
  ReadOnlyConnection,  ///< A read-only command sent a statement that would write.
  SqlSyntax,           ///< The warehouse could not parse a statement.
  UndefinedValue,      ///< A template used an undefined value.
  MissingEnvironmentVariable,
  DuplicateKey,
  NullKey,
  NullEventTime,
  LossyCast,
  SchemaChanged,
  EmptyBatch,
  InvalidHistory,    ///< A snapshot's stored table is inconsistent.
  HistoryProtected,  ///< A node would replace a snapshot's table.
  DependentObjects,
  AmbiguousFile,
  InvalidFile,
  DuplicateFile,
  ChangedFile,
  UnknownColumn,
  AmbiguousColumn,
  ColumnCountMismatch,  ///< The operands of a set operation have different widths.
  ContractMismatch,
  UnmaintainableQuery,  ///< `refresh_mode: incremental` is impossible for the query.
  UntranslatableSql,
  RenameConflict,
  UndoConflict,
  PythonFailure,
};

/// The documented name of `code` in run_results.json, such as `duplicate_key`. Empty for `None`.
std::string_view get_error_code_name(ErrorCode code);

}  // namespace drumlin
