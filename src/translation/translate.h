#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parser/ast.h"
#include "translation/types.h"

// Translates Snowflake SQL to DuckDB SQL that computes the same values. It reads no database.
namespace drumlin::translation {

/// A fully qualified name. Unquoted parts are folded to upper case.
struct ObjectName {
  std::string database;
  std::string schema;
  std::string name;

  auto operator<=>(const ObjectName&) const = default;
};

struct StoredColumn {
  std::string name;
  std::string duckdb_type;  ///< Empty if it is not known.
};

/// The objects that a statement may refer to.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Returns nullopt if the table or view does not exist or its columns are not known.
  virtual std::optional<std::vector<StoredColumn>> find_columns(const ObjectName& table) const = 0;
  /// Returns the Snowflake `create function` statement of each overload of `function`.
  virtual std::vector<std::string> find_functions(const ObjectName& /*function*/) const {
    return {};
  }
};

/// A translated expression.
struct TypedSql {
  /// DuckDB SQL that is safe as the operand of any operator: compound text is in parentheses.
  std::string sql;
  Type type;
  /// The value of a Text, Number or Boolean literal, or the canonical name of a date part.
  std::optional<std::string> constant;
  bool is_volatile = false;
};

/// The state of a Snowflake session that affects translation.
struct Session {
  std::string database;
  std::string schema = "PUBLIC";
  std::string time_zone = "UTC";  ///< DuckDB's `TimeZone` setting must have the same value.
  std::string user;
  std::string role;
  std::string warehouse;
  std::map<std::string, TypedSql> variables;  ///< By upper-case name.
  /// The temporary tables and views. DuckDB stores each as `temp.main.NAME`.
  std::set<ObjectName> temporary_relations;
};

enum class RejectionKind : std::uint8_t {
  Unsupported,   ///< No rule gives Snowflake's value.
  Invalid,       ///< A syntax, name or type error.
  UnknownTable,  ///< `Catalog::find_columns` returned nullopt. No error if the table is built
                 ///< later.
  NeedsType,     ///< Depends on the columns of an unknown table. No error until it is executed.
};

struct Rejection {
  RejectionKind kind = RejectionKind::Unsupported;
  std::string construct;  ///< A short name by which rejections are grouped: `function PARSE_XML`.
  std::string message;
  ast::Span span;  ///< In the Snowflake text.

  /// Whether the statement is rejected whatever columns the unknown tables have.
  bool is_definite() const { return kind <= RejectionKind::Invalid; }
};

struct OutputColumn {
  std::string name;
  Type type;
};

enum class StatementKind : std::uint8_t {
  Query,           ///< Also `show` and `describe`.
  Modification,    ///< `insert`, `update`, `delete`, `merge` or `truncate` of `target`.
  Definition,      ///< `create`, `alter` or `drop` of the table, view or schema `target`.
  Transaction,     ///< `sql` is `begin`, `commit` or `rollback`.
  SessionChange,   ///< `use`, `set`, `unset` or `alter session`. Has `session`.
  CreateDatabase,  ///< The caller attaches `target.database`. `sql` is empty.
  DropDatabase,    ///< The caller removes `target.database`. `sql` is empty.
  CreateFunction,  ///< The caller stores the statement for `find_functions`. `sql` is empty.
  DropFunction,    ///< The caller removes the stored statement. `sql` is empty.
  NoOperation,     ///< Has no local meaning, such as `grant`. `sql` is empty.
};

struct Translation {
  StatementKind kind = StatementKind::Query;
  /// DuckDB SQL, in which every table name is fully qualified. It may be several statements unless
  /// `kind` is Query. It must not be executed unless `rejections` is empty.
  std::string sql;
  std::vector<Rejection> rejections;  ///< All of them, in source order.
  /// The result columns of a query, or one for each translated expression. Empty if not known.
  std::vector<OutputColumn> columns;
  std::set<std::string> databases;  ///< The databases that `sql` names.
  ObjectName target;
  std::string function_signature;     ///< Identifies an overload of `target`: `(NUMBER, VARCHAR)`.
  bool has_existence_clause = false;  ///< `if exists` or `if not exists`
  bool replaces_existing = false;     ///< `or replace`
  std::optional<Session> session;     ///< The session after `sql` has been executed.
};

/// Translates one statement of any kind.
Translation translate_statement(std::string_view sql, const Session& session,
                                const Catalog& catalog);

/// A table whose columns an expression from a setting may refer to.
struct ExpressionSource {
  std::string alias;  ///< Empty if references are unqualified.
  std::vector<StoredColumn> columns;
};

/// Translates a comma-separated list of expressions from a setting, such as `unique_key`.
Translation translate_expressions(std::string_view sql, std::span<const ExpressionSource> sources,
                                  const Session& session, const Catalog& catalog);

/// Returns the DuckDB type for a Snowflake type name, or nullopt if it has none.
std::optional<std::string> translate_type(std::string_view type_name);

}  // namespace drumlin::translation
