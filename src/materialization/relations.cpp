#include <fmt/format.h>

#include "adapter/translation.h"
#include "compiler/compiled_query.h"
#include "context/contract.h"
#include "context/template_values.h"
#include "materialization/audit.h"
#include "materialization/foreign_keys.h"
#include "materialization/phases.h"
#include "materialization/schema_evolution.h"
#include "sql/expression.h"
#include "state/snapshots.h"

namespace drumlin {
namespace {

/// Returns the project's override of the macro `outer`, or else of `inner`, which `outer` wraps.
const MacroEntry* find_first_override(const Project& project, const Node& node,
                                      std::string_view outer, std::string_view inner) {
  const MacroEntry* override_macro = project.macros.find_override(node.package, outer);
  return override_macro != nullptr ? override_macro
                                   : project.macros.find_override(node.package, inner);
}

void drop_node_relation(NodeRun& run, const Relation& relation) {
  if (const MacroEntry* override_macro = run.find_macro_override("drop_relation")) {
    run.context.call_macro(*override_macro, {.positional = {make_relation_value(relation)}});
  } else {
    run.session.apply_step(DropRelation{.relation = relation});
  }
}

/// Returns the node's compiled SQL if `query` is its translation.
std::optional<std::string> find_source_query(const NodeRun& run, const std::string& query) {
  if (query != run.translated_sql) {
    return std::nullopt;
  }
  return std::string(
      strip_terminator(run.outcome.compiled_code.value(), get_source_lexical_rules(run.session)));
}

/// Returns a query in the project's dialect for the rows of `query`, which is executable SQL.
std::string render_macro_query(NodeRun& run, const std::string& query) {
  if (!is_translating(run.session)) {
    return query;
  }
  if (std::optional<std::string> source = find_source_query(run, query)) {
    return *std::move(source);
  }
  return "select * from " +
         run.session.stage_query(run.node.relation, "__dbt_source", query).relation.render_name();
}

/// Executes the SQL that the user's `macro` returns for creating `table`, and returns the table's
/// row count.
std::int64_t create_table_with_macro(NodeRun& run, const MacroEntry& macro, bool temporary,
                                     const Relation& table, const std::string& query) {
  const Arguments arguments{
      .positional = {temporary, make_relation_value(table), render_macro_query(run, query)}};
  execute_source_sql(run.session, run.context.call_macro(macro, arguments).to_str(), 0);
  return run.session.count_rows(table);
}

/// Whether the warehouse can sort rows with `columns` by `expression`. A model may set cluster keys
/// that are valid only on another warehouse, which must not make it fail.
bool can_order_by(Session& session, const std::string& expression, const Columns& columns) {
  if (const std::optional<std::string> name = as_identifier(expression)) {
    return find_column(columns, *name) != nullptr;
  }
  std::vector<std::string> nulls;
  for (const Column& column : columns) {
    nulls.push_back(fmt::format("cast(null as {}) as {}", column.type, column.get_quoted_name()));
  }
  try {
    // Uses a separate connection, because an error would abort the node's transaction.
    Session(session.get_warehouse())
        .describe_query(fmt::format("select * from (select {}) order by {}",
                                    join_strings(nulls, ", "), expression));
    return true;
  } catch (const Error&) {
    return false;
  }
}

StagedTable stage_and_describe_query(Session& session, const Relation& table,
                                     const std::string& query, Columns& reported_columns) {
  session.apply_step(
      CreateTable{.table = table, .query = query, .temporary = true, .replace = true});
  const QueryResult counted = session.execute_sql(
      fmt::format("select counted._drumlin_rows, no_rows.* from (select count(*) "
                  "as _drumlin_rows from {0}) as counted "
                  "left join (select * from {0} where false) as no_rows on true",
                  table.render_name()));
  reported_columns.assign(counted.columns.begin() + 1, counted.columns.end());
  return {.relation = table, .row_count = counted.get_scalar().as_int()};
}

/// Returns the column comments for `persist_docs`, on a warehouse that can set them only when it
/// creates the view.
std::vector<std::pair<std::string, std::string>> get_view_column_comments(
    Session& session, const Node& node, const std::string& query) {
  std::vector<std::pair<std::string, std::string>> comments;
  if (session.get_dialect().get_capabilities().alters_view_columns ||
      !node.config.get_parsed().persists_column_docs) {
    return comments;
  }
  const Columns columns = session.describe_query(query);
  for (const Column& column : columns) {
    comments.emplace_back(column.name, "");
  }
  for (const ColumnInfo& documented : node.columns) {
    if (const Column* column =
            find_column(columns, as_identifier(documented.name).value_or(documented.name))) {
      comments[static_cast<std::size_t>(column - columns.data())].second = documented.description;
    }
  }
  return comments;
}

}  // namespace

std::optional<Relation> find_replaceable_relation(const RunScope& scope, Session& session,
                                                  const Node& node) {
  return find_non_snapshot_relation(scope, session, node);
}

void reject_lossy_contract_values(Session& session, const Node& node, const Relation& staged) {
  if (!has_contract(node)) {
    return;
  }
  for (const auto& [contract_column, batch_column] :
       diff_columns(resolve_contract_columns(node, session), session.get_columns(staged)).shared) {
    if (const auto value = find_lossy_value(session, staged, batch_column, contract_column.type)) {
      throw Error(fmt::format("column {} is {} in the contract, which would not hold {} exactly",
                              contract_column.name, contract_column.type, *value))
          .with_hint("cast the column to that type in the query, or widen its data_type")
          .with_code(ErrorCode::LossyCast);
    }
  }
}

std::int64_t replace_table(NodeRun& run, const std::optional<Relation>& existing,
                           const std::string& query, const TableVerifier& verify,
                           TableDefinition definition) {
  Session& session = run.session;
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  const MacroEntry* override_macro = find_first_override(
      run.scope.project, run.node, "get_create_table_as_sql", "create_table_as");
  const bool may_be_lossy = has_contract(run.node) && !check_contract(run.node, session, query);
  TableReplacement replacement{
      .existing = existing,
      .step = {.table = table,
               .query = query,
               .definition =
                   has_contract(run.node)
                       ? build_contract_definition(run.node, session.get_dialect(), run.context)
                       : std::move(definition),
               .settings = run.node.config.get_settings()},
      .drop_relation = std::bind_front(drop_node_relation, std::ref(run)),
      .verify = verify,
      .is_full_refresh = run.context.should_full_refresh(),
      // The row count of a table model is only displayed.
      .needs_row_count = run.node.get_materialization() != "table"};
  if (override_macro != nullptr) {
    replacement.create_with_macro = [&](const CreateTable& step) {
      return create_table_with_macro(run, *override_macro, false, step.table, step.query);
    };
  }
  if (is_audit_pending(run)) {
    replacement.run_audit = [&] { audit_batch(run); };
  }
  WriteProtocol& protocol = session.get_protocol();
  if (may_be_lossy || protocol.must_stage_query(replacement)) {
    const Relation staged = session.stage_query(table, "__dbt_rows", query).relation;
    reject_lossy_contract_values(run.session, run.node, staged);
    replacement.step.query = "select * from " + staged.render_name();
  }
  drop_referencing_constraints(run);
  const std::int64_t row_count = protocol.replace_table(std::move(replacement));
  if (session.get_dialect().get_capabilities().creates_indexes &&
      (run.get_config().has_indexes || run.find_macro_override("create_indexes") != nullptr)) {
    run.context.call_macro("create_indexes", {.positional = {make_relation_value(table)}});
  }
  return row_count;
}

void replace_view(NodeRun& run, const std::optional<Relation>& existing, const std::string& query) {
  Session& session = run.session;
  const Relation view = run.node.relation.with_kind(RelationKind::View);
  const bool in_place = session.get_dialect().get_capabilities().replaces_in_place;
  const MacroEntry* override_macro =
      find_first_override(run.scope.project, run.node, "get_create_view_as_sql", "create_view_as");
  if (has_contract(run.node)) {
    check_contract(run.node, session, query);
  }
  const auto create = [&] {
    if (override_macro != nullptr) {
      const Arguments arguments{
          .positional = {make_relation_value(view), find_source_query(run, query).value_or(query)}};
      execute_source_sql(session, run.context.call_macro(*override_macro, arguments).to_str(), 0);
    } else {
      session.apply_step(
          CreateView{.view = view,
                     .query = query,
                     .replace = in_place,
                     .settings = run.node.config.get_settings(),
                     .column_comments = get_view_column_comments(run.session, run.node, query)});
    }
  };
  drop_referencing_constraints(run);
  session.get_protocol().replace_view(
      {.existing = existing,
       .query = query,
       .create_view = create,
       .drop_relation = std::bind_front(drop_node_relation, std::ref(run)),
       .uses_macro = override_macro != nullptr});
}

StagedTable stage_batch(NodeRun& run, const std::string& query, Columns* reported_columns) {
  const MacroEntry* name_override = run.find_macro_override("make_temp_relation");
  const MacroEntry* create_override = find_first_override(
      run.scope.project, run.node, "get_create_table_as_sql", "create_table_as");
  Relation base_relation = run.node.relation;
  std::string_view suffix = "__dbt_tmp";
  if (name_override != nullptr) {
    base_relation = to_relation(run.context.call_macro(
        *name_override, {.positional = {make_relation_value(base_relation), suffix}}));
    suffix = "";
  }
  const Dialect& dialect = run.session.get_dialect();
  const Relation table = dialect.make_temporary_relation(base_relation, suffix);
  if (create_override == nullptr) {
    return reported_columns == nullptr || dialect.get_capabilities().counts_created_rows
               ? run.session.stage_query(base_relation, suffix, query)
               : stage_and_describe_query(run.session, table, query, *reported_columns);
  }
  run.session.apply_step(DropRelation{.relation = table});
  run.session.register_temporary_table(table);
  return {.relation = table,
          .row_count = create_table_with_macro(run, *create_override, true, table, query)};
}

std::string render_clustered_query(Session& session, const ModelConfig& config, Notes& notes,
                                   const std::string& query) {
  const std::vector<std::string>& cluster_by = config.cluster_by;
  if (cluster_by.empty() || !session.get_dialect().get_capabilities().sorts_by_cluster_keys) {
    return query;
  }
  const Columns columns = session.describe_query(query);
  std::vector<std::string> order;
  for (const std::string& key :
       split_sql_list(join_strings(cluster_by, ", "), standard_lexical_rules)) {
    if (can_order_by(session, key, columns)) {
      order.push_back(key);
    } else {
      notes.push_back(
          fmt::format("not sorted by {} of cluster_by, which this warehouse cannot evaluate", key));
    }
  }
  return order.empty() ? query
                       : fmt::format("select * from {} as clustered order by {}",
                                     parenthesize_query(query), join_strings(order, ", "));
}

std::string render_batch_query(const NodeRun& run, const CompiledQuery& compiled) {
  const std::string query = compiled.translate_query();
  return run.get_invocation().empty ? render_empty_query(query) : query;
}

std::string render_empty_query(const std::string& query) {
  return fmt::format("select * from {} as no_rows where false", parenthesize_query(query));
}

}  // namespace drumlin
