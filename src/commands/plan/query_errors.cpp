#include "commands/plan/query_errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "compiler/template_words.h"
#include "sql/binder/binding_rules.h"
#include "sql/parser/parse.h"

namespace drumlin {
namespace {

/// The words with which the warehouses report a missing or mismatched object.
constexpr auto message_words = std::to_array<std::string_view>(
    {"a",       "and",     "as",     "authorized",  "be",         "binder",   "by",
     "catalog", "clause",  "column", "compilation", "database",   "does",     "error",
     "exist",   "for",     "found",  "from",        "function",   "have",     "identifier",
     "in",      "invalid", "is",     "name",        "named",      "no",       "not",
     "object",  "of",      "on",     "or",          "referenced", "relation", "schema",
     "select",  "sql",     "table",  "the",         "to",         "type",     "with"});

/// The names in `message`, without qualifiers and suggested alternatives.
std::vector<std::string> find_object_names(std::string_view message) {
  message = message.substr(0, message.find("Candidate "));
  std::vector<std::string> names;
  for (const std::string_view word : split_words(message)) {
    const std::string_view rest(word.end(), message.end());
    std::string name = to_lower(word);
    const bool is_qualifier = rest.starts_with('.') && rest.size() > 1 && rest[1] != ' ';
    const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
    if (!is_qualifier && (is_quoted || !std::ranges::contains(message_words, name)) &&
        name.find_first_not_of("0123456789") != std::string::npos) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

std::vector<std::string> get_start_hook_templates(const Manifest& manifest) {
  std::vector<std::string> templates;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type == ResourceType::Operation && std::ranges::contains(node.tags, "on-run-start")) {
      templates.push_back(node.raw_code);
    }
  }
  return templates;
}

bool may_define_any(const TemplateWords& hook, const std::vector<std::string>& names) {
  const auto may_produce_name = [&](const std::string& name) {
    return hook.may_produce_name(name);
  };
  // An index names a column without defining it.
  const bool creates_object =
      hook.contains_any({"create"}) &&
      hook.contains_any({"table", "view", "function", "macro", "aggregate", "operator", "type",
                         "domain", "collation", "sequence", "schema", "database", "stage"});
  // These make objects visible without naming them.
  return hook.contains_any({"attach", "install", "extension", "search_path", "call"}) ||
         ((creates_object || hook.contains_any({"alter", "load", "use"})) &&
          std::ranges::any_of(names, may_produce_name));
}

/// Whether a hook, or a node of `selected` that is not a parent, may create or alter what `error`
/// names before `run`'s query runs.
bool may_be_defined_earlier(NodeRun& run, std::span<const Node* const> selected,
                            const Error& error) {
  const std::vector<std::string> names = find_object_names(get_error_cause(error));
  std::set<std::string> hooks;
  hooks.insert_range(get_start_hook_templates(run.scope.manifest));
  for (const Node* node : selected) {
    hooks.insert_range(get_hook_templates(*node, "pre-hook"));
    if (node == &run.node) {
      continue;
    }
    hooks.insert_range(get_hook_templates(*node, "post-hook"));
    // A source may name the table of a seed, without a dependency between the two.
    if (node->has_relation() &&
        !std::ranges::contains(run.node.depends_on_nodes, node->unique_id) &&
        std::ranges::contains(names, to_lower(node->relation.identifier)) &&
        !run.session.find_relation(node->relation)) {
      return true;
    }
  }
  return std::ranges::any_of(hooks, [&](const std::string& hook) {
    return may_define_any(TemplateWords(run.scope.project.macros, {hook}), names);
  });
}

/// Whether an `on-run-start` hook or a pre-hook may change the rows that `run`'s node reads.
bool may_hooks_change_inputs(const RunScope& scope, const Node& node) {
  std::vector<std::string> hooks = get_start_hook_templates(scope.manifest);
  hooks.append_range(get_hook_templates(node, "pre-hook"));
  return TemplateWords(scope.project.macros, std::move(hooks)).may_write_rows();
}

/// Whether `tree` uses what only a stored table has: a pseudo-column, a sample, time travel, or a
/// name that a string can refer to.
bool needs_stored_tables(const ast::SyntaxTree& tree, const PlannedInputs& inputs,
                         const Syntax& syntax) {
  const NameRules rules = syntax.get_binding_rules().get_name_rules();
  const auto has_modifier = [](const ast::TableReference& table) {
    return !table.sample.empty() || !table.time_travel.empty();
  };
  const auto needs_table = [&](const ast::Expression& expression) {
    if (expression.kind == ast::ExpressionKind::String) {
      return std::ranges::any_of(inputs.replaced, [&](const Node* parent) {
        return expression.text.contains(parent->relation.render_name());
      });
    }
    return expression.kind == ast::ExpressionKind::Column &&
           std::ranges::any_of(rules.pseudo_columns, [&](const PseudoColumn& column) {
             return equals_ignoring_case(column.name, expression.name.back().name);
           });
  };
  return std::ranges::any_of(tree.tables, has_modifier) ||
         std::ranges::any_of(tree.expressions, needs_table);
}

/// Whether the query may have failed only because a CTE was substituted for a parent's table.
bool may_need_stored_parents(const FailureContext& context) {
  const std::string& query = context.query.get_sql();
  const PlannedInputs& inputs = context.query.get_inputs();
  if (inputs.replaced.empty() || query.empty()) {
    return false;
  }
  if (inputs.reshaped != nullptr) {
    const Dialect& dialect = get_source_dialect(context.run.session.get_dialect());
    const auto parsed = parse_query(query, dialect);
    return !parsed || needs_stored_tables(parsed->tree, inputs, dialect);
  }
  try {
    describe_source_query(context.run.session, query);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Whether the build would get the same error from the warehouse, although parents and hooks run
/// first.
bool would_fail_in_build(const FailureContext& context, const Error& error) {
  NodeRun& run = context.run;
  if (error.code == ErrorCode::ReadOnlyConnection ||
      run.session.get_connection().is_disconnected() || run.node.type == ResourceType::Seed) {
    return false;
  }
  // A template's queries see the parents as they are stored now.
  const bool has_selected_parent = std::ranges::any_of(context.selected, [&](const Node* node) {
    return std::ranges::contains(run.node.depends_on_nodes, node->unique_id);
  });
  if ((context.query.get_inputs().reshaped != nullptr ||
       (context.phase != PlanningPhase::Describing && has_selected_parent)) &&
      context.query.may_render_differently()) {
    return false;
  }
  if (context.phase == PlanningPhase::Counting) {
    return context.query.get_inputs().changing == nullptr &&
           !may_hooks_change_inputs(run.scope, run.node);
  }
  return !may_be_defined_earlier(run, context.selected, error) && !may_need_stored_parents(context);
}

}  // namespace

std::optional<std::string> explain_uncertainty(const FailureContext& context, const Error& error) {
  const bool is_database_error = error.kind == ErrorKind::Database;
  if (context.phase == PlanningPhase::Describing && error.code == ErrorCode::SqlSyntax &&
      !context.query.may_render_differently()) {
    return std::nullopt;
  }
  const Node* unbuilt = context.query.get_inputs().unbuilt;
  if (unbuilt == nullptr && context.phase == PlanningPhase::Rendering && !is_database_error &&
      context.query.may_render_differently()) {
    unbuilt = context.query.get_inputs().reshaped;
  }
  if (unbuilt != nullptr) {
    return fmt::format("its columns and rows, until {} is built", unbuilt->name);
  }
  if (is_database_error && !would_fail_in_build(context, error)) {
    return "whether it would succeed, as inspecting it failed: " + get_error_cause(error);
  }
  return std::nullopt;
}

std::string get_error_cause(const Error& error) {
  const std::vector<std::string> lines = split_string(error.message, "\n");
  // Snowflake puts the cause on the second line.
  return lines.size() > 1 && lines[0].contains("compilation error") ? lines[0] + " " + lines[1]
                                                                    : lines[0];
}

}  // namespace drumlin
