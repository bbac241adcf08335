#include "adapters/snowflake/change_detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "adapter/session.h"
#include "adapters/snowflake/catalog.h"
#include "adapters/snowflake/policies.h"
#include "adapters/snowflake/snowflake.h"

namespace drumlin {
namespace {

constexpr std::size_t relations_per_query = 100;

/// The session parameters that can change the result of a deterministic query, by a part of their
/// names.
constexpr auto relevant_parameters = std::to_array<std::string_view>(
    {"_FORMAT", "TIMEZONE", "TIMESTAMP_", "WEEK_", "CENTURY", "COLLATION", "NULL_ORDERING", "JSON_",
     "SEARCH_PATH", "IGNORE_CASE"});

std::string render_name_literal(const Relation& relation) {
  return get_snowflake_dialect().render_literal(relation.render_name());
}

/// `last_altered` is no stamp, because it is the time at which a statement began, not its commit.
std::string render_stamp(const Relation& table) {
  return fmt::format("cast(system$last_change_commit_time({}) as varchar)",
                     render_name_literal(table));
}

/// Describes `relations`, which must exist, in one query.
std::vector<StoredRelation> describe_relations(Session& session,
                                               std::span<const Relation> relations) {
  std::vector<std::string> cells;
  for (const Relation& relation : relations) {
    cells.push_back(fmt::format(
        "get_ddl('table', {}), {}, (select count(*) from {} where policy_kind not like 'STORAGE%')",
        render_name_literal(relation), render_stamp(relation), render_policy_references(relation)));
  }
  const List row = session.execute_sql("select " + join_strings(cells, ",\n")).rows.at(0);
  std::vector<StoredRelation> described;
  for (const auto& [relation, facts] : std::views::zip(relations, row | std::views::chunk(3))) {
    StoredRelation& stored = described.emplace_back(
        parse_relation_definition(relation, facts[0].to_str(), get_snowflake_dialect()));
    if (facts[2].as_float() > 0 || find_policy_in_ddl(stored.definition)) {
      stored.obstacle = "has an access policy";
    } else if (!stored.is_view() && !facts[1].has_value()) {
      stored.obstacle = "has no last change time";
    } else if (!stored.is_view()) {
      stored.stamp = facts[1].to_str();
    }
  }
  return described;
}

class SnowflakeChangeDetector final : public ChangeDetector {
 public:
  explicit SnowflakeChangeDetector(const Dict& profile)
      : schema_(to_stored_relation({.database = profile.get_value("database").to_str(),
                                    .schema = profile.get_value("schema").to_str(),
                                    .quoted = {{.database = false, .schema = false}}})),
        login_name_(fmt::format("{} {}", profile.get_value("user").to_str(),
                                profile.get_value("role").to_str())) {}

  DetectionTraits get_traits() const override {
    return {.has_monotonic_stamps = true, .scans_by_default = false};
  }

  /// A user-defined function cannot replace a built-in one, so none is listed.
  QueryEnvironment read_environment(Session& session) override {
    QueryEnvironment environment{
        .settings = login_name_, .database = schema_.database, .search_path = {schema_.schema}};
    for (const List& row : session.execute_sql("show parameters in session").rows) {
      const std::string name = row[0].to_str();
      if (std::ranges::any_of(relevant_parameters,
                              [&](std::string_view part) { return name.contains(part); })) {
        environment.settings += fmt::format("\n{}={}", name, row[1].to_str());
      }
    }
    return environment;
  }

  std::optional<StoredRelation> describe_relation(Session& session,
                                                  const Relation& relation) override {
    try {
      return std::move(describe_relations(session, {&relation, 1}).front());
    } catch (const Error& error) {
      if (!is_not_found_error(error)) {
        throw;
      }
      return std::nullopt;
    }
  }

  std::vector<StoredRelation> prefetch_relations(Session& session,
                                                 std::span<const Relation> relations) override {
    std::vector<Relation> existing;
    std::ranges::copy_if(relations, std::back_inserter(existing), [&](const Relation& relation) {
      const RelationKind kind = session.find_relation(relation).value_or(Relation()).kind;
      return kind == RelationKind::Table || kind == RelationKind::View;
    });
    std::vector<StoredRelation> described;
    for (const auto chunk : existing | std::views::chunk(relations_per_query)) {
      described.append_range(describe_relations(session, chunk));
    }
    return described;
  }

  /// Comments and constraints are part of a relation's definition.
  std::string read_properties(Session& session, const Relation& relation) override {
    const QueryResult listing = session.execute_sql("show grants on " + relation.render_name());
    std::set<std::string> grants;
    for (const List& row : listing.rows) {
      grants.insert(get_result_cell(listing, row, "privilege").to_str() + " " +
                    get_result_cell(listing, row, "grantee_name").to_str());
    }
    return join_strings(std::vector(std::from_range, grants), "\n");
  }

  std::string read_stamp(Session& session, const Relation& table) override {
    return session.execute_sql("select " + render_stamp(table)).get_scalar().to_str();
  }

  std::string render_row_hash(const StoredRelation& table,
                              std::span<const Column> columns) const override {
    const Dialect& dialect = get_snowflake_dialect();
    std::vector<std::string> values;
    for (const Column& column : columns) {
      // `hash` is the same for all values that compare as equal.
      const bool is_exact =
          column.type.category != TypeCategory::Float && !column.type.has_time_zone;
      const std::string name = column.get_quoted_name();
      values.push_back(
          table.collated_columns.contains(column.name) ? dialect.render_binary_collation(name)
          : is_exact                                   ? name
                     : fmt::format("{}, {}", name, dialect.render_as_text(name, column.type)));
    }
    return fmt::format("hash({})", join_strings(values, ", "));
  }

  std::string render_bucket(std::string_view value, const DataType& /*type*/,
                            std::uint32_t bucket_count) const override {
    return fmt::format("abs(mod(hash({}), {}))", value, bucket_count);
  }

 private:
  Relation schema_;
  std::string login_name_;
};

}  // namespace

std::unique_ptr<ChangeDetector> make_snowflake_change_detector(const Dict& profile) {
  return std::make_unique<SnowflakeChangeDetector>(profile);
}

}  // namespace drumlin
