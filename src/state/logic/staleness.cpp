#include "state/logic/staleness.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/log.h"
#include "project/model_config.h"
#include "state/logic/fingerprint_store.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr std::size_t max_displayed_change_count = 10;

std::string quote_shell_argument(const std::string& word) {
  const bool is_plain = std::ranges::all_of(word, [](unsigned char character) {
    return std::isalnum(character) != 0 ||
           std::string_view("_-./:,").contains(static_cast<char>(character));
  });
  return is_plain && !word.empty() ? word : "'" + replace_substrings(word, "'", "'\\''") + "'";
}

std::vector<const Node*> collect_nodes_to_rebuild(std::span<const StaleTable> tables) {
  std::vector<const Node*> nodes;
  std::set<const Node*> seen;
  for (const StaleTable& table : tables) {
    for (const Node* node : table.nodes_to_rebuild) {
      if (seen.insert(node).second) {
        nodes.push_back(node);
      }
    }
  }
  return nodes;
}

/// Returns a selector that matches exactly each of `nodes`. A bare name would also select a
/// directory or package of that name and every version of the model, whose tables must not be
/// rebuilt unintentionally.
std::vector<std::string> build_selectors(const Manifest& manifest,
                                         std::span<const Node* const> nodes) {
  StringMap<int> uses;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type == ResourceType::Model || node.has_relation() ||
        node.type == ResourceType::Function) {
      for (const std::string& part : node.fqn) {
        ++uses[part];
      }
    }
  }
  std::vector<std::string> selectors;
  selectors.reserve(nodes.size());
  for (const Node* node : nodes) {
    const bool is_plain = uses[node->name] == 1 && !node->version.has_value();
    selectors.push_back(quote_shell_argument(
        is_plain
            ? node->name
            : fmt::format("package:{},file:{}", node->package,
                          std::filesystem::path(node->original_file_path).filename().string())));
  }
  return selectors;
}

std::string format_inherited_flags(const Invocation& invocation) {
  std::string flags;
  const auto add_flag = [&](std::string_view flag, const std::string& value) {
    flags += fmt::format(" --{} {}", flag, quote_shell_argument(value));
  };
  if (std::error_code error; !equivalent(invocation.project_dir, ".", error)) {
    add_flag("project-dir", invocation.project_dir.string());
  }
  if (std::error_code error;
      invocation.profiles_dir && !equivalent(*invocation.profiles_dir, ".", error)) {
    add_flag("profiles-dir", invocation.profiles_dir->string());
  }
  if (invocation.profile) {
    add_flag("profile", *invocation.profile);
  }
  if (invocation.target) {
    add_flag("target", *invocation.target);
  }
  if (!invocation.vars.empty()) {
    add_flag("vars", to_json(invocation.vars));
  }
  return mask_secrets(flags);
}

}  // namespace

std::string StaleTable::format_reason() const {
  std::vector<std::string> named;
  for (const LogicChange& change :
       std::span(changes).first(std::min(changes.size(), max_displayed_change_count))) {
    named.push_back(fmt::format("{} ({})", change.model, join_strings(change.parts, ", ")));
  }
  if (changes.size() > named.size()) {
    named.push_back(fmt::format("and {} more", changes.size() - named.size()));
  }
  return "its rows come from older logic of " + join_strings(named, ", ");
}

std::vector<StaleTable> find_stale_tables(const RunScope& scope, Session& session,
                                          std::span<const Node* const> nodes) {
  return FingerprintStore(scope, session, nodes).find_stale_tables(session, nodes);
}

std::string format_rebuild_command(const RunScope& scope, std::span<const StaleTable> tables) {
  const std::vector<const Node*> nodes = collect_nodes_to_rebuild(tables);
  const bool are_models = std::ranges::all_of(
      nodes, [](const Node* node) { return node->type == ResourceType::Model; });
  return fmt::format("drumlin {} --full-refresh --select {}{}", are_models ? "run" : "build",
                     join_strings(build_selectors(scope.manifest, nodes), " "),
                     format_inherited_flags(scope.project.invocation));
}

std::string format_rebuild_advice(const RunScope& scope, std::span<const StaleTable> tables) {
  const bool is_one = tables.size() == 1;
  std::string advice = fmt::format(
      "{} stale. To rebuild {}, with the changed upstream models:\n  {}\n"
      "Warning: {}.",
      is_one ? tables.front().node->name + " is"
             : format_count(std::ssize(tables), "table") + " are",
      is_one ? "it" : "them", format_rebuild_command(scope, tables), rebuild_warning);
  for (const Node* node : collect_nodes_to_rebuild(tables)) {
    if (node->get_materialization() == "incremental" &&
        node->config.get_parsed().full_refresh == false) {
      advice += fmt::format(
          "\n{} sets full_refresh: false, and is not rebuilt until you remove that.", node->name);
    }
  }
  return advice;
}

}  // namespace drumlin
