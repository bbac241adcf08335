#include "adapter/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "adapter/bulk_loader.h"
#include "adapter/key_scanner.h"
#include "adapter/shadow_table.h"
#include "adapter/write_tracker.h"
#include "common/error.h"
#include "common/log.h"
#include "sql/expression.h"
#include "sql/lexer.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// Whether the step creates or writes a relation of the project.
bool is_main_step(const Step& step) {
  const auto* created = std::get_if<CreateTable>(&step);
  const Relation* table =
      created != nullptr && !created->temporary ? &created->table : get_written_table(step);
  return table != nullptr ? !is_internal_table(*table) : std::holds_alternative<CreateView>(step);
}

/// Whether `step` was made by `stage_internal_rows`.
bool stages_internal_rows(const Step& step) {
  const auto* created = std::get_if<CreateTable>(&step);
  return created != nullptr && is_internal_table(created->table) &&
         to_lower(created->table.identifier).contains("_changes_");
}

/// Returns the table if `step` drops or retypes one of its columns, and otherwise null.
const Relation* get_destructively_altered_table(const Step& step) {
  if (const auto* retype = std::get_if<RetypeColumn>(&step)) {
    return &retype->table;
  }
  const auto* drop = std::get_if<DropColumn>(&step);
  return drop != nullptr ? &drop->table : nullptr;
}

/// Logs `sql`, calls `run` to execute it, and then logs the elapsed time.
auto run_logged_statement(std::string_view node_name, std::string_view sql, const auto& run) {
  emit_event({.level = Level::Debug,
              .name = "SQLQuery",
              .message = fmt::format("On {}: {}", node_name, sql)});
  const auto start_time = std::chrono::steady_clock::now();
  auto result = run();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_time;
  emit_event({.level = Level::Debug,
              .name = "SQLQueryStatus",
              .message = fmt::format("SQL status: OK in {:.4f} seconds", elapsed.count())});
  return result;
}

}  // namespace

Session::Session(Warehouse& warehouse)
    : warehouse_(warehouse),
      transaction_(warehouse.get_write_counters()),
      writes_(std::make_unique<SessionWrites>(warehouse.get_write_tracker())),
      protocol_(warehouse.get_dialect().make_write_protocol(*this)) {}

Session::~Session() = default;

Connection& Session::get_connection() {
  if (!connection_) {
    std::unique_ptr<Connection> opened = warehouse_.open_connection();
    const std::scoped_lock lock(connection_mutex_);
    connection_ = std::move(opened);
  }
  connection_->set_query_comment(comment_.text);
  if (const Config* config = std::exchange(config_, nullptr)) {
    connection_->apply_node_config(*config);
  }
  return *connection_;
}

QueryResult Session::send_sql(std::string_view sql, std::size_t max_rows) {
  Connection& active_connection = get_connection();
  std::string commented;
  int added_lines = 0;
  // Without `keeps_leading_comments`, the connection appends the comment to each statement.
  const bool adds_comment =
      !comment_.text.empty() && get_dialect().get_capabilities().keeps_leading_comments;
  if (adds_comment && comment_.append) {
    commented = fmt::format(
        "{}\n/* {} */", strip_terminator(sql, get_dialect().get_lexical_rules()), comment_.text);
  } else if (adds_comment) {
    commented = fmt::format("/* {} */\n{}", comment_.text, sql);
    added_lines = 1 + static_cast<int>(std::ranges::count(comment_.text, '\n'));
  }
  const std::string_view text = commented.empty() ? sql : commented;

  try {
    return run_logged_statement(node_name_, text,
                                [&] { return active_connection.execute_sql(text, max_rows); });
  } catch (Error& error) {
    error.location.line = std::max(0, error.location.line - added_lines);
    throw;
  }
}

void Session::track_statement_effects(std::string_view sql, bool succeeded) {
  const LexicalRules rules = get_dialect().get_lexical_rules();
  const StatementOutcome outcome{
      .succeeded = succeeded,
      .is_step = is_applying_step_,
      .is_in_transaction = succeeded ? connection_->is_in_transaction() : std::nullopt};
  for (const std::string_view statement : split_statements(sql, rules)) {
    is_connection_dirty_ |= classify_statement(statement, rules).may_alter_connection();
    transaction_.track_statement(statement, rules, outcome);
  }
  if (!transaction_.is_open()) {
    writes_->end_writes();
  }
}

void Session::check_cancellation() const {
  if (cancelled_) {
    throw Error("cancelled").with_kind(ErrorKind::Database);
  }
}

QueryResult Session::execute_sql(std::string_view sql, std::size_t max_rows) {
  check_cancellation();
  if (transaction_.has_commit_guard() && transaction_.is_open() &&
      protocol_->may_end_transaction(sql)) {
    transaction_.call_commit_guard();
  }
  if (!transaction_.is_open()) {
    writes_->begin_snapshot();
  }
  if (!is_applying_step_) {
    writes_->begin_statements(sql, get_dialect().get_lexical_rules(),
                              get_dialect().get_capabilities().queries_can_write);
  }
  try {
    QueryResult result = send_sql(sql, max_rows);
    track_statement_effects(sql, true);
    return result;
  } catch (const Error&) {
    track_statement_effects(sql, false);
    failed_statement_ = sql;
    throw;
  }
}

void Session::execute_uninterruptibly(std::string_view sql) {
  const std::scoped_lock lock(connection_mutex_);
  execute_sql(sql, 0);
}

QueryResult Session::execute_step(std::string_view sql) {
  is_applying_step_ = true;
  try {
    QueryResult result = execute_sql(sql, 0);
    is_applying_step_ = false;
    return result;
  } catch (...) {
    is_applying_step_ = false;
    throw;
  }
}

QueryResult Session::apply_step(const Step& step) {
  const std::string sql = get_dialect().render_step(step);
  protocol_->prepare_step(step);
  if (!stages_internal_rows(step)) {
    applied_sql_ += sql;
    applied_sql_ += ";\n\n";
  }
  const bool is_stored = std::ranges::none_of(
      get_changed_relations(step),
      [&](const Relation& relation) { return relation.schema.empty() && is_temporary(relation); });
  const bool was_dirty = is_connection_dirty_;
  QueryResult result;
  const auto execute = [&] {
    result = execute_step(is_stored ? writes_->begin_step(step, sql) : sql);
  };
  if (const Relation* table = get_destructively_altered_table(step)) {
    preserve_dependents(*table, execute);
  } else {
    execute();
  }
  is_connection_dirty_ = was_dirty;  // A step's temporary tables are dropped when the node ends.
  if (const auto* created = std::get_if<CreateTable>(&step);
      created != nullptr && created->temporary) {
    register_temporary_table(created->table);
  }
  if (!result.query_id.empty() && is_main_step(step)) {
    main_query_id_ = result.query_id;
  }
  return result;
}

std::int64_t Session::create_table(const CreateTable& step) {
  // DuckDB reports no count for a statement that it expands into several, as for a dynamic PIVOT.
  const std::optional<std::int64_t> row_count = apply_step(step).rows_affected;
  return row_count ? *row_count : count_rows(step.table);
}

std::int64_t Session::write_rows(const Step& step) {
  const std::optional<std::int64_t> row_count = apply_step(step).rows_affected;
  if (!row_count) {
    throw Error(fmt::format("the warehouse did not report how many rows of {} were changed",
                            get_written_table(step)->get_label()))
        .with_hint("if a predicate or a merge condition contains a PIVOT, give it an IN list");
  }
  return *row_count;
}

void Session::lock_relation(const Relation& relation) {
  check_cancellation();
  if (std::string name = relation.render_name(); !std::ranges::contains(locks_, name)) {
    get_connection().lock_relation(relation);
    locks_.push_back(std::move(name));
  }
}

void Session::release_locks() noexcept {
  if (std::exchange(locks_, {}).empty()) {
    return;
  }
  try {
    connection_->release_locks();
  } catch (const std::exception& error) {
    emit_event({.level = Level::Debug, .message = error.what()});
    const std::scoped_lock lock(connection_mutex_);
    connection_.reset();  // Closing the connection releases its locks.
  }
}

Session& Session::get_file_reader() {
  if (get_dialect().get_capabilities().accesses_local_files) {
    return *this;
  }
  if (!reader_) {
    auto reader = std::make_unique<Session>(warehouse_.get_file_reader());
    reader->start_node(node_name_ + " (reading files)", {});
    const std::scoped_lock lock(connection_mutex_);
    reader_ = std::move(reader);
  }
  return *reader_;
}

void Session::insert_text_rows(const Relation& table, const Columns& columns,
                               std::span<const List> rows) {
  check_cancellation();
  BulkLoader* loader = get_connection().get_bulk_loader();
  if (loader == nullptr) {
    throw Error(
        fmt::format("cannot insert rows into {}: this warehouse does not accept rows as text",
                    table.get_label()));
  }
  loader->insert_text_rows(table, columns, rows);
}

void Session::register_temporary_table(const Relation& table) {
  const bool is_reused =
      get_dialect().get_capabilities().reuses_temporary_tables && is_internal_table(table);
  if (!is_reused && !is_temporary(table)) {
    temporary_tables_.push_back(table);
  }
}

bool Session::is_temporary(const Relation& table) const {
  const ShadowTable* shadow_table = protocol_->get_shadow_table();
  return (shadow_table != nullptr && shadow_table->is_shadowing(table)) ||
         std::ranges::contains(temporary_tables_, table.identifier, &Relation::identifier);
}

StagedTable Session::stage_query(const Relation& target, std::string_view suffix,
                                 std::string query) {
  StagedTable staged{.relation = get_dialect().make_temporary_relation(target, suffix)};
  staged.row_count = create_table(
      {.table = staged.relation, .query = std::move(query), .temporary = true, .replace = true});
  return staged;
}

Columns Session::describe_query(std::string_view query) {
  try {
    return get_catalog().describe_query(query);
  } catch (const Error&) {
    failed_statement_ = query;
    throw;
  }
}

bool Session::scan_integers(std::string_view query,
                            const std::function<void(std::span<const std::uint64_t>)>& consume) {
  KeyScanner* scanner = cancelled_ ? nullptr : get_connection().get_key_scanner();
  return scanner != nullptr && run_logged_statement(node_name_, query, [&] {
           return scanner->scan_integers(query, consume);
         });
}

bool Session::has_rows(const Relation& relation) {
  return get_catalog().is_known_nonempty(relation) ||
         !execute_sql(fmt::format("select 1 from {} limit 1", relation.render_name())).rows.empty();
}

std::int64_t Session::count_rows(const Relation& relation) {
  return static_cast<std::int64_t>(
      execute_sql("select count(*) from " + relation.render_name()).get_scalar().as_float());
}

void Session::start_node(std::string name, QueryComment comment) {
  node_name_ = std::move(name);
  comment_ = std::move(comment);
  writes_->start_node();
  applied_sql_.clear();
  main_query_id_.clear();
  failed_statement_.clear();
  if (connection_ && connection_->is_disconnected()) {
    const std::scoped_lock lock(connection_mutex_);
    connection_.reset();
  }
}

void Session::end_node() noexcept {
  transaction_.take_recorded_writes();
  config_ = nullptr;
  transaction_.set_commit_guard(nullptr);
  protocol_->end_node();
  protocol_->rollback_writes();
  writes_->end_writes();
  if (is_connection_dirty_) {
    temporary_tables_.clear();
  }
  for (const Relation& table : std::exchange(temporary_tables_, {})) {
    try {
      send_sql(get_dialect().render_step(DropRelation{.relation = table}), 0);
    } catch (const std::exception& error) {
      // The temporary table is dropped anyway when the connection closes.
      emit_event({.level = Level::Debug, .message = error.what()});
    }
  }
  release_locks();
  try {
    is_connection_dirty_ =
        is_connection_dirty_ || (connection_ && !connection_->reset_session_state());
  } catch (const std::exception& error) {
    emit_event({.level = Level::Debug, .message = error.what()});
    is_connection_dirty_ = true;
  }
  const std::scoped_lock lock(connection_mutex_);
  reader_.reset();
  if (std::exchange(is_connection_dirty_, false)) {
    connection_.reset();
  }
}

void Session::cancel_statements() {
  cancelled_ = true;
  const std::scoped_lock lock(connection_mutex_);
  if (connection_) {
    connection_->cancel_statement();
  }
  if (reader_) {
    reader_->cancel_statements();
  }
}

}  // namespace drumlin
