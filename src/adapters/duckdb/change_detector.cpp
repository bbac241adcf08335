#include "adapters/duckdb/change_detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "adapter/session.h"
#include "adapters/duckdb/connection.h"
#include "adapters/duckdb/duckdb.h"
#include "adapters/duckdb/file_seal.h"
#include "adapters/duckdb/row_capture.h"
#include "adapters/duckdb/row_hash.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// The settings that cannot change the result of a deterministic query on stored tables. Any other
/// setting, including one that a later version adds, is assumed to matter.
constexpr std::string_view irrelevant_settings =
    "thread|memory|director|path$|cache|http|proxy|log|profil|progress|checkpoint|^wal_|extension|"
    "secret|password|^user|^s3_|^azure_|^allow|access|^lock_|arrow|parquet|_threshold$|buffer|"
    "compression|storage|api$|transaction|^max_|^explain|allocator";

/// The functions that checksums call.
constexpr auto checksum_functions =
    std::to_array<std::string_view>({"count", "get_bit", "hash", "max", "sum"});

std::string render_text(std::string_view text) { return get_duckdb_dialect().render_literal(text); }

bool has_column(const StoredRelation& table, std::string_view name) {
  return find_column(table.columns, name) != nullptr;
}

/// The catalog omits the collation of text inside a list, struct or map, but a query's plan has it.
bool may_have_nested_collation(Session& session, const Relation& table, const Column& column) {
  const std::string query =
      fmt::format("select {} from {}", column.get_quoted_name(), table.render_name());
  return session
      .execute_sql(fmt::format(
          R"sql(select regexp_matches(json_serialize_plan({}), '"collation":"[^"]|"error":true'))sql",
          render_text(query)))
      .get_scalar()
      .is_truthy();
}

class DuckDbChangeDetector final : public ChangeDetector {
 public:
  /// `path` is empty for an in-memory database.
  DuckDbChangeDetector(std::string database, const std::string& path, std::string version)
      : database_(std::move(database)), version_(std::move(version)) {
    if (!path.empty()) {
      seal_.emplace(path);
    }
  }

  DetectionTraits get_traits() const override {
    return {.has_stamps = false, .state_schema = internal_table_prefix};
  }

  QueryEnvironment read_environment(Session& session) override {
    const QueryResult facts = session.execute_sql(fmt::format(
        "select name, value from duckdb_settings() where not regexp_matches(name, '{}') or name = "
        "'search_path' "
        "union all select 'function', function_name from duckdb_functions() where not internal "
        "union all select 'type', concat(schema_name, type_name, logical_type, labels::varchar) "
        "from duckdb_types() where not internal {} order by all",
        irrelevant_settings,
        is_version_1() ? "" : "union all select 'trigger', '' from duckdb_triggers()"));
    QueryEnvironment environment{
        .settings = version_, .database = database_, .search_path = {"main"}};
    for (const List& row : facts.rows) {
      add_fact(environment, row[0].to_str(), row[1].has_value() ? row[1].to_str() : "");
    }
    return environment;
  }

  std::optional<StoredRelation> describe_relation(Session& session,
                                                  const Relation& relation) override {
    const std::optional<Relation> found = session.find_relation(relation);
    if (!found) {
      return std::nullopt;
    }
    if (!equals_ignoring_case(relation.database, database_)) {
      return StoredRelation{.relation = *found, .obstacle = "is in an attached database"};
    }
    const std::string_view kind = get_relation_kind_name(found->kind);
    std::vector<StoredRelation> relations =
        read_definitions(session, fmt::format("{} and {}_name = {}", render_definitions_query(kind),
                                              kind, render_text(found->identifier)));
    std::erase_if(relations, [&](const StoredRelation& stored) {
      return !equals_ignoring_case(stored.relation.schema, relation.schema);
    });
    return relations.size() == 1
               ? std::move(relations.front())
               : StoredRelation{.relation = *found, .obstacle = "is not a stored relation"};
  }

  std::vector<StoredRelation> prefetch_relations(Session& session,
                                                 std::span<const Relation> /*relations*/) override {
    return read_definitions(session, render_definitions_query("table") + " union all " +
                                         render_definitions_query("view"));
  }

  std::string read_properties(Session& session, const Relation& relation) override {
    return session
        .execute_sql(fmt::format(
            "select list(property order by property)::varchar from ("
            "select database_name, schema_name, table_name, sql as property from duckdb_indexes() "
            "union all select database_name, schema_name, table_name, column_name || comment from "
            "duckdb_columns() "
            "union all select database_name, schema_name, table_name, comment from duckdb_tables() "
            "union all select database_name, schema_name, view_name, comment from duckdb_views()"
            ") where database_name = {} and schema_name = {} and table_name = {}",
            render_text(database_), render_text(relation.schema), render_text(relation.identifier)))
        .get_scalar()
        .to_str();
  }

  std::string render_row_hash(const StoredRelation& /*table*/,
                              std::span<const Column> columns) const override {
    return render_duckdb_row_hash(columns);
  }

  std::string render_bucket(std::string_view value, const DataType& type,
                            std::uint32_t bucket_count) const override {
    // Integers of different widths have different hashes.
    return fmt::format("cast(hash(try_cast({} as {})) & {} as integer)", value,
                       type.category == TypeCategory::Integer ? "bigint" : type.name,
                       bucket_count - 1);
  }

  /// DuckDB parses one long literal far more quickly than a long list.
  std::string render_bucket_filter(std::string_view bucket, std::span<const std::uint32_t> buckets,
                                   std::uint32_t bucket_count) const override {
    std::string bits(bucket_count, '0');
    for (const std::uint32_t index : buckets) {
      bits[index] = '1';
    }
    return fmt::format("(get_bit(cast('{}' as bit), {}) = 1)", bits, bucket);
  }

  std::string render_try(std::string_view expression) const override {
    return fmt::format("try({})", expression);
  }

  std::string render_latest_rows(const StoredRelation& table,
                                 std::int64_t row_count) const override {
    return has_column(table, "rowid")
               ? ""
               : fmt::format("select * from {0} where rowid > (select max(rowid) from {0}) - {1}",
                             table.relation.render_name(), row_count);
  }

  std::unique_ptr<RowCapture> begin_capture(Session& session,
                                            const StoredRelation& table) override {
    // Version 1 cannot delete rows in a CTE.
    return is_version_1() || has_column(table, "rowid") || has_column(table, "_drumlin_id")
               ? nullptr
               : make_duckdb_row_capture(session, table.relation);
  }

  std::string share_rows(Session& session, const std::string& rows) override {
    std::string name = fmt::format("_drumlin_memory.main._drumlin_rows_{}", ++shared_table_count_);
    session.execute_step(fmt::format(
        "attach if not exists ':memory:' as _drumlin_memory; create table {} as from {}", name,
        rows));
    return name;
  }

  bool was_sealed(const std::string& token, const std::filesystem::path& directory) override {
    return seal_ && seal_->was_sealed(token, directory);
  }

  bool is_modified(Session& /*session*/) override { return !seal_ || seal_->is_modified(); }

  void seal_database(Session& session, const std::string& token,
                     const std::filesystem::path& directory) override {
    if (seal_) {
      session.execute_step("checkpoint " + get_duckdb_dialect().quote_identifier(database_));
      seal_->write_seal(token, directory);
    }
  }

 private:
  bool is_version_1() const { return version_.starts_with("v1."); }

  void add_fact(QueryEnvironment& environment, const std::string& name, const std::string& value) {
    if (name == "function") {
      environment.user_functions.insert(to_lower(value));
      // A macro can also replace an operator, or a function that special syntax calls.
      if (std::ranges::contains(checksum_functions, to_lower(value)) || !as_identifier(value)) {
        environment.obstacle = fmt::format("the macro {} replaces a built-in function", value);
      }
      return;
    }
    environment.settings += fmt::format("\n{}={}", name, value);
    if (name == "trigger") {
      environment.has_triggers = true;
      environment.obstacle = "the database has triggers";
    } else if (name == "search_path" && !value.empty()) {
      environment.search_path.clear();
    } else if (name == "enable_view_dependencies" && value == "true") {
      environment.obstacle = "enable_view_dependencies lets a node drop other nodes' views";
    } else if (name == "default_collation") {
      has_default_collation_ = !value.empty();
    }
  }

  std::string render_definitions_query(std::string_view kind) const {
    return fmt::format(
        "select schema_name, {0}_name, sql from duckdb_{0}s() where database_name = {1}", kind,
        render_text(database_));
  }

  std::vector<StoredRelation> read_definitions(Session& session, const std::string& query) const {
    std::vector<StoredRelation> relations;
    for (const List& row : session.execute_sql(query).rows) {
      StoredRelation& stored = relations.emplace_back(parse_relation_definition(
          {.database = database_, .schema = row[0].to_str(), .identifier = row[1].to_str()},
          row[2].to_str(), get_duckdb_dialect()));
      for (const Column& column : stored.columns) {
        const std::string& type = column.type.name;
        if (has_default_collation_ && type.contains("VARCHAR")) {
          stored.collated_columns.insert(column.name);
        }
        // The text of such a value does not show its type.
        if (type.contains("VARIANT") || type.contains("UNION(")) {
          stored.obstacle = fmt::format("has the column {} of type {}", column.name, type);
        } else if (type.contains("VARCHAR") && type != "VARCHAR" &&
                   may_have_nested_collation(session, stored.relation, column)) {
          stored.obstacle = fmt::format("has a collation inside the column {}", column.name);
        }
      }
    }
    return relations;
  }

  std::string database_;
  std::string version_;
  std::optional<FileSeal> seal_;
  std::atomic<bool> has_default_collation_ = false;
  std::atomic<int> shared_table_count_ = 0;
};

}  // namespace

std::unique_ptr<ChangeDetector> make_duckdb_change_detector(duckdb_database database) {
  const QueryResult found = connect_to_duckdb(database)->execute_sql(
      "select database_name, coalesce(path, ''), version() from duckdb_databases() "
      "where database_name = current_database() and type = 'duckdb'",
      1);
  if (found.rows.empty()) {
    return nullptr;
  }
  register_row_hash(database);
  const List& row = found.rows.front();
  return std::make_unique<DuckDbChangeDetector>(row[0].to_str(), row[1].to_str(), row[2].to_str());
}

}  // namespace drumlin
