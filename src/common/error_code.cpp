#include "common/error_code.h"

#include <utility>

namespace drumlin {

std::string_view get_error_code_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::None:
      return "";
    case ErrorCode::OutcomeUnknown:
      return "outcome_unknown";
    case ErrorCode::ReadOnlyConnection:
      return "read_only_connection";
    case ErrorCode::SqlSyntax:
      return "sql_syntax";
    case ErrorCode::UndefinedValue:
      return "undefined_value";
    case ErrorCode::MissingEnvironmentVariable:
      return "missing_environment_variable";
    case ErrorCode::DuplicateKey:
      return "duplicate_key";
    case ErrorCode::NullKey:
      return "null_key";
    case ErrorCode::NullEventTime:
      return "null_event_time";
    case ErrorCode::LossyCast:
      return "lossy_cast";
    case ErrorCode::SchemaChanged:
      return "schema_changed";
    case ErrorCode::EmptyBatch:
      return "empty_batch";
    case ErrorCode::InvalidHistory:
      return "invalid_history";
    case ErrorCode::HistoryProtected:
      return "history_protected";
    case ErrorCode::DependentObjects:
      return "dependent_objects";
    case ErrorCode::AmbiguousFile:
      return "ambiguous_file";
    case ErrorCode::InvalidFile:
      return "invalid_file";
    case ErrorCode::DuplicateFile:
      return "duplicate_file";
    case ErrorCode::ChangedFile:
      return "changed_file";
    case ErrorCode::UnknownColumn:
      return "unknown_column";
    case ErrorCode::AmbiguousColumn:
      return "ambiguous_column";
    case ErrorCode::ColumnCountMismatch:
      return "column_count_mismatch";
    case ErrorCode::ContractMismatch:
      return "contract_mismatch";
    case ErrorCode::UnmaintainableQuery:
      return "unmaintainable_query";
    case ErrorCode::UntranslatableSql:
      return "untranslatable_sql";
    case ErrorCode::RenameConflict:
      return "rename_conflict";
    case ErrorCode::UndoConflict:
      return "undo_conflict";
    case ErrorCode::PythonFailure:
      return "python_failure";
  }
  std::unreachable();
}

}  // namespace drumlin
