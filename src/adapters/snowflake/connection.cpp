#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapter/bulk_loader.h"
#include "adapter/catalog.h"
#include "adapter/conflict_detector.h"
#include "adapter/stage_reader.h"
#include "adapters/snowflake/change_detector.h"
#include "adapters/snowflake/guard_login.h"
#include "adapters/snowflake/policies.h"
#include "adapters/snowflake/python_runner.h"
#include "adapters/snowflake/retyped_copy.h"
#include "adapters/snowflake/session_settings.h"
#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake/stage.h"
#include "adapters/snowflake/time_offsets.h"
#include "adapters/snowflake/types.h"
#include "adapters/snowflake/version_token_store.h"
#include "common/log.h"
#include "project/config.h"
#include "sql/expression.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// Snowflake cannot retry a statement of over a megabyte.
constexpr std::size_t bytes_per_insert = 900'000;

/// Whether `query` contains a type with a length or precision, which the driver does not report.
bool contains_sized_type(std::string_view query) {
  const std::string text = replace_substrings(to_lower(query), " ", "");
  return std::ranges::any_of(
      std::array{"char(", "varying(", "string(", "text(", "binary(", "tz(", "time(", "stamp("},
      [&](const char* type_suffix) { return text.contains(type_suffix); });
}

/// The state that the connections of one run share.
struct AccountState {
  Dict profile;
  CatalogCache catalog;
  VersionTokenStore token_store{catalog};
  GuardLogin guard{profile};
  std::atomic<int> schema_creations = 0;
};

class SnowflakeConnection final : public Connection,
                                  public Catalog,
                                  public BulkLoader,
                                  public StageReader,
                                  public ConflictDetector {
 public:
  explicit SnowflakeConnection(AccountState& account)
      : account_(account),
        login_(account.profile),
        settings_(login_, qualify_relation({}), account.schema_creations),
        warehouse_(account.profile.get_value("warehouse")) {}

  /// Snowflake takes one statement at a time. As in dbt, the result is that of the last statement
  /// other than `begin`, `commit` and `rollback`.
  QueryResult execute_sql(std::string_view sql, std::size_t max_rows) override {
    if (!is_read_only_) {
      account_.guard.open_before_token_expires();
    }
    settings_.select_default_schema();
    const std::vector<std::string_view> statements =
        split_statements(sql, get_snowflake_dialect().get_lexical_rules());
    const std::string_view* main_statement = statements.data();
    for (const std::string_view& statement : statements) {
      if (!summarize_statement(statement).controls_transaction()) {
        main_statement = &statement;
      }
    }
    QueryResult result;
    for (const std::string_view& statement : statements) {
      try {
        if (&statement == main_statement) {
          result = run_statement(statement, max_rows);
        } else {
          run_statement(statement, 0);
        }
      } catch (Error& error) {
        account_.catalog.track_statement(summarize_statement(statement));
        if (error.location.line > 0) {
          error.location.line += static_cast<int>(std::count(sql.begin(), statement.begin(), '\n'));
        }
        throw;
      }
    }
    return result;
  }

  void stream_rows(std::string_view query, const RowConsumer& consume) override {
    settings_.select_default_schema();
    emit_event({.level = Level::Debug, .name = "SQLQuery", .message = std::string(query)});
    login_.execute_statement(query, all_rows, consume);
  }

  void cancel_statement() override {
    login_.cancel_statement();
    account_.guard.cancel_statement();
  }

  bool is_disconnected() override { return login_.is_disconnected(); }
  void set_read_only() override { is_read_only_ = true; }
  void set_query_comment(std::string_view comment) override { login_.set_query_comment(comment); }

  bool reset_session_state() override {
    return !equals_ignoring_case(account_.profile.get_value("reuse_connections").to_str(),
                                 "false") &&
           settings_.reset_settings();
  }

  std::optional<std::string> find_access_policy(const Relation& table) override {
    return find_snowflake_policy(login_, qualify_relation(table));
  }

  /// The current virtual warehouse is changed only if the node needs a different one.
  void apply_node_config(const Config& config) override {
    login_.set_query_tag(config.get_flag("query_tag") ? config.get_value("query_tag").to_str()
                                                      : "");
    const Value& override_warehouse = config.get_value("snowflake_warehouse");
    if (override_warehouse.is_truthy() && !default_warehouse_.is_truthy()) {
      default_warehouse_ = warehouse_.is_truthy() ? warehouse_ : query_current_warehouse();
    }
    const Value& requested_warehouse =
        override_warehouse.is_truthy() ? override_warehouse : default_warehouse_;
    if (requested_warehouse.is_truthy() && requested_warehouse != warehouse_) {
      login_.execute_logged_statement("use warehouse " + requested_warehouse.to_str());
      warehouse_ = requested_warehouse;
    }
  }

  Catalog& get_catalog() override { return *this; }
  BulkLoader* get_bulk_loader() override { return this; }
  StageReader* get_stage_reader() override { return this; }
  ConflictDetector* get_conflict_detector() override { return this; }

  std::optional<Relation> find_relation(const Relation& relation) override {
    return account_.catalog.find_relation(login_, qualify_relation(relation));
  }

  bool is_known_nonempty(const Relation& table) override {
    return account_.catalog.is_known_nonempty(qualify_relation(table));
  }

  std::vector<Relation> list_relations(const Relation& schema) override {
    return CatalogCache::list_relations(login_, qualify_relation(schema));
  }

  std::vector<std::string> list_schemas(const Relation& database) override {
    const QueryResult listing = fetch_show_rows(
        login_, "show terse schemas in database " +
                    get_snowflake_dialect().quote_identifier(qualify_relation(database).database));
    std::vector<std::string> names;
    names.reserve(listing.rows.size());
    for (const List& row : listing.rows) {
      names.push_back(get_result_cell(listing, row, "name").to_str());
    }
    return names;
  }

  Columns get_columns(const Relation& relation) override {
    return account_.catalog.get_columns(login_, qualify_relation(relation));
  }

  std::vector<RelationColumns> list_columns(const Relation& schema) override {
    return CatalogCache::list_columns(login_, qualify_relation(schema));
  }

  Columns describe_query(std::string_view query) override {
    settings_.select_default_schema();
    // No newline precedes `query`, so that error line numbers match it.
    Columns found = login_
                        .execute_logged_statement(fmt::format(
                            "select * from ({}\n) limit 0",
                            strip_terminator(query, get_snowflake_dialect().get_lexical_rules())))
                        .columns;
    if (contains_sized_type(query) ||
        std::ranges::contains(found, get_snowflake_dialect().parse_type("VECTOR"), &Column::type)) {
      const QueryResult described =
          login_.execute_logged_statement("describe result last_query_id()");
      for (std::size_t i = 0; i < found.size(); ++i) {
        found[i].type = get_snowflake_dialect().parse_type(described.rows.at(i)[1].to_str());
      }
    }
    return found;
  }

  RelationMetadata get_relation_metadata(const Relation& relation) override {
    const Relation stored = qualify_relation(relation);
    RelationMetadata found;
    const QueryResult listing = fetch_show_rows(
        login_, fmt::format("show objects like {} in schema {}",
                            get_snowflake_dialect().render_literal(stored.identifier),
                            stored.with_identifier("").render_name()));
    const auto get_cell_text = [](const Value& cell) {
      return cell.has_value() ? cell.to_str() : "";
    };
    for (const List& row : listing.rows) {
      if (get_result_cell(listing, row, "name") == stored.identifier) {
        found = {.owner = get_cell_text(get_result_cell(listing, row, "owner")),
                 .comment = get_cell_text(get_result_cell(listing, row, "comment"))};
      }
    }
    const QueryResult described =
        login_.execute_logged_statement("describe table " + stored.render_name());
    for (const List& row : described.rows) {
      found.column_comments[row[0].to_str()] =
          get_cell_text(get_result_cell(described, row, "comment"));
    }
    return found;
  }

  void insert_text_rows(const Relation& table, const Columns& columns,
                        std::span<const List> rows) override {
    std::vector<std::string> values;
    for (const Column& column : columns) {
      values.push_back(
          render_snowflake_from_text(fmt::format("column{}", values.size() + 1), column.type));
    }
    // VALUES accepts only constants, so conversions are applied in a SELECT from it.
    const bool has_no_conversions = std::ranges::all_of(
        values, [](const std::string& value) { return value.starts_with("column"); });
    const std::string head = fmt::format(
        "insert into {} ({}) {}values ", table.render_name(), render_column_list(columns),
        has_no_conversions ? "" : fmt::format("select {} from ", join_strings(values, ", ")));
    std::string sql;
    for (const List& row : rows) {
      sql += sql.empty() ? head : ",\n";
      for (const Value& cell : row) {
        sql += &cell == &row.front() ? '(' : ',';
        sql += cell.has_value() ? get_snowflake_dialect().render_literal(cell.as_string()) : "null";
      }
      sql += ')';
      if (sql.size() > bytes_per_insert || &row == &rows.back()) {
        login_.execute_statement(std::exchange(sql, {}));
      }
    }
  }

  std::string render_retyped_copy(const Relation& table, const Relation& copy,
                                  const Columns& retyped) override {
    return render_snowflake_retyped_copy(login_, qualify_relation(table), copy, retyped);
  }

  std::vector<StageFile> list_stage_files(std::string_view location,
                                          const Relation& target) override {
    return list_snowflake_stage(login_, find_stage(location, target), stage_file_paths_);
  }

  StageRows read_stage_file(const StageReadRequest& request) override {
    StagePath file = find_stage(request.name, request.target);
    file.path = stage_file_paths_.at(request.name);
    return copy_from_stage(login_, file, request);
  }

  void lock_relation(const Relation& relation) override {
    if (!relation.identifier.empty()) {
      locked_table_ = qualify_relation(relation);
      token_ = account_.token_store.get_token(login_, *locked_table_);
    }
  }

  void release_locks() override {
    locked_table_.reset();
    has_pending_token_swap_ = false;
  }

  void compare_and_swap_token() override {
    if (locked_table_) {
      token_ = account_.token_store.compare_and_swap_token(login_, *locked_table_, token_);
    }
  }

  void swap_token_before_commit() override { has_pending_token_swap_ = true; }

  /// DDL would commit the token swap, so a second login keeps that transaction open while `change`
  /// runs.
  void run_with_conflict_check(ConflictCheck conflict_check,
                               const std::function<void()>& change) override {
    if (!locked_table_) {
      change();
      return;
    }
    account_.guard.run_with_login([&](Login& guard) {
      if (!account_.profile.get_value("warehouse").is_truthy() && warehouse_.is_truthy()) {
        guard.execute_logged_statement("use warehouse " + warehouse_.to_str());
      }
      guard.execute_logged_statement("begin");
      try {
        std::string token = account_.token_store.compare_and_swap_token(
            guard, *locked_table_,
            conflict_check == ConflictCheck::Skipped ? std::nullopt : std::optional(token_));
        change();
        guard.execute_logged_statement("commit");
        token_ = std::move(token);
      } catch (const std::exception&) {
        if (!guard.is_disconnected()) {
          guard.execute_logged_statement(
              "commit");  // The change may be partial, so the old token must not be restored.
        }
        throw;
      }
    });
  }

 private:
  static StatementSummary summarize_statement(std::string_view statement) {
    return classify_statement(statement, get_snowflake_dialect().get_lexical_rules());
  }

  QueryResult run_statement(std::string_view statement, std::size_t max_rows) {
    using enum SqlCommand;
    const StatementSummary summary = summarize_statement(statement);
    const bool may_commit = summary.command == Commit || summary.may_commit_implicitly();
    // DDL that precedes the first write commits no rows, so the token swap can be deferred.
    const bool defers_token_swap =
        has_pending_token_swap_ && summary.is_ddl() && !has_uncommitted_rows_;
    if (has_pending_token_swap_ && may_commit && !defers_token_swap) {
      has_pending_token_swap_ = false;
      compare_and_swap_token();
    }
    has_pending_token_swap_ &= summary.command != Rollback;
    QueryResult result = login_.execute_statement(statement, max_rows);
    restore_time_offsets(login_, result);
    has_uncommitted_rows_ = summary.is_dml() || summary.command == Truncate ||
                            (has_uncommitted_rows_ && !may_commit && summary.command != Rollback);
    settings_.track_statement(summary);
    account_.catalog.track_statement(summary);
    if (summary.is_ddl() && !is_read_only_) {
      drop_abandoned_tables();
    }
    if (defers_token_swap) {
      login_.execute_logged_statement("begin");
    }
    return result;
  }

  /// Called after DDL, when the run is known to write and there is no open transaction that a drop
  /// would commit.
  void drop_abandoned_tables() {
    for (const Relation& table : account_.catalog.take_abandoned_tables()) {
      const std::string subject = table.get_label() + ", which a killed run left";
      try {
        login_.execute_logged_statement("drop table if exists " + table.render_name());
        account_.catalog.invalidate_relation(table);
        emit_event({.message = "Dropped " + subject});
      } catch (const Error& error) {
        emit_event({.level = Level::Warn,
                    .message = fmt::format("could not drop {}: {}", subject, error.message)});
      }
    }
  }

  Relation qualify_relation(Relation relation) const {
    if (relation.database.empty()) {
      relation.database = account_.profile.get_value("database").to_str();
      relation.quoted.database = false;
    }
    if (relation.schema.empty()) {
      relation.schema = account_.profile.get_value("schema").to_str();
      relation.quoted.schema = false;
    }
    return to_stored_relation(relation);
  }

  StagePath find_stage(std::string_view location, const Relation& target) {
    const std::string_view name = location.substr(0, location.find('/'));
    const std::string key = target.with_identifier(std::string(name)).render_name();
    if (!stages_.contains(key)) {
      stages_[key] = find_snowflake_stage(
          login_, name, std::array{qualify_relation(target), qualify_relation({})});
    }
    StagePath found = stages_[key];
    found.path = location.substr(std::min(location.size(), name.size() + 1));
    return found;
  }

  Value query_current_warehouse() {
    const Value name = login_.execute_logged_statement("select current_warehouse()").get_scalar();
    return name.is_truthy() ? Value(get_snowflake_dialect().quote_identifier(name.to_str())) : name;
  }

  AccountState& account_;
  Login login_;
  SessionSettings settings_;
  bool is_read_only_ = false;
  bool has_pending_token_swap_ = false;
  bool has_uncommitted_rows_ = false;
  Value warehouse_;
  Value default_warehouse_;  ///< Set when a node first overrides the warehouse.
  std::optional<Relation> locked_table_;
  std::string token_;
  StringMap<StagePath> stages_;
  StringMap<std::string> stage_file_paths_;
};

class SnowflakeWarehouse final : public Warehouse {
 public:
  explicit SnowflakeWarehouse(Dict profile)
      : account_{.profile = std::move(profile)},
        change_detector_(make_snowflake_change_detector(account_.profile)) {}

  const Dialect& get_dialect() const override { return get_snowflake_dialect(); }
  std::unique_ptr<Connection> open_connection() override {
    return std::make_unique<SnowflakeConnection>(account_);
  }
  PythonRunner* get_python_runner() override { return &get_snowpark_runner(); }

  ChangeDetector* get_change_detector() override { return change_detector_.get(); }

 private:
  AccountState account_;
  std::unique_ptr<ChangeDetector> change_detector_;
};

}  // namespace

std::unique_ptr<Warehouse> make_snowflake_warehouse(const Target& target) {
  return std::make_unique<SnowflakeWarehouse>(target.settings);
}

}  // namespace drumlin
