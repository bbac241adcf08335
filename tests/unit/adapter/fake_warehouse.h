#pragma once

#include <gtest/gtest.h>

#include <regex>
#include <string>
#include <utility>
#include <vector>

#include "adapter/session.h"
#include "adapter/swap_protocol.h"
#include "adapter/transactional_protocol.h"
#include "common/error.h"

namespace drumlin {

using Statements = std::vector<std::string>;

/// What the connections of a FakeWarehouse have received, and how they respond.
struct FakeServer {
  /// Each statement, without quotes, newlines or the random part of a staging table's name. Calls
  /// that are not SQL are in angle brackets.
  Statements log;
  std::string failing_prefix;  ///< If not empty, a statement that starts with it throws.
  int remaining_conflicts = 0;
  std::optional<bool> reported_transaction_state;

  void receive_statement(std::string_view sql) {
    static const std::regex ignored("\"|_[0-9a-f]{20,}");
    const std::string text = std::regex_replace(std::string(sql), ignored, "");
    log.push_back(replace_substrings(replace_substrings(text, "\nwhere", " where"), "\n", ""));
    if (!failing_prefix.empty() && log.back().starts_with(failing_prefix)) {
      throw Error("injected failure");
    }
  }
};

class FakeConnection final : public Connection, public Catalog, public ConflictDetector {
 public:
  explicit FakeConnection(FakeServer& server) : server_(server) {}
  FakeConnection(const FakeConnection&) = delete;
  FakeConnection& operator=(const FakeConnection&) = delete;
  ~FakeConnection() override { server_.log.emplace_back("<close>"); }

  QueryResult execute_sql(std::string_view sql, std::size_t /*max_rows*/) override {
    server_.receive_statement(sql);
    return {.rows_affected = 3};
  }
  void cancel_statement() override {}
  std::optional<bool> is_in_transaction() const override {
    return server_.reported_transaction_state;
  }
  void release_locks() override { server_.log.emplace_back("<release locks>"); }
  Catalog& get_catalog() override { return *this; }
  ConflictDetector* get_conflict_detector() override { return this; }

  std::optional<Relation> find_relation(const Relation& /*relation*/) override { return {}; }
  std::vector<Relation> list_relations(const Relation& /*schema*/) override { return {}; }
  std::vector<std::string> list_schemas(const Relation& /*database*/) override { return {}; }
  Columns get_columns(const Relation& /*relation*/) override { return {}; }
  Columns describe_query(std::string_view /*query*/) override {
    server_.receive_statement("<describe>");
    return {};
  }

  void compare_and_swap_token() override {
    server_.log.emplace_back("<swap token>");
    if (server_.remaining_conflicts > 0) {
      --server_.remaining_conflicts;
      throw WriteConflictError();
    }
  }
  void swap_token_before_commit() override { server_.log.emplace_back("<swap token at commit>"); }
  void run_with_conflict_check(ConflictCheck conflict_check,
                               const std::function<void()>& change) override {
    if (conflict_check == ConflictCheck::Required) {
      compare_and_swap_token();
    } else {
      server_.log.emplace_back("<overwrite token>");
    }
    change();
  }

 private:
  FakeServer& server_;
};

using ProtocolFactory = std::unique_ptr<WriteProtocol> (*)(Session&);

class FakeDialect final : public Dialect {
 public:
  explicit FakeDialect(ProtocolFactory make_protocol) : make_protocol_(make_protocol) {}

  Capabilities get_capabilities() const override { return capabilities; }
  std::unique_ptr<WriteProtocol> make_write_protocol(Session& session) const override {
    return make_protocol_(session);
  }
  LexicalRules get_lexical_rules() const override { return standard_lexical_rules; }
  std::span<const NamedType> get_named_types() const override { return {}; }
  std::string_view get_default_strategy(bool /*has_key*/) const override { return "append"; }
  std::string render_try_cast(std::string_view /*value*/, const DataType& /*from_type*/,
                              const DataType& /*to_type*/) const override {
    return "";
  }
  std::string render_regex_match(std::string_view /*text*/,
                                 std::string_view /*pattern*/) const override {
    return "";
  }

  Capabilities capabilities{.max_relation_name_bytes = 255};

 private:
  ProtocolFactory make_protocol_;
};

struct FakeWarehouse final : Warehouse {
  explicit FakeWarehouse(ProtocolFactory make_protocol) : dialect(make_protocol) {}

  const Dialect& get_dialect() const override { return dialect; }
  std::unique_ptr<Connection> open_connection() override {
    return std::make_unique<FakeConnection>(server);
  }

  FakeDialect dialect;
  FakeServer server;
};

/// A session on a FakeWarehouse that has one table, `t`.
template <ProtocolFactory MakeProtocol>
struct SessionFixture : testing::Test {
  Statements take_log() { return std::exchange(server.log, {}); }
  void delete_rows() { session.apply_step(DeleteRows{.table = table, .condition = "old"}); }

  /// Returns a callback that logs `label`.
  std::function<void()> make_marker(std::string label) {
    return [this, label = std::move(label)] { server.log.push_back(label); };
  }

  NodeWrite make_node_write() {
    return {.build = [this] { delete_rows(); },
            .finalize = [this] { session.execute_sql("grant"); },
            .run_audit = make_marker("<audit>"),
            .on_rows_written = make_marker("<rows written>"),
            .on_ddl_retained = make_marker("<DDL retained>")};
  }

  std::function<void(const Relation&)> make_drop_callback() {
    return [this](const Relation& relation) { session.apply_step(DropRelation{relation}); };
  }

  TableReplacement make_replacement(RelationKind existing_kind = RelationKind::Table) {
    return {.existing = table.with_kind(existing_kind),
            .step = {.table = table, .query = "select 1"},
            .drop_relation = make_drop_callback()};
  }

  /// Adds the column `added` and drops the column `dropped`.
  void change_columns() {
    const Column dropped = warehouse.dialect.make_column("dropped", "date");
    const std::vector<Step> steps = {
        AddColumn{.table = table, .column = warehouse.dialect.make_column("added", "date")},
        DropColumn{.table = table, .column = dropped}};
    protocol.change_columns(table, {dropped}, steps);
  }

  FakeWarehouse warehouse{MakeProtocol};
  FakeServer& server = warehouse.server;
  Session session{warehouse};
  WriteProtocol& protocol = session.get_protocol();
  Relation table = Relation{.identifier = "t"}.with_kind(RelationKind::Table);
};

}  // namespace drumlin
