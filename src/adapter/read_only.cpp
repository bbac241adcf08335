#include "adapter/read_only.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "adapter/catalog.h"
#include "adapter/key_scanner.h"
#include "common/error.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// Whether `statement` only reads data, or changes only the state of its connection.
bool is_read_only(std::string_view statement, LexicalRules rules) {
  using enum SqlCommand;
  const StatementSummary summary = classify_statement(statement, rules);
  return (summary.command == Alter && summary.object_type == "session") || summary.command == Set ||
         summary.command == Use || summary.command == Load ||
         (!summary.is_two_phase && !may_write_rows(statement, rules));
}

class ReadOnlyConnection final : public Connection, public Catalog, public KeyScanner {
 public:
  ReadOnlyConnection(std::unique_ptr<Connection> inner, const Dialect& dialect)
      : inner_(std::move(inner)), dialect_(dialect), rules_(dialect.get_lexical_rules()) {
    inner_->set_read_only();
  }

  QueryResult execute_sql(std::string_view sql, std::size_t max_rows) override {
    const std::vector<std::string_view> statements = split_statements(sql, rules_);
    std::set<std::string> temporary_tables = temporary_tables_;
    bool controls_transaction = false;
    for (const std::string_view text : statements) {
      if (!check_statement(text, temporary_tables)) {
        throw create_rejection("did not run", text);
      }
      controls_transaction |= classify_statement(text, rules_).controls_transaction();
    }
    last_lookup_name_.clear();
    QueryResult result;
    if (!controls_transaction) {
      result = execute_without_writes(sql, max_rows);
    } else if (statements.size() == 1) {
      result = inner_->execute_sql(sql, max_rows);
      const StatementSummary summary = classify_statement(statements.front(), rules_);
      in_transaction_ = !summary.ends_transaction() || summary.is_chained;
    } else {
      // Executed separately, so that a `commit` cannot commit an earlier statement's write.
      for (const std::string_view text : statements) {
        result = execute_sql(text, max_rows);
      }
      return result;
    }
    temporary_tables_ = std::move(temporary_tables);
    return result;
  }

  void cancel_statement() override { inner_->cancel_statement(); }

  Catalog& get_catalog() override { return *this; }
  SourceSession* get_source_session() override { return inner_->get_source_session(); }
  KeyScanner* get_key_scanner() override {
    return inner_->get_key_scanner() != nullptr ? this : nullptr;
  }

  /// Caches the last lookup, because a node looks up its relation several times.
  std::optional<Relation> find_relation(const Relation& relation) override {
    if (std::string name = relation.render_name(); name != last_lookup_name_) {
      last_lookup_result_ = inner_->get_catalog().find_relation(relation);
      last_lookup_name_ = std::move(name);
    }
    return last_lookup_result_;
  }

  std::vector<Relation> list_relations(const Relation& schema) override {
    return inner_->get_catalog().list_relations(schema);
  }
  std::vector<std::string> list_schemas(const Relation& database) override {
    return inner_->get_catalog().list_schemas(database);
  }
  Columns get_columns(const Relation& relation) override {
    return inner_->get_catalog().get_columns(relation);
  }
  std::vector<RelationColumns> list_columns(const Relation& schema) override {
    return inner_->get_catalog().list_columns(schema);
  }
  RelationMetadata get_relation_metadata(const Relation& relation) override {
    return inner_->get_catalog().get_relation_metadata(relation);
  }
  Columns describe_query(std::string_view query) override {
    // The query is described inside parentheses, which a later statement could close.
    for (const std::string_view text : split_statements(query, rules_) | std::views::drop(1)) {
      if (!is_read_only(text, rules_)) {
        throw Error("syntax error: the query has more than one statement")
            .with_kind(ErrorKind::Database);
      }
    }
    return inner_->get_catalog().describe_query(query);
  }
  bool scan_integers(std::string_view query,
                     const std::function<void(std::span<const std::uint64_t>)>& consume) override {
    return is_read_only(query, rules_) && inner_->get_key_scanner()->scan_integers(query, consume);
  }
  void apply_node_config(const Config& config) override { inner_->apply_node_config(config); }
  bool is_known_nonempty(const Relation& table) override {
    return inner_->get_catalog().is_known_nonempty(table);
  }
  void set_query_comment(std::string_view comment) override { inner_->set_query_comment(comment); }
  bool reset_session_state() override { return inner_->reset_session_state(); }
  std::optional<std::string> find_access_policy(const Relation& table) override {
    return inner_->get_catalog().find_access_policy(table);
  }
  void stream_rows(std::string_view query, const RowConsumer& consume) override {
    is_read_only(query, rules_) ? inner_->stream_rows(query, consume)
                                : Connection::stream_rows(query, consume);
  }
  bool is_disconnected() override { return inner_->is_disconnected(); }

 private:
  Error create_rejection(std::string_view action, std::string_view statement) const {
    const std::string_view text = strip_leading_comments(statement, rules_);
    return Error(fmt::format("this command is read-only, so it {}: {}", action,
                             text.substr(0, text.find('\n'))))
        .with_kind(ErrorKind::Database)
        .with_code(ErrorCode::ReadOnlyConnection);
  }

  /// Whether `statement` leaves stored relations unchanged. Records its effect on
  /// `temporary_tables`.
  bool check_statement(std::string_view statement, std::set<std::string>& temporary_tables) const {
    using enum SqlCommand;
    const StatementSummary summary = classify_statement(statement, rules_);
    const std::string name =
        summary.targets.size() == 1 ? fmt::to_string(fmt::join(summary.targets.front(), ".")) : "";
    const bool is_table = summary.object_type == "table" && !name.empty();
    // A name in the temporary schema cannot resolve to a stored table.
    const bool has_temporary_target =
        temporary_tables.contains(name) ||
        (!temporary_prefix_.empty() && name.starts_with(temporary_prefix_));
    if (summary.command == Create && summary.is_temporary) {
      if (is_table) {
        temporary_tables.insert(name);
      }
      return !contains_nested_write(statement, rules_);
    }
    if (summary.command == Drop && is_table) {
      temporary_tables.erase(name);
      return has_temporary_target;
    }
    if (summary.command == Insert || summary.command == Delete) {
      return has_temporary_target && !contains_nested_write(statement, rules_);
    }
    if ((summary.command == Rollback || summary.command == Savepoint) &&
        dialect_.get_capabilities().rollback_drops_temporary_tables) {
      temporary_tables.clear();  // A rollback may drop them.
    }
    return is_read_only(statement, rules_);
  }

  /// If a function that a query calls can write, runs `sql` in a transaction, which is rolled back
  /// if it wrote a stored relation. A read-only transaction could not create temporary tables.
  QueryResult execute_without_writes(std::string_view sql, std::size_t max_rows) {
    const std::string_view probe = dialect_.get_capabilities().written_relation_query;
    if (probe.empty()) {
      return inner_->execute_sql(sql, max_rows);
    }
    if (!in_transaction_) {
      inner_->execute_sql("begin", 0);
    }
    try {
      QueryResult result = inner_->execute_sql(sql, max_rows);
      if (const QueryResult written = inner_->execute_sql(probe, 1); !written.rows.empty()) {
        in_transaction_ = false;
        throw create_rejection(
            fmt::format("rolled back a write to {} by", written.get_scalar().to_str()), sql);
      }
      if (!in_transaction_) {
        inner_->execute_sql("commit", 0);
      }
      return result;
    } catch (const Error&) {
      if (!in_transaction_ && !inner_->is_disconnected()) {
        inner_->execute_sql("rollback", 0);
      }
      throw;
    }
  }

  static std::string get_temporary_prefix(const Dialect& dialect) {
    const Relation table = dialect.make_temporary_relation({.identifier = "t"}, "");
    return table.schema.empty() ? "" : table.with_identifier("").render_name() + ".";
  }

  std::unique_ptr<Connection> inner_;
  const Dialect& dialect_;
  LexicalRules rules_;
  std::string temporary_prefix_ = get_temporary_prefix(dialect_);
  bool in_transaction_ = false;
  std::set<std::string> temporary_tables_;
  std::string last_lookup_name_;
  std::optional<Relation> last_lookup_result_;
};

class ReadOnlyWarehouse final : public Warehouse {
 public:
  explicit ReadOnlyWarehouse(const Target& target)
      : owned_(make_warehouse(target)), inner_(*owned_) {}
  explicit ReadOnlyWarehouse(Warehouse& warehouse) : inner_(warehouse) {}

  const Dialect& get_dialect() const override { return inner_.get_dialect(); }
  ChangeDetector* get_change_detector() override { return inner_.get_change_detector(); }
  Warehouse& get_file_reader() override { return inner_.get_file_reader(); }
  std::unique_ptr<Connection> open_connection() override {
    return std::make_unique<ReadOnlyConnection>(inner_.open_connection(), get_dialect());
  }
  void check_dependents(Session& session, const RelationChange& change) override {
    inner_.check_dependents(session, change);
  }

 private:
  std::unique_ptr<Warehouse> owned_;
  Warehouse& inner_;
};

}  // namespace

std::unique_ptr<Warehouse> make_read_only_warehouse(const Target& target) {
  const auto make_target = target.adapter->make_read_only_target;
  return std::make_unique<ReadOnlyWarehouse>(make_target != nullptr ? make_target(target) : target);
}

std::unique_ptr<Warehouse> make_read_only_view(Warehouse& warehouse) {
  return std::make_unique<ReadOnlyWarehouse>(warehouse);
}

}  // namespace drumlin
