#include "commands/plan/planned_query.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/translation.h"
#include "analysis/relation_key.h"
#include "compiler/compile_node.h"
#include "sql/binder/bind.h"

namespace drumlin {

std::string PlannedQuery::render_sql() {
  if (inputs_.reshaped == nullptr && inputs_.unbuilt == nullptr) {
    return render_query(run_);
  }
  using Existence = PredictedRelation::Existence;
  TemplateSession templates(dialect_, &run_.session, [&](const Relation& relation) {
    PredictedRelation predicted = relations_.predict_relation(run_.node, relation);
    predicted.schema = to_source_schema(run_.session.get_dialect(), predicted.schema);
    if (predicted.node == nullptr && !run_.session.find_relation(relation)) {
      predicted.existence = Existence::Absent;
    }
    return predicted;
  });
  NodeRun planned_run(run_.scope, run_.node, templates.get_session());
  planned_run.context.set_incremental(run_.context.is_incremental());
  std::string sql = render_query(planned_run);
  // An ephemeral parent is rendered once, possibly for another node.
  if (planned_run.context.get_ephemeral_parents().empty()) {
    is_render_exact_ =
        templates.has_exact_answers(run_.scope.project, run_.scope.manifest, run_.node);
  }
  return sql;
}

bool PlannedQuery::may_render_differently() const {
  return is_render_exact_ ? !*is_render_exact_ : is_introspective(run_.scope, run_.node);
}

void PlannedQuery::confirm_reshaped_parents() {
  const auto keeps_columns = [&](const Node* parent) {
    const SchemaPointer planned = relations_.predict_relation(run_.node, parent->relation).schema;
    return planned != nullptr && relations_.is_placeholder(*parent) &&
           planned->columns == run_.session.get_columns(parent->relation);
  };
  try {
    if (!inputs_.replaced.empty() && std::ranges::all_of(inputs_.replaced, keeps_columns)) {
      inputs_.reshaped = nullptr;
    }
  } catch (const Error&) {
    run_.session.check_cancellation();  // Otherwise a stored view is no longer valid.
  }
}

void PlannedQuery::set_sql(std::string_view sql) {
  sql_ = strip_terminator(sql, dialect_.get_lexical_rules());
}

std::string PlannedQuery::render_runnable_sql() {
  if (const std::optional<std::string> sql = relations_.substitute_parents(sql_, inputs_)) {
    return translate_query(run_.session, relations_.prepend_parents(*sql, inputs_));
  }
  // An opaque query can only read its parents as they are stored.
  confirm_reshaped_parents();
  inputs_.unbuilt = inputs_.unbuilt != nullptr ? inputs_.unbuilt : inputs_.reshaped;
  inputs_.changing = inputs_.replaced.front();
  inputs_.replaced.clear();
  return translate_query(run_.session, sql_);
}

std::expected<ParsedQuery, ParseFailure> PlannedQuery::parse_for_binding() const {
  // The planned relations have the types of the executing dialect, which the binder would not get.
  return is_translating(run_.session) ? std::unexpected(ParseFailure())
                                      : parse_query(sql_, dialect_);
}

SchemaLookup PlannedQuery::make_lookup(bool is_cautious) {
  return [this, is_cautious](const ast::Identifiers& name) -> SchemaPointer {
    const std::optional<Relation> relation = to_named_relation(name, dialect_);
    if (!relation || (is_cautious && relations_.may_change_unplanned(run_.node, *relation))) {
      return nullptr;
    }
    if (SchemaPointer planned = relations_.predict_relation(run_.node, *relation).schema) {
      return planned;
    }
    try {
      return relations_.find_stored_schema(run_.session, *relation);
    } catch (const Error&) {
      return nullptr;  // The warehouse reports it for the query.
    }
  };
}

Columns PlannedQuery::describe_columns() {
  std::optional<AcceptedConstructs::Signatures> signatures;
  TableSchema inferred;
  if (const auto parsed = parse_for_binding(); parsed && !run_.get_config().sql_header) {
    const BoundQuery query = bind_query(*parsed, dialect_, make_lookup(false));
    inferred = get_output_schema(query);
    signatures = inferred.is_open ? std::nullopt : compute_signatures(query);
  }
  if (signatures && accepted_constructs_.contains_all(*signatures)) {
    return std::move(inferred.columns);
  }
  Columns columns = run_.session.describe_query(render_runnable_sql());
  if (signatures && columns == inferred.columns) {
    accepted_constructs_.add_signatures(*signatures);
  }
  return columns;
}

SchemaPointer PlannedQuery::infer_schema() {
  const auto parsed = parse_for_binding();
  return std::make_shared<const TableSchema>(
      parsed && !may_render_differently()
          ? get_output_schema(bind_query(*parsed, dialect_, make_lookup(true)))
          : TableSchema{.is_open = true});
}

std::optional<Error> PlannedQuery::find_certain_error() {
  const auto parsed = parse_for_binding();
  if (!parsed || may_render_differently()) {
    return std::nullopt;
  }
  const BoundQuery query = bind_query(*parsed, dialect_, make_lookup(true));
  if (query.diagnostics.empty()) {
    return std::nullopt;
  }
  const BindingDiagnostic& first = query.diagnostics.front();
  return Error(first.message)
      .with_hint(first.suggestion.empty() ? ""
                                          : fmt::format("did you mean '{}'?", first.suggestion));
}

bool is_introspective(const RunScope& scope, const Node& node) {
  std::vector<std::string> templates = {node.raw_code};
  for (const Node* parent : get_read_parents(scope.manifest, node)) {
    if (parent->is_ephemeral()) {
      templates.push_back(parent->raw_code);
    }
  }
  return TemplateWords(scope.project.macros, std::move(templates)).may_query_warehouse();
}

}  // namespace drumlin
