#include "commands/verify/hooks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adapter/read_only.h"
#include "adapter/translation.h"
#include "compiler/template_words.h"
#include "sql/expression.h"
#include "sql/parser/token_cursor.h"

namespace drumlin {
namespace {

/// Whether the rest of an `alter table` has one action, and that changes neither rows nor columns.
bool is_metadata_only_alter(TokenCursor& tokens) {
  tokens.accept_keys({"if", "exists"});
  tokens.read_qualified_name();
  const bool is_metadata_action =
      tokens.is_at_any({"owner", "cluster", "replica"}) ||
      (tokens.is_at_any({"add", "drop"}) &&
       tokens.is_at_any({"constraint", "primary", "unique", "foreign", "check"}, 1)) ||
      (tokens.is_at("set") && tokens.is_at_any({"tag", "comment"}, 1));
  while (!tokens.is_at_end() && !tokens.is_at(",")) {
    tokens.skip_group();
  }
  return is_metadata_action && tokens.is_at_end();
}

/// Whether the rest of a `set` names a setting that, unlike the time zone, changes no result.
bool is_resource_setting(TokenCursor& tokens) {
  tokens.accept_key("local");
  return tokens.is_at_any({"work_mem", "maintenance_work_mem", "statement_timeout", "lock_timeout",
                           "memory_limit", "threads", "warehouse", "query_tag"});
}

/// Whether `statement` certainly changes neither the model's table nor the result of its query.
bool is_row_preserving(std::string_view statement, Session& session, const Node& node,
                       const Outcome& outcome, bool is_pre_hook) try {
  const Syntax& syntax = get_source_dialect(session.get_dialect());
  TokenCursor tokens(statement, syntax.get_lexical_rules());
  if (tokens.accept_key("begin")) {
    // Snowflake's `begin` also opens a block of statements.
    return tokens.is_at_end() || tokens.is_at("transaction");
  }
  if (tokens.is_at_any({"grant", "revoke", "analyze", "analyse", "vacuum", "comment", "cluster",
                        "reindex", "checkpoint", "commit", "lock", "notify", "show"})) {
    return true;
  }
  if (tokens.accept_any({"create", "drop"})) {
    return tokens.is_at_any({"index", "statistics"}) || tokens.accept_keys({"unique", "index"});
  }
  if (tokens.accept_keys({"alter", "session"})) {
    return !is_pre_hook || (tokens.accept_any({"set", "unset"}) && is_resource_setting(tokens));
  }
  if (tokens.accept_any({"set", "reset", "use"})) {
    return !is_pre_hook || is_resource_setting(tokens);
  }
  if (tokens.accept_keys({"alter", "table"})) {
    return is_metadata_only_alter(tokens);
  }
  if (tokens.accept_keys({"insert", "into"})) {
    const std::string table = tokens.read_qualified_name().back().name;
    return !equals_ignoring_case(table, node.relation.identifier) &&
           !(is_pre_hook && contains_identifier(outcome.compiled_code.value_or(""), table));
  }
  // A function that a query calls may write.
  const auto query = parse_query(std::string(statement), syntax);
  return query && query->tree.calls.empty();
} catch (const ParseException&) {
  return false;
}

/// Renders `hook` as a full refresh and as an incremental run would, and checks each statement.
bool may_change_rows(NodeRun& run, const std::string& hook, bool is_pre_hook) {
  // Under `verify`, a template that reads the flags or the warehouse may take another branch.
  if (const TemplateWords words(run.scope.project.macros, {hook});
      words.contains_any({"update", "delete", "merge", "truncate"}) &&
      (words.may_query_warehouse() ||
       words.contains_any({"flags", "invocation_args_dict", "should_full_refresh", "modules",
                           "run_started_at", "selected_resources", "batch"}))) {
    return true;
  }
  const std::unique_ptr<Warehouse> warehouse = make_read_only_view(run.session.get_warehouse());
  Session session(*warehouse);
  NodeContext context(run.scope, run.node, session);
  return std::ranges::any_of(std::array{false, true}, [&](bool is_incremental) {
    context.set_incremental(is_incremental);
    try {
      const std::string sql = context.render_text(hook);
      return !std::ranges::all_of(split_statements(sql, get_source_lexical_rules(session)),
                                  [&](std::string_view statement) {
                                    return is_row_preserving(statement, run.session, run.node,
                                                             run.outcome, is_pre_hook);
                                  });
    } catch (const Error&) {
      return true;  // It may have tried to write while it rendered.
    }
  });
}

std::string format_hook(std::string_view hook) {
  const std::string_view text = trim_whitespace(hook);
  const std::string_view first_line = text.substr(0, text.find('\n'));
  return fmt::format("\"{}{}\"", first_line, first_line.size() < text.size() ? " ..." : "");
}

/// A project hook, or a hook of another node, that names the model and may change existing rows.
std::optional<std::string> find_external_hook(const NodeRun& run) {
  const std::string name = to_lower(run.node.name);
  const std::string identifier = to_lower(run.node.relation.identifier);
  std::set<std::string> checked_hooks;
  for (const Node& node : run.scope.manifest.get_nodes()) {
    std::vector<std::string> hooks;
    if (node.type == ResourceType::Operation) {
      hooks.push_back(node.raw_code);
    } else if (&node != &run.node && node.has_relation()) {
      hooks = get_hook_templates(node, "pre-hook");
      hooks.append_range(get_hook_templates(node, "post-hook"));
    }
    for (const std::string& hook : hooks) {
      if (!checked_hooks.insert(hook).second) {
        continue;
      }
      const TemplateWords words(run.scope.project.macros, {hook});
      if (words.contains_any({"update", "delete", "merge", "truncate"}) &&
          words.contains_any({name, identifier})) {
        return fmt::format("the hook {} of {}", format_hook(hook), node.name);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_row_changing_hook(NodeRun& run) {
  for (const std::string_view setting : {"pre-hook", "post-hook"}) {
    for (const std::string& hook : get_hook_templates(run.node, setting)) {
      if (run.find_macro_override("run_hooks") != nullptr ||
          may_change_rows(run, hook, setting == "pre-hook")) {
        return fmt::format("its {} {}", setting, format_hook(hook));
      }
    }
  }
  return find_external_hook(run);
}

}  // namespace drumlin
