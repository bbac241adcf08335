#pragma once

#include <optional>
#include <string>

#include "adapter/translation.h"
#include "commands/plan/accepted_constructs.h"
#include "commands/plan/planned_relations.h"
#include "sql/parser/parse.h"

namespace drumlin {

/// The query of one node, read against the relations that its parents will have after the run.
class PlannedQuery {
 public:
  PlannedQuery(NodeRun& run, PlannedRelations& relations, AcceptedConstructs& accepted_constructs)
      : run_(run),
        dialect_(get_source_dialect(run.session.get_dialect())),
        relations_(relations),
        accepted_constructs_(accepted_constructs),
        inputs_(relations.get_inputs(run.node)) {}

  const PlannedInputs& get_inputs() const { return inputs_; }

  /// Renders the node. A template's catalog lookups get the planned relations.
  std::string render_sql();
  /// Whether the build may render other SQL, because a template reads what the run changes.
  bool may_render_differently() const;

  /// Clears `reshaped` in the inputs if every replaced parent keeps its stored columns. A stored
  /// view is presumed to change until then, because describing it is slow.
  void confirm_reshaped_parents();

  void set_sql(std::string_view sql);
  /// Empty until `set_sql` is called.
  const std::string& get_sql() const { return sql_; }
  /// Returns the SQL in a form that can run now, with a CTE for each replaced parent.
  std::string render_runnable_sql();

  /// Returns the columns of the query. Throws if the warehouse rejects it.
  Columns describe_columns();
  /// Returns what the binder knows about the query's columns, as an open schema if that is little.
  SchemaPointer infer_schema();
  /// Returns the first error that the binder is sure of, whatever hooks and unbuilt parents do.
  std::optional<Error> find_certain_error();

 private:
  std::expected<ParsedQuery, ParseFailure> parse_for_binding() const;
  /// If `is_cautious`, the schema of a table that a hook may change is unknown.
  SchemaLookup make_lookup(bool is_cautious);

  NodeRun& run_;
  const Dialect& dialect_;  ///< The one in which the project is written.
  PlannedRelations& relations_;
  AcceptedConstructs& accepted_constructs_;
  PlannedInputs inputs_;
  std::string sql_;
  /// Whether the templates got the answers of a build. Unset unless `render_sql` tracked them.
  std::optional<bool> is_render_exact_;
};

/// Whether the SQL of `node` may depend on the result of a query or of a catalog lookup.
bool is_introspective(const RunScope& scope, const Node& node);

}  // namespace drumlin
