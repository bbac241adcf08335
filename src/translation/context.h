#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parser/ast.h"
#include "translation/translate.h"

namespace drumlin::translation {

/// The inputs and the accumulated diagnostics of one translation.
class Context {
 public:
  Context(const Session& current_session, const Catalog& current_catalog)
      : session(&current_session), catalog(&current_catalog) {}

  void add_rejection(Rejection rejection);
  /// Moves the rejections, sorted and without duplicates, and the databases into `translation`.
  void complete_translation(Translation& translation);

  /// Qualifies a name of one to three parts by the session's database and schema.
  ObjectName qualify_name(const ast::Identifiers& name) const;
  /// Returns the name under which DuckDB stores the relation `name`.
  ObjectName get_stored_name(const ObjectName& name) const;
  /// Renders a stored name, and records its database.
  std::string render_name(const ObjectName& name);

  const Session* session;
  const Catalog* catalog;
  const ast::SyntaxTree* tree = nullptr;  ///< The text that is being translated.
  /// While the body of a SQL function is translated, the outermost call. Rejections point to it.
  std::optional<ast::Span> call_span;
  int function_depth = 0;

 private:
  std::vector<Rejection> rejections_;
  std::set<std::string> databases_;
};

/// The construct for which SQL is generated. Each `reject_` function records a rejection at `span`,
/// and returns a placeholder of the type Unknown, so that translation finds the other rejections.
struct Origin {
  Context& context;
  ast::Span span;

  TypedSql reject_unsupported(std::string construct, std::string_view reason = "") const;
  TypedSql reject_invalid(std::string construct, std::string message) const;
  /// For a table, function or variable that an earlier statement may still create.
  TypedSql reject_missing(std::string construct, std::string message) const;
  /// Records that the generated SQL depends on a type that is not known.
  void require_type() const;
};

/// Returns the stored form of `identifier`: in upper case unless it is quoted.
std::string fold_name(const ast::Identifier& identifier);
std::string quote_name(std::string_view name);

}  // namespace drumlin::translation
