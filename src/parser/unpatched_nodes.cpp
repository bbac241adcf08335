#include "parser/unpatched_nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <utility>

#include "common/files.h"
#include "common/hash.h"
#include "common/parallel.h"
#include "context/node_context.h"
#include "parser/call_scanner.h"
#include "parser/references.h"
#include "project/package.h"
#include "project/settings.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 1> snapshot_tag = {"snapshot"};
/// Like dbt, compare larger seeds by path alone.
constexpr std::uintmax_t max_hashed_seed_bytes = std::uintmax_t{1} << 20U;

/// Computes dbt's checksum of `text`, which collapses each run of whitespace.
std::string compute_code_checksum(std::string_view text) {
  std::string normalized;
  normalized.reserve(text.size());
  for (const char c : trim_whitespace(text)) {
    if (c != ' ' && (c < '\t' || c > '\r')) {
      normalized += c;
    } else if (!normalized.ends_with(' ')) {
      normalized += ' ';
    }
  }
  return compute_sha256_hex(normalized);
}

/// Whether dbt reads the node with its static parser instead of rendering it.
bool is_statically_parsed(const Project& project, const Node& node) {
  const auto is_overridden = [&](std::string_view name) {
    return project.macros.find_in_package(node.package, name) != nullptr ||
           project.macros.find_in_package(project.get_root_package().name, name) != nullptr;
  };
  return node.type == ResourceType::Model && node.language == "sql" &&
         get_value_or(project.invocation.arguments.get_value("static_parser"), true).is_truthy() &&
         has_only_literal_calls(node.raw_code) &&
         std::ranges::none_of(std::array{"ref", "source", "config"}, is_overridden);
}

/// Merges evaluated `config` calls as dbt records them: hooks accumulate under hyphenated keys.
Dict merge_config_calls(const std::vector<Dict>& calls) {
  const auto wrap_in_list = [](const Value& value) {
    return value.is_list() ? value.as_list() : List{value};
  };
  Dict merged;
  for (const Dict& call : calls) {
    const bool is_first_call = merged.empty();
    for (const auto& [key, value] : call) {
      const std::string name = key == "pre_hook"    ? "pre-hook"
                               : key == "post_hook" ? "post-hook"
                                                    : key.to_str();
      if (is_first_call || (name != "pre-hook" && name != "post-hook")) {
        merged.set_value(name, value);
        continue;
      }
      List hooks = merged.contains(name) ? wrap_in_list(merged.get_value(name)) : List();
      hooks.append_range(wrap_in_list(value));
      merged.set_value(name, std::move(hooks));
    }
  }
  return merged;
}

/// Records the node's calls of `config` in the forms that dbt's manifest has.
void record_config_calls(const Project& project, UnpatchedNode& unpatched) {
  const Node& node = unpatched.node;
  if (unpatched.inline_config.layers.empty()) {
    return;
  }
  const bool is_static = is_statically_parsed(project, node);
  if (is_static && node.raw_code.contains('\\')) {
    unpatched.inline_config.layers = read_literal_config_calls(node.raw_code);
  }
  if (!is_static && node.language == "sql") {
    unpatched.inline_config.unrendered = extract_unrendered_config(node.raw_code);
  }
  if (unpatched.inline_config.unrendered.empty()) {
    unpatched.inline_config.unrendered = merge_config_calls(unpatched.inline_config.layers);
  }
  if (is_static) {
    unpatched.literal_config = unpatched.inline_config.unrendered;
  }
}

void render_code(const ParseScope& scope, UnpatchedNode& unpatched, const SourcePtr& source,
                 std::string_view code) {
  Node& node = unpatched.node;
  node.raw_code = code;
  if (!has_template_syntax(code)) {
    node.plain_source = source;
    node.plain_code_offset =
        code.empty() ? 0 : static_cast<std::size_t>(code.data() - source->text.data());
    return;
  }
  unpatched.failed = !scope.diagnostics.capture_errors(node.location, [&] {
    node.code.emplace(source, code);
    scope.configs.configure_node(node, {});
    unpatched.inline_config.layers = render_for_manifest(scope.project, node);
    record_config_calls(scope.project, unpatched);
  });
}

/// Adds the key and the default in `arguments` to the lists that dbt's manifest has in the config.
void add_used_setting(Dict& used_settings, const PythonCall& call, const List& arguments) {
  if (arguments.empty() || arguments.size() > 2 || !arguments.front().is_string()) {
    throw Error("dbt.config.get() and meta_get() take a literal key, and an optional default");
  }
  if (used_settings.empty()) {
    for (const char* key :
         {"config_keys_used", "config_keys_defaults", "meta_keys_used", "meta_keys_defaults"}) {
      used_settings.set_value(key, List());
    }
  }
  const auto append_value = [&](std::string_view suffix, const Value& value) {
    const std::string key = fmt::format("{}_keys_{}", call.setting_kind, suffix);
    List values = used_settings.get_value(key).as_list();
    values.push_back(value);
    used_settings.set_value(key, std::move(values));
  };
  append_value("used", arguments.front());
  append_value("defaults", arguments.size() == 2 && arguments.back().has_value()
                               ? arguments.back()
                               : Value::make_none());
}

void scan_python_model(const ParseScope& scope, UnpatchedNode& unpatched, const Source& source) {
  Node& node = unpatched.node;
  ParseRecord record;
  NodeContext context(scope.project, node, &record);
  Dict used_settings;
  for (const PythonCall& call : find_python_calls(source.text)) {
    scope.diagnostics.capture_errors(node.location, [&] {
      const Value value = evaluate_expression(
          std::make_shared<const Source>(source.path, call.expression, call.line), context);
      if (!call.setting_kind.empty()) {
        add_used_setting(used_settings, call, value.as_list());
      }
    });
  }
  if (!used_settings.empty()) {
    record.config_calls.push_back(std::move(used_settings));
  }
  add_recorded_references(node, record);
  unpatched.inline_config.layers = std::move(record.config_calls);
  record_config_calls(scope.project, unpatched);
}

void read_seed(const ProjectFile& file, Node& node) {
  node.extra.set_value("root_path", file.package->root.string());
  std::error_code size_error;
  if (const auto size = std::filesystem::file_size(file.get_absolute_path(), size_error);
      !size_error && size > max_hashed_seed_bytes) {
    node.extra.set_value("checksum", Dict{{"name", "path"}, {"checksum", file.original_file_path}});
    return;
  }
  node.checksum = compute_sha256_hex(
      trim_whitespace(replace_substrings(read_file(file.get_absolute_path()), "\r\n", "\n")));
}

void read_code(const ParseScope& scope, const ProjectFile& file, UnpatchedNode& unpatched) {
  Node& node = unpatched.node;
  const SourcePtr source = file.read_source();
  node.checksum = compute_code_checksum(source->text);
  if (file.path.ends_with(".py") || file.path.ends_with(".js")) {
    node.language = file.path.ends_with(".py") ? "python" : "javascript";
  }
  if (node.language == "python" && node.type == ResourceType::Model) {
    node.raw_code = trim_whitespace(source->text);
    scan_python_model(scope, unpatched, *source);
  } else {
    render_code(scope, unpatched, source, trim_whitespace(source->text));
  }
}

void read_snapshots(const ParseScope& scope, const ProjectFile& file,
                    std::vector<UnpatchedNode>& unpatched_nodes) {
  const SourcePtr source = file.read_source();
  const std::string checksum = compute_code_checksum(source->text);
  for (const Block& block : find_blocks(*source, snapshot_tag)) {
    UnpatchedNode& unpatched = unpatched_nodes.emplace_back(
        create_node(scope.project, ResourceType::Snapshot, file, std::string(block.name)));
    Node& node = unpatched.node;
    node.fqn.insert(node.fqn.end() - 1, file.get_stem());
    node.location.line = block.line;
    node.checksum = checksum;
    render_code(scope, unpatched, source, block.body);
  }
}

void read_code_file(const ParseScope& scope, const CodeFile& code,
                    std::vector<UnpatchedNode>& unpatched_nodes) {
  if (code.type == ResourceType::Snapshot) {
    read_snapshots(scope, code.file, unpatched_nodes);
    return;
  }
  ProjectFile file = code.file;
  if (code.type == ResourceType::Analysis &&
      !scope.project.get_flag("require_corrected_analysis_fqns")) {
    file.path = "analysis/" + file.path;
  }
  UnpatchedNode& unpatched =
      unpatched_nodes.emplace_back(create_node(scope.project, code.type, file, file.get_stem()));
  if (code.type == ResourceType::Seed) {
    read_seed(file, unpatched.node);
  } else {
    read_code(scope, file, unpatched);
  }
}

/// Renders `code` that comes from, or is generated from, a YAML file.
void render_yaml_code(const ParseScope& scope, UnpatchedNode& unpatched, std::string code) {
  const Location& location = unpatched.node.location;
  const auto source = std::make_shared<const Source>(location.file, std::move(code), location.line);

  render_code(scope, unpatched, source, source->text);
}

UnpatchedNode read_yaml_snapshot(const ParseScope& scope, const PropertiesEntry& entry) {
  UnpatchedNode unpatched{.node = create_node(scope.project, ResourceType::Snapshot, entry)};
  unpatched.node.path = entry.name + ".sql";
  unpatched.failed = !scope.diagnostics.capture_errors(entry.location, [&] {
    Node probe{.package = entry.get_package()};
    add_reference(scope.project, probe, entry["relation"], entry.locate_value(entry["relation"]));
    render_yaml_code(scope, unpatched,
                     fmt::format("select * from {{{{ {} }}}}", entry["relation"].to_str()));
  });
  return unpatched;
}

void add_yaml_snapshots(const ParseScope& scope, std::deque<UnpatchedNode>& unpatched_nodes) {
  const PropertiesFile* last_hashed_file = nullptr;
  std::string checksum;
  for (const PropertiesEntry* entry : scope.properties.get_section_entries("snapshots")) {
    if ((*entry)["relation"].is_undefined()) {
      continue;
    }
    if (std::exchange(last_hashed_file, entry->owner) != entry->owner) {
      checksum = compute_code_checksum(entry->get_file().read_source()->text);
    }
    unpatched_nodes.emplace_back(read_yaml_snapshot(scope, *entry)).node.checksum = checksum;
  }
}

void add_project_hooks(const ParseScope& scope, const Package& package,
                       std::deque<UnpatchedNode>& unpatched_nodes) {
  for (const char* kind : {"on-run-start", "on-run-end"}) {
    const Value& hooks = package.settings.get_value(kind);
    int index = 0;
    for (const Value& sql : hooks.is_string() ? List{hooks} : get_list_items(hooks)) {
      const std::string name = fmt::format("{}-{}-{}", package.name, kind, index);
      const ProjectFile file{&package, fmt::format("hooks/{}.sql", name), "./dbt_project.yml"};
      UnpatchedNode& unpatched = unpatched_nodes.emplace_back(
          create_node(scope.project, ResourceType::Operation, file, name));
      unpatched.node.location = package.document->locate_value(sql);
      unpatched.node.tags = {kind};
      unpatched.node.extra.set_value("index", index++);
      if (sql.is_string()) {
        unpatched.node.checksum = compute_code_checksum(file.read_source()->text);
        render_yaml_code(scope, unpatched, sql.as_string());
      } else {
        scope.diagnostics.add_error(
            Error(locate_setting(package, kind),
                  fmt::format("each `{}` hook must be text, not {}", kind, sql.to_repr()))
                .with_hint("put quotes around a hook that starts with {{"));
      }
    }
  }
}

}  // namespace

std::vector<Dict> render_for_manifest(const Project& project, Node& node) {
  ParseRecord record;
  try {
    NodeContext(project, node, &record).render_node();
  } catch (Error& error) {
    error.kind = error.kind.value_or(ErrorKind::Compilation);
    throw;
  }
  add_recorded_references(node, record);
  return std::move(record.config_calls);
}

void render_hooks(const Project& project, Node& node) {
  for (const char* kind : {"pre-hook", "post-hook"}) {
    for (const Value& hook : get_list_items(node.config.get_value(kind))) {
      if (const std::string& sql = hook["sql"].as_string(); has_template_syntax(sql)) {
        ParseRecord record;
        NodeContext(project, node, &record).render_text(sql);
        add_recorded_references(node, record);
      }
    }
  }
}

std::deque<UnpatchedNode> read_unpatched_nodes(const ParseScope& scope,
                                               const std::vector<CodeFile>& files) {
  std::vector<std::vector<UnpatchedNode>> parts(files.size());
  run_in_parallel(files.size(), [&](std::size_t i) {
    scope.diagnostics.capture_errors({files[i].file.get_display_path()},
                                     [&] { read_code_file(scope, files[i], parts[i]); });
  });
  std::deque<UnpatchedNode> unpatched_nodes;
  for (std::vector<UnpatchedNode>& part : parts) {
    std::ranges::move(part, std::back_inserter(unpatched_nodes));
    part = std::vector<UnpatchedNode>();
  }
  add_yaml_snapshots(scope, unpatched_nodes);
  for (const Package& package : scope.project.packages) {
    add_project_hooks(scope, package, unpatched_nodes);
  }
  return unpatched_nodes;
}

}  // namespace drumlin
