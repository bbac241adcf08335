#include "compiler/compile_node.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "adapter/translation.h"
#include "common/files.h"
#include "common/log.h"
#include "common/traversal.h"
#include "compiler/compiled_query.h"
#include "compiler/python_model.h"
#include "context/node_files.h"
#include "jinja/source_map.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

/// Renders the ephemeral `model` in a separate context, and caches the result for the command.
const EphemeralSql& render_ephemeral_model(const RunScope& scope, Session& session,
                                           const Node& model) {
  RunContext& run_context = *scope.run_context;
  {
    const std::scoped_lock lock(run_context.ephemerals_mutex);
    if (const auto found = run_context.ephemerals.find(model.unique_id);
        found != run_context.ephemerals.end()) {
      return found->second;
    }
  }
  NodeContext context(scope, model, session);
  const auto source_map = std::make_shared<SourceMap>();
  EphemeralSql sql{.query = context.render_node(source_map.get()),
                   .parents = context.get_ephemeral_parents(),
                   .source_map = source_map};
  const std::scoped_lock lock(run_context.ephemerals_mutex);
  return run_context.ephemerals.try_emplace(model.unique_id, std::move(sql)).first->second;
}

/// Returns the CTEs of `models` and their ephemeral ancestors, in dependency order.
std::vector<Cte> collect_ephemeral_ctes(const RunScope& scope, Session& session,
                                        std::span<const Node* const> models) {
  std::vector<Cte> ctes;
  std::unordered_set<const Node*> inlined;
  const auto get_parents = [&](const Node& model) {
    return std::views::reverse(render_ephemeral_model(scope, session, model).parents);
  };
  const auto is_inlined = [&](const Node& model) { return inlined.contains(&model); };
  const auto add_cte = [&](const Node& model) {
    inlined.insert(&model);
    const EphemeralSql& sql = render_ephemeral_model(scope, session, model);
    const std::string_view query = strip_terminator(sql.query, get_source_lexical_rules(session));
    ctes.push_back({.name = get_ephemeral_cte_name(model),
                    .query = std::string(query),
                    .source_map = sql.source_map.get()});
  };
  for (const Node* model : models) {
    visit_parents_first(model, get_parents, is_inlined, add_cte);
  }
  return ctes;
}

/// Returns the offset after the `with` or `with recursive` that opens `query`, if any.
std::optional<std::size_t> find_with_keyword_end(std::string_view query, LexicalRules rules) {
  SqlLexer lexer(query, rules);
  std::optional<SqlToken> token = lexer.read_significant_token();
  if (!token || !token->matches_word("with")) {
    return std::nullopt;
  }
  if (const std::optional<SqlToken> next = lexer.read_significant_token();
      next && next->matches_word("recursive")) {
    token = next;
  }
  return static_cast<std::size_t>(token->text.end() - query.begin());
}

std::string_view get_line_text(std::string_view text, int line) {
  for (; line > 1 && text.contains('\n'); --line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

int count_newlines(std::string_view text) {
  return static_cast<int>(std::ranges::count(text, '\n'));
}

}  // namespace

std::string inline_ephemeral_models(const RunScope& scope, Session& session, std::string_view query,
                                    std::span<const Node* const> models) {
  return prepend_ctes(query, collect_ephemeral_ctes(scope, session, models),
                      get_source_lexical_rules(session));
}

std::string render_query(NodeRun& run, SourceMap* source_map) {
  if (is_python_model(run.node)) {
    return render_python_model(run);
  }
  std::string sql = run.context.render_node(source_map);
  const std::vector<const Node*>& parents = run.context.get_ephemeral_parents();
  return parents.empty()
             ? sql
             : prepend_ctes(sql, collect_ephemeral_ctes(run.scope, run.session, parents),
                            get_source_lexical_rules(run.session), source_map);
}

std::string compile_source(NodeRun& run, std::string_view variant, SourceMap* source_map) {
  std::string sql = render_query(run, source_map);
  write_file_if_changed(get_node_output_path(run.scope.project, run.node, "compiled", variant),
                        mask_secrets(std::string(sql)));
  const Value text = sql;
  run.context.define_global("sql", text);
  run.context.define_global("compiled_code", text);
  run.context.set_model_field("compiled", true);
  run.context.set_model_field("compiled_code", text);
  run.context.set_model_field("compiled_sql", text);
  run.outcome.compiled_code = sql;
  run.outcome.compiled_at = get_current_time();
  run.compiled_variant = variant;
  return std::string(strip_terminator(sql, get_source_lexical_rules(run.session)));
}

std::string compile_node(NodeRun& run, std::string_view variant) {
  return CompiledQuery(run, variant).translate_query();
}

std::filesystem::path get_compiled_path(const Project& project, const Node& node) {
  return get_node_output_path(project, node, "compiled");
}

void write_run_file(const Project& project, const Node& node, std::string_view sql,
                    std::string_view variant) {
  write_file_if_changed(get_node_output_path(project, node, "run", variant),
                        mask_secrets(std::string(sql)));
}

void locate_in_compiled_sql(const NodeRun& run, std::string_view statement, Error& error) {
  Location& location = error.location;
  if (!run.outcome.compiled_code || location.line == 0 || !location.file.empty()) {
    return;
  }
  const std::string_view compiled = *run.outcome.compiled_code;
  const std::string_view query =
      trim_whitespace(strip_terminator(compiled, get_source_lexical_rules(run.session)));
  const std::size_t start = query.empty() ? std::string_view::npos : statement.find(query);
  const int line = location.line - count_newlines(statement.substr(0, start));
  if (start == std::string_view::npos || line < 1 || line > count_newlines(query) + 1) {
    return;
  }
  const auto query_offset = static_cast<std::size_t>(query.data() - compiled.data());
  if (line == 1 && location.column > 0) {
    // The query's first line starts at different columns in the statement and in the file.
    const auto get_column_offset = [](std::string_view prefix) {
      return static_cast<int>(prefix.size() - (prefix.rfind('\n') + 1));
    };
    location.column += get_column_offset(compiled.substr(0, query_offset)) -
                       get_column_offset(statement.substr(0, start));
    location.column = std::max(location.column, 0);
  }
  location.line = line + count_newlines(compiled.substr(0, query_offset));
  location.file =
      get_node_output_path(run.scope.project, run.node, "compiled", run.compiled_variant)
          .lexically_proximate(run.get_invocation().project_dir);
  error.excerpt = get_line_text(compiled, location.line);
}

std::string prepend_ctes(std::string_view query, const std::vector<Cte>& ctes, LexicalRules rules,
                         SourceMap* source_map) {
  if (ctes.empty()) {
    return std::string(query);
  }
  const std::optional<std::size_t> with_end = find_with_keyword_end(query, rules);
  const std::size_t split =
      with_end.value_or(std::min(query.find_first_not_of(" \t\r\n"), query.size()));
  const SourceMap query_map = source_map != nullptr ? *source_map : SourceMap();
  std::string sql = fmt::format("{}{}", query.substr(0, split), with_end ? "" : "with");
  for (const Cte& cte : ctes) {
    sql += fmt::format("{} {} as (\n", &cte == &ctes.front() ? "" : ", ", cte.name);
    if (source_map != nullptr && cte.source_map != nullptr) {
      source_map->add_mapped_text(sql.size(), *cte.source_map, 0, cte.query.size());
    }
    sql += cte.query + "\n)";
  }
  sql += with_end ? ',' : ' ';
  if (source_map != nullptr) {
    source_map->add_mapped_text(sql.size(), query_map, split, query.size());
  }
  return sql.append(query.substr(split));
}

}  // namespace drumlin
