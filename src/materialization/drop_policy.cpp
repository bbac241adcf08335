#include "materialization/drop_policy.h"

#include <algorithm>

#include "materialization/version_pointer.h"

namespace drumlin {
namespace {

bool is_stored_as(const Dialect& dialect, const std::string& name, bool is_quoted,
                  std::string_view stored_name) {
  const std::string_view truncated =
      truncate_name(name, dialect.get_capabilities().max_relation_name_bytes);
  return truncated.size() == stored_name.size() &&
         (is_quoted ? truncated == stored_name : dialect.fold_identifier(truncated) == stored_name);
}

}  // namespace

DropPolicy make_drop_policy(const NodeRun& run) {
  const Node& node = run.node;
  if (!node.has_relation() && node.type != ResourceType::Test &&
      node.type != ResourceType::Source) {
    return {};
  }
  return {.allows_any = run.get_config().meta.drops_dependents.get_value(),
          .can_recreate_attachments = !run.get_config().post_hooks.empty() ||
                                      run.scope.project.macros.find_materialization(
                                          node.package, node.get_materialization()) != nullptr,
          .is_project_relation = [&scope = run.scope, &dialect = run.session.get_dialect()](
                                     std::string_view schema, std::string_view identifier) {
            const auto is_same_relation = [&](const Relation& relation) {
              return is_stored_as(dialect, relation.identifier, relation.quoted.identifier,
                                  identifier) &&
                     is_stored_as(dialect, relation.schema, relation.quoted.schema, schema);
            };
            return std::ranges::any_of(scope.manifest.get_nodes(), [&](const Node& other) {
              return (is_same_relation(other.relation) &&
                      (other.has_relation() || other.type == ResourceType::Test)) ||
                     find_pointer_relation(scope.project, other)
                         .transform(is_same_relation)
                         .value_or(false);
            });
          }};
}

}  // namespace drumlin
