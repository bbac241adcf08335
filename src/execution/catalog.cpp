#include "execution/catalog.h"

#include <map>
#include <mutex>

#include "adapter/translation.h"
#include "analysis/stored_schemas.h"
#include "artifacts/artifact.h"

namespace drumlin {
namespace {

Value build_catalog_table(const Node& node, const Relation& stored, const Columns& columns,
                          RelationMetadata metadata) {
  const auto to_nullable_text = [](const std::string& text) {
    return text.empty() ? Value::make_none() : Value(text);
  };
  Dict column_documents;
  for (const Column& column : columns) {
    column_documents.set_value(
        column.name, Dict{{"type", column.type.name},
                          {"index", column_documents.size() + 1},
                          {"name", column.name},
                          {"comment", to_nullable_text(metadata.column_comments[column.name])}});
  }
  const std::string type =
      stored.kind == RelationKind::Table
          ? "BASE TABLE"
          : to_upper(replace_substrings(get_relation_kind_name(stored.kind), "_", " "));
  const Dict has_stats{{"id", "has_stats"},
                       {"label", "Has Stats?"},
                       {"value", false},
                       {"include", false},
                       {"description", "Indicates whether there are statistics for this table"}};
  return Dict{{"metadata", Dict{{"type", type},
                                {"schema", stored.schema},
                                {"name", stored.identifier},
                                {"database", stored.database},
                                {"comment", to_nullable_text(metadata.comment)},
                                {"owner", to_nullable_text(metadata.owner)}}},
              {"columns", std::move(column_documents)},
              {"stats", Dict{{"has_stats", has_stats}}},
              {"unique_id", node.unique_id}};
}

}  // namespace

std::vector<std::string> write_catalog(const RunScope& scope, Warehouse& warehouse,
                                       std::span<const Node* const> nodes, std::size_t threads) {
  std::mutex mutex;
  std::map<std::string, Value> tables;
  StoredSchemas stored_schemas(scope.project);
  const auto get_columns = [&](Session& session, const Relation& stored) {
    const SchemaPointer listed =
        nodes.size() >= min_relations_for_listing && stored.kind == RelationKind::Table
            ? stored_schemas.find_schema(&session, stored)
            : nullptr;
    return listed != nullptr ? listed->columns : session.get_columns(stored);
  };
  const auto describe_table = [&](NodeRun& run) {
    if (const std::optional<Relation> stored = run.session.find_relation(run.node.relation)) {
      Value table = build_catalog_table(
          run.node, *stored,
          get_source_columns(run.session.get_dialect(), get_columns(run.session, *stored)),
          run.session.get_catalog().get_relation_metadata(*stored));
      const std::scoped_lock lock(mutex);
      tables[run.node.unique_id] = std::move(table);
    }
  };
  const Task task{.action = describe_table,
                  .connects_eagerly = !nodes.empty(),
                  .creates_schemas = false,
                  .runs_hooks = false,
                  .shows_progress = false};
  std::vector<std::string> failures;
  for (const NodeResult& result : execute_schedule(scope, warehouse, make_unordered_schedule(nodes),
                                                   task, {.threads = threads})
                                      .report.results) {
    if (result.get_status() != Status::Success) {
      failures.push_back(result.outcome.message);
    }
  }

  Dict node_tables;
  Dict sources;
  for (const auto& [id, table] : tables) {
    (id.starts_with("source.") ? sources : node_tables).set_value(id, table);
  }
  write_artifact(
      scope.project.target_dir / catalog_file_name,
      Dict{{"metadata", build_artifact_metadata(scope.project.invocation, "catalog/v1")},
           {"nodes", std::move(node_tables)},
           {"sources", std::move(sources)},
           {"errors", failures.empty() ? Value::make_none() : Value::from_strings(failures)}});
  return failures;
}

}  // namespace drumlin
