#include "materialization/clone_view.h"

#include <fmt/format.h>

#include "common/log.h"
#include "context/contract.h"
#include "planner/meta_settings.h"
#include "state/record_transfer.h"
#include "state/records.h"
#include "state/tombstones.h"
#include "value/json.h"

namespace drumlin {
namespace {

/// Followed by a JSON list of the source's database, schema and identifier.
constexpr std::string_view comment_prefix = "drumlin clone of ";
constexpr std::string_view batch_record_kind = "batch";

/// Returns no names if a user has edited the comment.
std::vector<std::string> parse_source_names(std::string_view comment) {
  try {
    return comment.starts_with(comment_prefix)
               ? parse_json(comment.substr(comment_prefix.size())).as_strings()
               : std::vector<std::string>();
  } catch (const Error&) {
    return {};
  }
}

/// Returns none if the role may not read them; the model then resumes from its latest event.
std::vector<Record> read_batch_records(NodeRun& run, const Relation& source) {
  try {
    return run.get_config().incremental.is_microbatch()
               ? read_records(run.session, source, batch_record_kind)
               : std::vector<Record>();
  } catch (const Error& error) {
    if (error.kind != ErrorKind::Database || run.session.is_cancelled()) {
      throw;
    }
    emit_event({.level = Level::Debug, .message = error.message});
    return {};
  }
}

/// The contract's constraints apply only if `source` has the contract's columns and types.
TableDefinition build_copy_definition(NodeRun& run, const Relation& source) {
  if (!has_contract(run.node)) {
    return {};
  }
  const ColumnDiff diff = diff_columns(resolve_contract_columns(run.node, run.session),
                                       run.session.get_columns(source));
  return diff.added.empty() && diff.removed.empty() &&
                 std::ranges::all_of(
                     diff.shared,
                     [](const ColumnPair& pair) { return pair.stored.type == pair.batch.type; })
             ? build_contract_definition(run.node, run.session.get_dialect(), run.context)
             : TableDefinition();
}

}  // namespace

void mark_clone_view(NodeRun& run, const Relation& source) {
  if (keeps_stored_rows(run.node.get_materialization()) &&
      !run.session.get_dialect().get_capabilities().clones_tables) {
    const Value names = Value::from_strings({source.database, source.schema, source.identifier});
    run.session.apply_step(SetComment{.relation = run.node.relation.with_kind(RelationKind::View),
                                      .text = std::string(comment_prefix) + to_json(names)});
  }
}

std::optional<Relation> find_clone_source(NodeRun& run, const std::optional<Relation>& stored) {
  if (!stored || stored->kind != RelationKind::View ||
      (run.node.type == ResourceType::Model && run.context.should_full_refresh())) {
    return std::nullopt;
  }
  const std::vector<std::string> names =
      parse_source_names(run.session.get_catalog().get_relation_metadata(*stored).comment);
  if (names.size() != 3) {
    return std::nullopt;
  }
  Relation source{.database = names[0],
                  .schema = names[1],
                  .identifier = names[2],
                  .kind = RelationKind::Table,
                  .quoted = run.scope.project.quoting};
  if (run.session.find_relation(source).value_or(Relation()).kind != RelationKind::Table) {
    return std::nullopt;
  }
  run.outcome.notes.push_back(
      fmt::format("copied the rows of {}, which it was cloned from", source.get_label()));
  return source;
}

/// The records are read before the rows, and the tombstones after them. A concurrent write to
/// `source` can then only make a later run repeat work.
void copy_clone_source(NodeRun& run, const Relation& view, const Relation& source) {
  Session& session = run.session;
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  std::vector<Record> batch_records = read_batch_records(run, source);
  session.get_protocol().begin_writes();
  session.get_protocol().replace_table({.existing = view,
                                        .step = {.table = table,
                                                 .query = "select * from " + source.render_name(),
                                                 .definition = build_copy_definition(run, source),
                                                 .settings = run.node.config.get_settings()},
                                        .drop_relation =
                                            [&](const Relation& relation) {
                                              session.apply_step(
                                                  DropRelation{.relation = relation});
                                            },
                                        .needs_row_count = false});
  copy_tombstones(session, source, table);
  if (run.get_config().incremental.is_microbatch()) {
    delete_records(session, table);
    add_records(session, table, batch_record_kind, batch_records);
  }
}

}  // namespace drumlin
