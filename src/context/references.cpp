#include <fmt/format.h>

#include <algorithm>

#include "context/external_location.h"
#include "context/name_resolution.h"
#include "context/values/relation_value.h"
#include "project/node_document.h"
#include "sql/time_window.h"

namespace drumlin {
namespace {

const std::string& require_string_argument(std::string_view function, std::string_view role,
                                           const Value& value) {
  if (!value.is_string()) {
    throw Error(fmt::format("The {} argument to {}() must be a string, got {}", role, function,
                            value.get_type_name()));
  }
  return value.as_string();
}

/// Parses the arguments of `f(name)` or `f(package, name)`, with an optional `version` or `v`.
RefCall parse_ref_call(std::string_view function, const Arguments& arguments) {
  const List& positional = arguments.positional;
  if (positional.empty() || positional.size() > 2) {
    throw Error(fmt::format("{}() takes a name, or a package and a name ({} arguments given)",
                            function, positional.size()));
  }
  RefCall call{.name = require_string_argument(function, "name", positional.back())};
  if (positional.size() == 2 && !positional.front().is_none()) {
    call.package = require_string_argument(function, "package", positional.front());
  }
  for (const auto& [name, value] : arguments.named) {
    if (value.is_truthy() && (name == "version" || (name == "v" && !call.version.has_value()))) {
      if (!value.is_string() && !value.is_int() && !value.is_float()) {
        throw Error(fmt::format("The version argument to {}() must be a string or a number, got {}",
                                function, value.get_type_name()));
      }
      call.version = value;
    }
  }
  return call;
}

std::string format_ref_call(const RefCall& call) {
  return fmt::format("ref({}'{}'{})", call.package.empty() ? "" : "'" + call.package + "', ",
                     call.name, call.version.has_value() ? ", v=" + call.version.to_repr() : "");
}

[[noreturn]] void throw_dependency_not_found(const ContextState& state, std::string_view kind,
                                             const std::string& name) {
  const auto get_display_name = [](const Node& node) {
    return node.type == ResourceType::Source ? node.source_name + '.' + node.name : node.name;
  };
  const Manifest& manifest = state.scope->manifest;
  const bool is_disabled = std::ranges::contains(manifest.disabled, name, get_display_name);
  Error error(fmt::format("'{}' depends on a {} named '{}' which {}", state.node.unique_id, kind,
                          name, is_disabled ? "is disabled" : "was not found"));
  std::vector<std::string> names;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type != ResourceType::Test) {
      names.push_back(get_display_name(node));
    }
  }
  if (const auto match = find_closest_match(name, names); match && !is_disabled && *match != name) {
    error.hint = fmt::format("did you mean '{}'?", *match);
  }
  throw std::move(error);
}

bool can_read_parent(ContextState& state, const Node& parent) {
  using enum ResourceType;
  const Node& node = state.node;
  if (std::ranges::contains(std::array{Operation, SqlOperation, Function, Source, UnitTest},
                            node.type)) {
    return true;
  }
  constexpr std::size_t max_linear_search_size = 16;
  if (node.depends_on_nodes.size() <= max_linear_search_size) {
    return std::ranges::contains(node.depends_on_nodes, parent.unique_id);
  }
  if (!state.parent_ids) {
    state.parent_ids.emplace(node.depends_on_nodes.begin(), node.depends_on_nodes.end());
  }
  return state.parent_ids->contains(parent.unique_id);
}

/// Returns the saved state's relation if `parent` is deferred, and otherwise the parent's relation
/// in this target.
const Relation& resolve_parent_relation(ContextState& state, const Node& parent) {
  const auto deferred = state.scope->deferred.find(parent.unique_id);
  if (deferred == state.scope->deferred.end()) {
    return parent.relation;
  }
  const bool use_state =
      state.project.invocation.favor_state || !state.get_session()->find_relation(parent.relation);
  return use_state ? deferred->second : parent.relation;
}

std::string render_event_time_column(const Node& parent, const std::string& name) {
  const auto column = std::ranges::find(parent.columns, name, &ColumnInfo::name);
  const bool is_quoted_by_default = parent.extra.get_value("quoting")["column"].is_truthy();
  const bool is_quoted = column == parent.columns.end()
                             ? is_quoted_by_default
                             : column->quote.value_or(is_quoted_by_default);
  return is_quoted ? parent.relation.quoted.quote.quote_identifier(name) : name;
}

/// Renders the condition that restricts `parent` to the current batch and sample. Returns an empty
/// string if all rows are read.
std::string render_event_time_condition(ContextState& state, const Node& parent,
                                        const Reference& reference) {
  std::optional<TimeWindow> window = state.filter.batch;
  if (const std::optional<TimeWindow>& sample = state.project.invocation.sample) {
    const TimeWindow batch = window.value_or(*sample);
    window = {.start = std::max(batch.start, sample->start),
              .end = std::min(batch.end, sample->end)};
  }
  if (!window ||
      (state.node.type != ResourceType::Model && state.node.type != ResourceType::Snapshot)) {
    return "";
  }
  const std::optional<std::string> name = parent.config.get_string("event_time");
  if (!name) {
    return "";
  }
  const std::string column = render_event_time_column(parent, *name);
  if (!state.filter.render_window_condition) {
    return render_timestamp_in_window(column, *window);
  }
  const std::string rows = make_reference_value(reference).to_str();
  const ScopedGraphUnlock graph_unlock(state);
  return state.filter.render_window_condition(parent, rows, column, *window);
}

Value make_filtered_reference(ContextState& state, const Node& parent, Reference reference) {
  reference.condition = render_event_time_condition(state, parent, reference);
  reference.has_zero_limit = state.project.invocation.empty;
  return make_reference_value(std::move(reference));
}

Value make_substitute_reference(ContextState& state, const Node& parent) {
  const ScopedGraphUnlock graph_unlock(state);
  return make_reference_value({.relation = parent.relation.with_kind(RelationKind::Cte),
                               .substitute_sql = state.filter.render_substitute(parent)});
}

Relation register_ephemeral_parent(ContextState& state, const Node& parent) {
  if (state.node.type == ResourceType::Operation && state.node.raw_code.empty()) {
    throw Error(
        fmt::format("Operations can not ref() ephemeral nodes, but {} is ephemeral", parent.name));
  }
  if (!std::ranges::contains(state.ephemeral_parents, &parent)) {
    state.ephemeral_parents.push_back(&parent);
  }
  return {.identifier = get_ephemeral_cte_name(parent),
          .kind = RelationKind::Cte,
          .quoted = {{.identifier = false}, state.project.quoting.quote}};
}

/// Records `call` during parsing, when its target is not yet known, and returns the same
/// placeholder relation as dbt.
template <class Call>
Value record_call(const ContextState& state, std::vector<Call> ParseRecord::* calls, Call call) {
  if (state.record != nullptr) {
    call.location = get_current_call_location();
    (state.record->*calls).push_back(std::move(call));
  }
  return make_relation_value(state.node.relation.with_kind(RelationKind::Unknown));
}

/// Prints as the metric's name, and has the attributes of its node.
class MetricValue final : public Object {
 public:
  MetricValue(std::string name, Value document)
      : name_(std::move(name)), document_(std::move(document)) {}

  std::string_view get_type_name() const override { return "MetricReference"; }
  std::string to_repr() override { return name_; }
  Value get_attribute(std::string_view name) override {
    return name == "metric_name" ? Value(name_) : document_[name];
  }

 private:
  std::string name_;
  Value document_;
};

}  // namespace

Value call_ref_function(ContextState& state, const Arguments& arguments) {
  RefCall call = parse_ref_call("ref", arguments);
  if (!state.is_executing()) {
    return record_call(state, &ParseRecord::refs, std::move(call));
  }
  const Node* parent = state.scope->manifest.find_ref(call, state.node.package);
  if (parent == nullptr) {
    throw_dependency_not_found(state, "node", call.name);
  }
  if (state.filter.render_substitute) {
    return make_substitute_reference(state, *parent);
  }
  if (!can_read_parent(state, *parent)) {
    throw Error(fmt::format("Unable to infer all dependencies for '{}': {} was not reached while "
                            "parsing, which happens when it is inside a conditional block",
                            state.node.name, format_ref_call(call)))
        .with_hint(fmt::format("add this line to the top of the model: -- depends_on: {{{{ {} }}}}",
                               format_ref_call(call)));
  }
  return make_filtered_reference(
      state, *parent,
      {.relation = parent->is_ephemeral()
                       ? register_ephemeral_parent(state, *parent)
                       : resolve_parent_relation(state, *parent).with_kind(RelationKind::Unknown)});
}

Value call_source_function(ContextState& state, const Arguments& arguments) {
  const List& positional = arguments.positional;
  if (positional.size() != 2 || !arguments.named.empty()) {
    throw Error(fmt::format("source() takes exactly two arguments ({} given)", positional.size()));
  }
  SourceCall call{.source = require_string_argument("source", "source name", positional[0]),
                  .table = require_string_argument("source", "table name", positional[1])};
  if (!state.is_executing()) {
    return record_call(state, &ParseRecord::sources, std::move(call));
  }
  const Node* table = state.scope->manifest.find_source(call, state.node.package);
  if (table == nullptr) {
    throw_dependency_not_found(state, "source", call.source + '.' + call.table);
  }
  if (state.filter.render_substitute) {
    return make_substitute_reference(state, *table);
  }
  return make_filtered_reference(
      state, *table,
      {.relation = table->relation.with_kind(RelationKind::Unknown),
       .substitute_sql = render_external_location(*table, state.get_dialect())});
}

Value resolve_function_ref(ContextState& state, const Arguments& arguments) {
  RefCall call = parse_ref_call("function", arguments);
  if (!state.is_executing()) {
    return record_call(state, &ParseRecord::functions, std::move(call));
  }
  const Node* function = state.scope->manifest.find_function(call, state.node.package);
  if (function == nullptr) {
    throw_dependency_not_found(state, "function", call.name);
  }
  return make_relation_value(
      resolve_parent_relation(state, *function).with_kind(RelationKind::Function));
}

Value resolve_metric_ref(ContextState& state, const Arguments& arguments) {
  const RefCall call = parse_ref_call("metric", arguments);
  if (!state.is_executing()) {
    return make_object<MetricValue>(call.name, Value());
  }
  for (const std::string& package : {state.project.get_root_package().name, state.node.package}) {
    const std::string id =
        fmt::format("metric.{}.{}", call.package.empty() ? package : call.package, call.name);
    if (const Node* metric = state.scope->manifest.find_node(id)) {
      return make_object<MetricValue>(call.name, make_node_document(*metric));
    }
  }
  throw_dependency_not_found(state, "metric", call.name);
}

Value make_this_relation(ContextState& state) {
  const Node& node = state.node;
  if (node.type == ResourceType::Operation) {
    return Value::make_none();
  }
  return make_reference_value(
      {.relation = node.relation.with_kind(RelationKind::Unknown),
       .substitute_sql = node.type == ResourceType::Source
                             ? render_external_location(node, state.get_dialect())
                             : ""});
}

}  // namespace drumlin
