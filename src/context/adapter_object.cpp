// Implements `adapter.*`. Where dbt's adapter calls a macro, the same macro is called here, so that
// projects can override it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "adapter/row_limit.h"
#include "adapter/translation.h"
#include "adapter/write_tracker.h"
#include "common/log.h"
#include "context/contract.h"
#include "context/name_resolution.h"
#include "context/runtime_config.h"
#include "context/values/column_value.h"
#include "context/values/relation_value.h"
#include "context/values/table_value.h"
#include "sql/statement.h"
#include "value/operations.h"

namespace drumlin {
namespace {

using State = ContextState;

Value make_response_and_table(QueryResult result) {
  const Value count = result.rows_affected ? Value(*result.rows_affected) : Value::make_none();
  if (!result.status.empty()) {
    const std::string status = result.status;
    const std::string_view code =
        trim_whitespace(std::string_view(status).substr(0, status.find_first_of("0123456789")));
    return Value::make_tuple(
        {make_response_value(status, code, result.rows_affected.value_or(-1), result.query_id),
         make_table_value(std::move(result))});
  }
  const std::string message = count.is_none() ? "OK" : "OK " + count.to_str();
  return Value::make_tuple(
      {make_response_value(message, {}, count), make_table_value(std::move(result))});
}

QueryResult execute_statement(State& state, const Value& sql, bool should_begin_transaction,
                              std::size_t max_rows) {
  if (should_begin_transaction) {
    state.get_session()->get_protocol().begin_writes();
  }
  const std::string text = sql.to_str();
  Session& session = *state.get_session();
  const LexicalRules rules = get_source_lexical_rules(session);
  // A query may call a function that writes, or that changes a setting.
  if (session.get_dialect().get_capabilities().queries_can_write &&
      classify_statement(text, rules).command == SqlCommand::Query) {
    session.get_writes().begin_unknown_write();
  }
  return execute_source_sql(session, text, max_rows);
}

Value call_execute_method(State& state, const Arguments& arguments) {
  const auto [sql, auto_begin, fetch, limit] =
      arguments.bind_parameters("adapter.execute", {"sql", "auto_begin", "fetch", "limit"}, 1);
  if (!state.is_executing()) {
    return Value::make_tuple({"", make_table_value({})});
  }
  // One row past the item limit is enough to detect that a result exceeds it.
  const std::size_t max_rows = std::min(
      limit.is_truthy() ? static_cast<std::size_t>(limit.as_int()) : all_rows, max_items + 1);
  QueryResult result =
      execute_statement(state, sql, auto_begin.is_truthy(), fetch.is_truthy() ? max_rows : 0);
  check_result_row_count(result.rows.size());
  return make_response_and_table(fetch.is_truthy()
                                     ? std::move(result)
                                     : QueryResult{.rows_affected = result.rows_affected,
                                                   .status = result.status,
                                                   .query_id = result.query_id});
}

Value add_query(State& state, const Arguments& arguments) {
  const auto [sql, auto_begin, bindings, abridge] = arguments.bind_parameters(
      "adapter.add_query", {"sql", "auto_begin", "bindings", "abridge_sql_log"}, 1);
  if (bindings.is_truthy()) {
    throw Error("adapter.add_query() with bindings is not supported")
        .with_hint("write the values into the SQL");
  }
  if (state.is_executing()) {
    execute_statement(state, sql, replace_undefined(auto_begin, true).is_truthy(), 0);
  }
  return Value::make_tuple({Value::make_none(), Value::make_none()});
}

template <void (WriteProtocol::*action)()>
Value control_transaction(State& state, const Arguments& /*arguments*/) {
  if (state.is_executing()) {
    const ScopedGraphUnlock graph_unlock(state);
    (state.session->get_protocol().*action)();
  }
  return Value::make_none();
}

Relation make_named_relation(const State& state, const Value& database, const Value& schema,
                             const Value& identifier) {
  return {.database = database.has_value() ? database.to_str() : state.project.target.database,
          .schema = to_text_or_empty(schema),
          .identifier = to_text_or_empty(identifier),
          .quoted = state.project.quoting};
}

Value get_relation(State& state, const Arguments& arguments) {
  const auto [database, schema, identifier] =
      arguments.bind_parameters("adapter.get_relation", {"database", "schema", "identifier"});
  if (!state.is_executing() || !schema.has_value() || !identifier.has_value()) {
    return Value::make_none();
  }
  const Relation requested = make_named_relation(state, database, schema, identifier);
  const std::optional<Relation> stored = state.get_session()->find_relation(requested);
  return stored ? make_relation_value(*stored) : Value::make_none();
}

Value call_already_exists_method(State& state, const Arguments& arguments) {
  const auto [schema, name] =
      arguments.bind_parameters("adapter.already_exists", {"schema", "name"});
  return get_relation(state, {.positional = {Value::make_none(), schema, name}}).has_value();
}

Value list_relations(State& state, const Arguments& arguments) {
  const auto [schema] =
      arguments.bind_parameters("list_relations_without_caching", {"schema_relation"});
  List relations;
  if (state.is_executing()) {
    for (const Relation& relation :
         state.get_session()->get_catalog().list_relations(to_relation(schema))) {
      relations.push_back(make_relation_value(relation));
    }
  }
  return relations;
}

Value list_schemas(State& state, const Arguments& arguments) {
  const auto [database] = arguments.bind_parameters("adapter.list_schemas", {"database"});
  if (!state.is_executing()) {
    return List();
  }
  const Relation database_relation = make_named_relation(state, database, {}, {});
  return Value::from_strings(state.get_session()->get_catalog().list_schemas(database_relation));
}

Value check_schema_exists(State& state, const Arguments& arguments) {
  const auto [database, schema] =
      arguments.bind_parameters("adapter.check_schema_exists", {"database", "schema"});
  return std::ranges::any_of(list_schemas(state, {.positional = {database}}).as_strings(),
                             [name = schema.to_str()](const std::string& found) {
                               return equals_ignoring_case(found, name);
                             });
}

/// Calls `macro`, which modifies the warehouse. Does nothing during parsing.
Value call_mutating_macro(State& state, std::string_view macro, List arguments) {
  if (state.is_executing()) {
    state.context.call_macro(macro, {.positional = std::move(arguments)});
  }
  return Value::make_none();
}

Value bind_relation_argument(std::string_view function, const Arguments& arguments) {
  return arguments.bind_parameters(function, {"relation"})[0];
}

/// dbt commits once it has created or dropped a schema.
Value change_schema(State& state, std::string_view macro, const Arguments& arguments) {
  if (state.is_executing()) {
    const Value schema =
        call_method(bind_relation_argument(macro, arguments), "without_identifier", {});
    call_mutating_macro(state, macro, {schema});
    state.get_session()->get_protocol().commit_writes();
  }
  return Value::make_none();
}

Value rename_relation(State& state, const Arguments& arguments) {
  const auto [from, to] =
      arguments.bind_parameters("rename_relation", {"from_relation", "to_relation"});
  return call_mutating_macro(state, "rename_relation", {from, to});
}

Value call_get_columns_macro(State& state, const Value& relation) {
  return state.is_executing()
             ? state.context.call_macro("get_columns_in_relation", {.positional = {relation}})
             : List();
}

Value get_columns_in_relation(State& state, const Arguments& arguments) {
  return call_get_columns_macro(
      state, bind_relation_argument("adapter.get_columns_in_relation", arguments));
}

Value get_columns_in_table(State& state, const Arguments& arguments) {
  const auto [schema, name] =
      arguments.bind_parameters("get_columns_in_table", {"schema", "identifier"});
  return call_get_columns_macro(state,
                                make_relation_value(make_named_relation(state, {}, schema, name)));
}

Value get_column_schema_from_query(State& state, const Arguments& arguments) {
  const std::string sql =
      arguments.bind_parameters("get_column_schema_from_query", {"sql"})[0].to_str();
  return state.is_executing()
             ? make_column_values(state.get_dialect(),
                                  flatten_structs(state.get_dialect(),
                                                  describe_source_query(*state.get_session(), sql)))
             : List();
}

/// Pairs each column of `from` with the column of the same name in `to`, or with undefined.
std::vector<std::pair<Value, Value>> pair_columns_by_name(State& state, const Value& from,
                                                          const Value& to) {
  Dict by_name;
  for (const Value& column : to_list(call_get_columns_macro(state, to))) {
    by_name.set_value(to_column(state.get_dialect(), column).name, column);
  }
  std::vector<std::pair<Value, Value>> pairs;
  for (const Value& column : to_list(call_get_columns_macro(state, from))) {
    pairs.emplace_back(column, by_name.get_value(to_column(state.get_dialect(), column).name));
  }
  return pairs;
}

Value get_missing_columns(State& state, const Arguments& arguments) {
  const auto [from, to] =
      arguments.bind_parameters("get_missing_columns", {"from_relation", "to_relation"});
  List missing;
  for (const auto& [column, matching_column] : pair_columns_by_name(state, from, to)) {
    if (matching_column.is_undefined()) {
      missing.push_back(column);
    }
  }
  return missing;
}

Value expand_target_column_types(State& state, const Arguments& arguments) {
  const auto [from, to] =
      arguments.bind_parameters("expand_target_column_types", {"from_relation", "to_relation"});
  for (const auto& [column, matching_column] : pair_columns_by_name(state, from, to)) {
    if (matching_column.has_value() &&
        call_method(matching_column, "can_expand_to", {.positional = {column}}).is_truthy()) {
      call_mutating_macro(
          state, "alter_column_type",
          {to, resolve_attribute(column, "name"), resolve_attribute(column, "data_type")});
    }
  }
  return Value::make_none();
}

Value validate_snapshot_target(State& state, const Arguments& arguments) {
  const auto [relation, names, strategy] = arguments.bind_parameters(
      "valid_snapshot_target", {"relation", "column_names", "strategy"}, 1);
  if (!state.is_executing()) {
    return Value::make_none();
  }
  const Columns stored = state.get_session()->get_columns(to_relation(relation));
  for (const char* meta : {"dbt_scd_id", "dbt_valid_from", "dbt_valid_to"}) {
    const std::string name = names[meta].has_value() ? names[meta].to_str() : meta;
    if (find_column(stored, name) == nullptr) {
      throw Error(
          fmt::format("{} is not a snapshot table: it has no column {}", relation.to_str(), name));
    }
  }
  return Value::make_none();
}

Value call_quote_method(State& /*state*/, const Arguments& arguments) {
  // As in dbt, embedded quotes are not escaped; the caller must double them.
  return fmt::format("\"{}\"",
                     arguments.bind_parameters("adapter.quote", {"identifier"})[0].to_str());
}

Value apply_optional_quoting(State& state, bool should_quote, const Value& name) {
  return should_quote ? call_quote_method(state, {.positional = {name}}) : name;
}

Value apply_configured_quoting(State& state, const Arguments& arguments) {
  const auto [name, key] =
      arguments.bind_parameters("quote_as_configured", {"identifier", "quote_key"});
  return apply_optional_quoting(
      state, get_quoting_settings(state.project).get_value(key.to_str()).is_truthy(), name);
}

Value quote_seed_column(State& state, const Arguments& arguments) {
  const auto [name, setting] =
      arguments.bind_parameters("quote_seed_column", {"column", "quote_config"});
  return apply_optional_quoting(state,
                                setting.has_value()
                                    ? setting.is_truthy()
                                    : state.get_dialect().get_capabilities().quotes_seed_columns,
                                name);
}

Value escape_sql_string(State& /*state*/, const Arguments& arguments) {
  return replace_substrings(arguments.bind_parameters("escape_sql_string", {"value"})[0].to_str(),
                            "'", "''");
}

Value convert_type(State& /*state*/, const Arguments& arguments) {
  const auto [table, index] = arguments.bind_parameters("convert_type", {"agate_table", "col_idx"});
  const TableData& data = to_table(table);
  if (static_cast<std::size_t>(index.as_int()) >= data.names.size()) {
    throw Error(fmt::format("The table has no column {}", index.to_str()));
  }
  const Dict types{{"Integer", "integer"}, {"Number", "float8"},
                   {"Boolean", "boolean"}, {"DateTime", "timestamp without time zone"},
                   {"Date", "date"},       {"Text", "text"}};
  return types.get_value(infer_agate_column_type(data, static_cast<std::size_t>(index.as_int())));
}

Value standardize_grants_dict(State& /*state*/, const Arguments& arguments) {
  Dict grants;
  for (const Value& row :
       to_list(arguments.bind_parameters("standardize_grants_dict", {"grants_table"})[0])) {
    const std::string privilege = resolve_item(row, "privilege_type").to_str();
    if (!grants.contains(privilege)) {
      grants.set_value(privilege, List());
    }
    grants.get_value(privilege).as_list().push_back(resolve_item(row, "grantee"));
  }
  return grants;
}

Value get_incremental_strategy_macro(State& state, const Arguments& arguments) {
  const auto [context, strategy] =
      arguments.bind_parameters("get_incremental_strategy_macro", {"model_context", "strategy"});
  const std::string name = fmt::format(
      "get_incremental_{}_sql",
      strategy.is_truthy() ? replace_substrings(strategy.to_str(), "+", "_") : "default");
  Value macro = resolve_name(state, name);
  if (macro.is_undefined()) {
    throw Error(fmt::format("The incremental strategy '{}' needs a macro named {}",
                            strategy.to_str(), name));
  }
  return macro;
}

Value get_hard_deletes_behavior(State& /*state*/, const Arguments& arguments) {
  const auto [config] = arguments.bind_parameters("get_hard_deletes_behavior", {"config"});
  const Value legacy_setting =
      call_method(config, "get", {.positional = {"invalidate_hard_deletes"}});
  Value mode = call_method(config, "get", {.positional = {"hard_deletes"}});
  if (mode.is_truthy()) {
    return mode;
  }
  return legacy_setting.is_truthy() ? "invalidate" : "ignore";
}

/// Returns the node's contract. Throws unless `argument` equals `model[key]`, because other
/// constraints have no node in which to resolve `ref` calls.
TableDefinition get_node_contract(State& state, std::string_view key, const Value& argument) {
  if (argument != resolve_builtin_name(state, "model")[key]) {
    throw Error(fmt::format("Only the constraints in model['{}'] can be rendered", key));
  }
  return build_contract_definition(state.node, state.get_dialect(), state.context);
}

Value render_column_constraints(State& state, const Arguments& arguments) {
  const auto [columns] =
      arguments.bind_parameters("render_raw_columns_constraints", {"raw_columns"});
  const TableDefinition contract = get_node_contract(state, "columns", columns);
  List rendered;
  for (const auto& [column, constraints] :
       std::views::zip(contract.columns, contract.column_constraints)) {
    rendered.emplace_back(trim_whitespace(
        fmt::format("{} {} {}", column.get_quoted_name(), column.type, constraints)));
  }
  return rendered;
}

Value render_model_constraints(State& state, const Arguments& arguments) {
  const auto [constraints] =
      arguments.bind_parameters("render_raw_model_constraints", {"raw_constraints"});
  return Value::from_strings(
      get_node_contract(state, "constraints", constraints).table_constraints);
}

Value emit_warning_once(State& state, const Arguments& arguments) {
  const std::string message = arguments.bind_parameters("warn_once", {"msg"})[0].to_str();
  if (state.is_executing() && state.lock_run_context().emitted_warnings.insert(message).second) {
    emit_event({.level = Level::Warn, .name = "AdapterEventWarning", .message = message});
  }
  return Value::make_none();
}

Value call_location_exists_method(State& state, const Arguments& arguments) {
  const std::string location =
      arguments.bind_parameters("location_exists", {"location"})[0].to_str();
  if (!state.is_executing()) {
    return false;
  }
  const std::string query = "select 1 from " + state.get_dialect().render_literal(location);
  try {
    state.get_session()->describe_query(query);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Value get_external_root(State& state, const Arguments& /*arguments*/) {
  return replace_undefined(state.project.target.visible.get_value("external_root"), ".");
}

Value list_incremental_strategies(State& /*state*/, const Arguments& /*arguments*/) {
  return List{"append", "delete+insert", "merge", "insert_overwrite", "microbatch"};
}

/// The relation cache tracks the statements that a connection executes, so explicit updates are
/// unnecessary.
Value ignore_cache_update(State& /*state*/, const Arguments& /*arguments*/) { return ""; }

template <bool constant>
Value return_constant(State& /*state*/, const Arguments& /*arguments*/) {
  return constant;
}

constexpr auto members = std::to_array<Member>({
    {"dispatch", dispatch_macro},
    {"quote", call_quote_method},
    {"type", [](State& state, const Arguments&) { return Value(state.project.target.type); }},
    {"execute", call_execute_method},
    {"add_query", add_query},
    {"commit", control_transaction<&WriteProtocol::commit_writes>},
    {"ensure_transaction", control_transaction<&WriteProtocol::begin_writes>},
    {"get_relation", get_relation},
    {"already_exists", call_already_exists_method},
    {"list_relations_without_caching", list_relations},
    {"list_schemas", list_schemas},
    {"check_schema_exists", check_schema_exists},
    {"create_schema",
     [](State& state, const Arguments& arguments) {
       return change_schema(state, "create_schema", arguments);
     }},
    {"drop_schema",
     [](State& state, const Arguments& arguments) {
       return change_schema(state, "drop_schema", arguments);
     }},
    {"drop_relation",
     [](State& state, const Arguments& arguments) {
       return call_mutating_macro(state, "drop_relation",
                                  {bind_relation_argument("drop_relation", arguments)});
     }},
    {"truncate_relation",
     [](State& state, const Arguments& arguments) {
       return call_mutating_macro(state, "truncate_relation",
                                  {bind_relation_argument("truncate_relation", arguments)});
     }},
    {"rename_relation", rename_relation},
    {"get_columns_in_relation", get_columns_in_relation},
    {"get_columns_in_table", get_columns_in_table},
    {"get_pseudocolumns_for_relation", [](State&, const Arguments&) { return Value(List()); }},
    {"get_column_schema_from_query", get_column_schema_from_query},
    {"get_missing_columns", get_missing_columns},
    {"expand_target_column_types", expand_target_column_types},
    {"valid_snapshot_target", validate_snapshot_target},
    {"assert_valid_snapshot_target_given_strategy", validate_snapshot_target},
    {"quote_as_configured", apply_configured_quoting},
    {"quote_seed_column", quote_seed_column},
    {"escape_sql_string", escape_sql_string},
    {"convert_type", convert_type},
    {"standardize_grants_dict", standardize_grants_dict},
    {"get_incremental_strategy_macro", get_incremental_strategy_macro},
    {"valid_incremental_strategies", list_incremental_strategies},
    {"get_hard_deletes_behavior", get_hard_deletes_behavior},
    {"render_raw_columns_constraints", render_column_constraints},
    {"render_raw_model_constraints", render_model_constraints},
    {"cache_added", ignore_cache_update},
    {"cache_dropped", ignore_cache_update},
    {"cache_renamed", ignore_cache_update},
    {"build_catalog_relation", [](State&, const Arguments&) { return Value::make_none(); }},
    {"warn_once", emit_warning_once},
    {"location_exists", call_location_exists_method},
    {"external_root", get_external_root},
    {"is_motherduck", return_constant<false>},
    {"is_ducklake", return_constant<false>},
    {"disable_transactions", return_constant<false>},
    {"uses_remote_temp_schema", return_constant<false>},
    {"catalog_supports_transactions", return_constant<true>},
    {"catalog_supports_rename", return_constant<true>},
    {"catalog_supports_drop_cascade", return_constant<true>},
});

/// One of the project's `flags`, as exposed by `adapter.behavior`.
class BehaviorFlag final : public Object {
 public:
  explicit BehaviorFlag(bool is_enabled) : is_enabled_(is_enabled) {}

  std::string_view get_type_name() const override { return "BehaviorFlagRendered"; }
  bool is_truthy() override { return is_enabled_; }
  Value get_attribute(std::string_view name) override {
    return name == "no_warn" || name == "setting" ? Value(is_enabled_) : Value();
  }

 private:
  bool is_enabled_;
};

class Behavior final : public ContextObject {
 public:
  using ContextObject::ContextObject;

  std::string_view get_type_name() const override { return "Behavior"; }
  Value get_attribute(std::string_view name) override {
    return make_object<BehaviorFlag>(
        get_state().project.get_root_package().settings.get_value("flags")[name].is_truthy());
  }
};

class AdapterValue final : public ContextObject {
 public:
  using ContextObject::ContextObject;

  std::string_view get_type_name() const override { return "adapter"; }

  Value get_attribute(std::string_view name) override {
    if (Value member = bind_member(get_state(), members, name); !member.is_undefined()) {
      return member;
    }
    if (name == "Relation") {
      return make_relation_class(get_state().project.quoting);
    }
    if (name == "config") {
      return make_runtime_config(get_state().project);
    }
    return name == "behavior" ? make_object<Behavior>(get_state()) : Value();
  }
};

}  // namespace

Value make_adapter_object(ContextState& state) { return make_object<AdapterValue>(state); }

}  // namespace drumlin
