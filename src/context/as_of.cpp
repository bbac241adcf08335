#include "context/as_of.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "context/values/relation_value.h"
#include "planner/snapshot_config.h"

namespace drumlin {
namespace {

bool matches_snapshot_relation(const Relation& left, const Relation& right) {
  // A project's override of `ref` may omit the database.
  return equals_ignoring_case(left.identifier, right.identifier) &&
         equals_ignoring_case(left.schema, right.schema) &&
         (left.database.empty() || equals_ignoring_case(left.database, right.database));
}

const Node& find_snapshot(const ContextState& state, const Relation& relation) {
  const RunScope& scope = *state.scope;
  const auto is_matching_snapshot = [&](const Node& node) {
    if (node.type != ResourceType::Snapshot) {
      return false;
    }
    const auto deferred = scope.deferred.find(node.unique_id);
    return matches_snapshot_relation(relation, node.relation) ||
           (deferred != scope.deferred.end() &&
            matches_snapshot_relation(relation, deferred->second));
  };
  for (const std::string& id : state.node.depends_on_nodes) {
    if (const Node* parent = scope.manifest.find_node(id);
        parent != nullptr && is_matching_snapshot(*parent)) {
      return *parent;
    }
  }
  const auto found = std::ranges::find_if(scope.manifest.get_nodes(), is_matching_snapshot);
  if (found == scope.manifest.get_nodes().end()) {
    throw Error(fmt::format("join_as_of needs a snapshot, and {} is not one", relation.get_label()))
        .with_hint(
            "pass the ref() of a snapshot, whose config defines the key and the validity columns");
  }
  return *found;
}

std::string require_sql_argument(std::string_view name, const Value& value) {
  if (!value.is_string() || trim_whitespace(value.as_string()).empty()) {
    throw Error(fmt::format("join_as_of needs '{}' as SQL in a string", name))
        .with_hint("write join_as_of(ref('snap'), 's', on='s.id = f.id', at='f.happened_at')");
  }
  return std::string(trim_whitespace(value.as_string()));
}

/// Returns the SQL expressions of the snapshot's key. If the table does not exist yet, its columns
/// are unknown and the key's source text is used.
std::vector<std::string> render_snapshot_key(const Syntax& syntax, const SnapshotHistory& history,
                                             std::string_view alias) {
  if (!history.columns.empty()) {
    return alias.empty() ? render_key_expressions(history.key, history.columns)
                         : render_qualified_key(syntax, history.key, history.columns, alias);
  }
  std::vector<std::string> parts;
  parts.reserve(history.key.size());
  for (const KeyPart& part : history.key) {
    parts.push_back(!alias.empty() && as_identifier(part.source_text)
                        ? fmt::format("{}.{}", alias, part.source_text)
                        : fmt::format("({})", part.source_text));
  }
  return parts;
}

/// Derives from `alias` a name that is unique among the query's joins and needs no quoting.
std::string make_span_alias(std::string_view alias) {
  std::string name = "_as_of_";
  for (const char character : alias) {
    name += std::isalnum(static_cast<unsigned char>(character)) != 0 ? character : '_';
  }
  return name;
}

Value render_as_of_join(ContextState& state, const Arguments& arguments) {
  const auto [relation, alias_argument, on_argument, at_argument] =
      arguments.bind_parameters("join_as_of", {"relation", "alias", "on", "at"});
  const std::string alias = require_sql_argument("alias", alias_argument);
  Dict parts{{"alias", alias},
             {"spans", make_span_alias(alias)},
             {"on", require_sql_argument("on", on_argument)},
             {"at", require_sql_argument("at", at_argument)}};
  Reference rows = to_reference(relation);
  if (!state.is_executing()) {
    return "";
  }
  // A microbatch or a sample must still see the versions that began before its window.
  rows.condition.clear();
  const Dialect& dialect = state.get_dialect();
  SnapshotHistory history = read_history_config(find_snapshot(state, rows.relation), dialect);
  history.columns = state.get_columns(rows.relation);
  if (!history.columns.empty()) {
    history.meta = resolve_meta_columns(history);
  }

  std::vector<std::string> matches;
  for (const std::string& part : render_snapshot_key(dialect, history, alias)) {
    matches.push_back(dialect.render_null_safe_equality(
        part, fmt::format("{0}.{0}_{1}", make_span_alias(alias), matches.size() + 1)));
  }
  const std::string start = history.meta.valid_from.get_quoted_name();
  matches.push_back(dialect.render_null_safe_equality(
      alias + "." + start, fmt::format("{0}.{0}_start", make_span_alias(alias))));
  parts.update_entries(
      Dict{{"rows", make_reference_value(std::move(rows))},
           {"key", Value::from_strings(render_snapshot_key(dialect, history, ""))},
           {"start", start},
           {"end", history.meta.valid_to.get_quoted_name()},
           {"id", history.meta.scd_id.get_quoted_name()},
           {"is_current",
            history.valid_to_current.empty()
                ? history.render_is_current()
                : fmt::format("({0} is null or {0} = {1})", history.meta.valid_to.get_quoted_name(),
                              history.valid_to_current)},
           {"same_version", join_strings(matches, " and ")}});
  return state.context.call_macro("_join_as_of", {.positional = {std::move(parts)}});
}

constexpr auto members = std::to_array<Member>({{"join_as_of", render_as_of_join}});

}  // namespace

Value make_drumlin_macros(ContextState& state) {
  return bind_members(state, drumlin_package, members);
}

}  // namespace drumlin
