#include "refresh/state_records.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "adapter/change_detector.h"

namespace drumlin {
namespace {

/// A release that changes the state's format, or what any fingerprint covers, uses another kind.
constexpr std::string_view record_kind = "refresh";
/// The entries of other projects and targets are deleted at this age.
constexpr std::chrono::days retention_period(90);
constexpr std::size_t bytes_per_insert = 800'000;

/// Returns the distinct schemas that `nodes` build in: the target's first, then by name.
std::vector<Relation> list_node_schemas(const Project& project, const auto& nodes) {
  std::map<std::pair<bool, std::string>, Relation> schemas;
  for (const Node* node : nodes) {
    if (node->has_relation() || node->type == ResourceType::Function) {
      const Relation& relation = node->relation;
      schemas.try_emplace(
          {relation.schema != project.target.schema, relation.database + "." + relation.schema},
          relation.with_identifier(""));
    }
  }
  return {std::from_range, schemas | std::views::values};
}

}  // namespace

StateRecords::StateRecords(const RunScope& scope, Session& session,
                           std::span<const Node* const> nodes)
    : owner_(fmt::format("{} {}", scope.manifest.get_root_package_name(),
                         scope.project.target.schema)) {
  const Target& target = scope.project.target;
  const std::string_view own_schema =
      session.get_warehouse().get_change_detector()->get_traits().state_schema;
  if (!own_schema.empty()) {
    schema_ = {.database = target.database, .schema = std::string(own_schema)};
    is_own_schema_ = true;
    has_table_ = has_records_table(session, schema_);
    return;
  }
  const Relation target_schema{
      .database = target.database, .schema = target.schema, .quoted = scope.project.quoting};
  std::vector<Relation> candidates = list_node_schemas(
      scope.project,
      scope.manifest.get_nodes() | std::views::transform([](const Node& node) { return &node; }));
  candidates.push_back(target_schema);
  const auto found = std::ranges::find_if(
      candidates, [&](const Relation& schema) { return has_records_table(session, schema); });
  has_table_ = found != candidates.end();
  const std::vector<Relation> selected = list_node_schemas(scope.project, nodes);
  schema_ = has_table_ ? *found : selected.empty() ? target_schema : selected.front();
}

std::string StateRecords::render_owner_condition(const Dialect& dialect) const {
  return fmt::format("kind = '{}' and subject = {}", record_kind, dialect.render_literal(owner_));
}

StateRecords::Entries StateRecords::read_entries(Session& session) {
  Entries entries;
  if (!has_table_) {
    return entries;
  }
  // Two concurrent runs can both insert an entry.
  const std::string query = fmt::format(
      "select table_name, case when table_name like '{}%' then '' else detail end from {} "
      "where {} order by recorded_at",
      bulk_prefix, get_records_table(session.get_dialect(), schema_).render_name(),
      render_owner_condition(session.get_dialect()));
  for (const List& row : session.execute_sql(query).rows) {
    entries[row[0].to_str()] = row[1].to_str();
  }
  return entries;
}

std::optional<std::string> StateRecords::read_entry(Session& session,
                                                    const std::string& key) const {
  const Dialect& dialect = session.get_dialect();
  const Value text =
      session
          .execute_sql(fmt::format("select detail from {} where {} and table_name = {}",
                                   get_records_table(dialect, schema_).render_name(),
                                   render_owner_condition(dialect), dialect.render_literal(key)),
                       1)
          .get_scalar();
  return text.has_value() ? std::optional(text.to_str()) : std::nullopt;
}

void StateRecords::write_entries(Session& session, const Entries& changed,
                                 const std::set<std::string>& removed) {
  const Dialect& dialect = session.get_dialect();
  const Instant time = get_current_time();
  Transaction transaction(session);
  if (has_table_) {
    std::vector<std::string> keys;
    for (const std::string& key : changed | std::views::keys) {
      keys.push_back(dialect.render_literal(key));
    }
    for (const std::string& key : removed) {
      keys.push_back(dialect.render_literal(key));
    }
    session.execute_step(dialect.render_step(DeleteRows{
        .table = get_records_table(dialect, schema_),
        .condition = fmt::format(
            "{} and table_name in ({}) or kind = '{}' and subject <> {} and recorded_at < {}",
            render_owner_condition(dialect), join_strings(keys, ", "), record_kind,
            dialect.render_literal(owner_), dialect.render_timestamp(time - retention_period))}));
  } else {
    if (is_own_schema_) {
      session.apply_step(CreateSchema{.schema = schema_});
    }
    create_records_table(session, schema_);
  }
  std::vector<Record> records;
  std::size_t byte_count = 0;
  for (const auto& [key, text] : changed) {
    if (byte_count + text.size() > bytes_per_insert) {
      add_schema_records(session, schema_, record_kind, std::exchange(records, {}));
      byte_count = 0;
    }
    records.push_back({.subject = owner_, .detail = text, .recorded_at = time, .table = key});
    byte_count += text.size() + key.size();
  }
  add_schema_records(session, schema_, record_kind, records);
  transaction.commit_transaction();
}

}  // namespace drumlin
