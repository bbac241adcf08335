#include "parser/linker.h"

#include <fmt/format.h>

#include "parser/references.h"
#include "project/settings.h"

namespace drumlin {
namespace {

/// Returns the kind of reference that resolves to `node`, or "" if it cannot be referenced.
std::string_view get_reference_kind(const Node& node) {
  switch (node.type) {
    case ResourceType::Model:
    case ResourceType::Seed:
    case ResourceType::Snapshot:
      return "node";
    case ResourceType::Source:
    case ResourceType::Function:
      return get_resource_type_name(node.type);
    default:
      return "";
  }
}

std::string get_reference_name(const Node& node) {
  return node.type == ResourceType::Source ? fmt::format("{}.{}", node.source_name, node.name)
                                           : node.name;
}

std::string append_version(const std::string& name, const Value& version) {
  return version.has_value() ? fmt::format("{}.v{}", name, version.to_str()) : name;
}

bool add_node_dependency(Node& node, const Node* target) {
  if (target != nullptr) {
    append_unique(node.depends_on_nodes, target->unique_id);
  }
  return target != nullptr;
}

}  // namespace

Linker::Linker(const Project& project, const Manifest& manifest, DiagnosticCollector& diagnostics)
    : project_(project), manifest_(manifest), diagnostics_(diagnostics) {
  for (const Node& node : manifest.disabled) {
    disabled_.insert(fmt::format("{} {}", get_reference_kind(node), get_reference_name(node)));
    disabled_.insert(fmt::format("{} {}", get_reference_kind(node),
                                 append_version(get_reference_name(node), node.version)));
  }
}

bool Linker::link_node(Node& node) {
  bool is_resolved = true;
  for (const SourceCall& call : node.sources) {
    if (!add_node_dependency(node, manifest_.find_source(call, node.package))) {
      report_missing_reference(
          node, {"source", fmt::format("{}.{}", call.source, call.table), "", call.location});
      is_resolved = false;
    }
  }
  for (const RefCall& call : node.refs) {
    diagnostics_.capture_errors(node.location,
                                [&] { is_resolved = link_ref(node, call) && is_resolved; });
  }
  for (const RefCall& call : node.functions) {
    if (!add_node_dependency(node, manifest_.find_function(call, node.package))) {
      report_missing_reference(node, {"function", call.name, call.package, call.location});
      is_resolved = false;
    }
  }
  return is_resolved;
}

bool Linker::link_ref(Node& node, const RefCall& call) {
  const Node* target = manifest_.find_ref(call, node.package);
  if (!add_node_dependency(node, target)) {
    report_missing_reference(
        node, {"node", append_version(call.name, call.version), call.package, call.location});
    return false;
  }
  if (target->type == ResourceType::Model && node.type != ResourceType::SqlOperation) {
    check_access(node, *target, call);
  }
  return true;
}

void Linker::check_access(const Node& node, const Node& target, const RefCall& call) const {
  const std::string& access = target.config.get_value("access").as_string();
  std::string scope;
  // A test is in the group of the model that it is attached to.
  const Value group = get_value_or(node.extra.get_value("group"), node.config.get_value("group"));
  if (access == "private" && (!group.is_truthy() || group != target.config.get_value("group"))) {
    scope = fmt::format("'{}' group", target.config.get_value("group").to_str());
  } else if (access != "public" && node.package != target.package &&
             project_.find_package(target.package)
                 ->settings.get_value("restrict-access")
                 .is_truthy()) {
    scope = fmt::format("'{}' package", target.package);
  }
  if (!scope.empty()) {
    throw Error(call.location,
                fmt::format("Node {} attempted to reference node {}, which is not allowed "
                            "because the referenced node is {} to the {}.",
                            node.unique_id, target.unique_id, access, scope));
  }
}

std::string Linker::make_hint(const MissingReference& missing) {
  if (!missing.package.empty() && project_.find_package(missing.package) == nullptr) {
    return fmt::format("no package named '{}' is installed", missing.package);
  }
  if (remaining_suggestions_-- <= 0) {
    return "";
  }
  std::vector<std::string> names;
  for (const Node& node : manifest_.get_nodes()) {
    if (get_reference_kind(node) == missing.kind &&
        (missing.package.empty() || missing.package == node.package)) {
      names.push_back(append_version(get_reference_name(node), node.version));
    }
  }
  return format_suggestion(missing.name, names);
}

void Linker::report_missing_reference(const Node& node, const MissingReference& missing) {
  const bool is_disabled = disabled_.contains(fmt::format("{} {}", missing.kind, missing.name));
  const bool is_test = node.type == ResourceType::Test;
  if ((is_test && is_disabled) || (missing.kind == "source" && !reports_missing_sources)) {
    return;
  }
  std::string type(get_resource_type_name(node.type));
  type.replace(0, 1, to_upper(type.substr(0, 1)));
  std::string message =
      fmt::format("{} '{}' ({}) depends on a {} named '{}' {}which {}", type, node.unique_id,
                  node.original_file_path, missing.kind, missing.name,
                  missing.package.empty() ? "" : fmt::format("in package '{}' ", missing.package),
                  is_disabled ? "is disabled" : "was not found");
  const Location& location =
      missing.location.file.empty() || node.generic_test ? node.location : missing.location;
  const std::string hint = is_disabled ? "" : make_hint(missing);
  if (is_test) {
    diagnostics_.add_warning("NodeNotFoundOrDisabled", location,
                             hint.empty() ? message : message + "; " + hint);
  } else {
    diagnostics_.add_error(
        Error(location, std::move(message)).with_hint(hint).with_kind(ErrorKind::Compilation));
  }
}

}  // namespace drumlin
