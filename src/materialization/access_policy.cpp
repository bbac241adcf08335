#include "materialization/access_policy.h"

#include <fmt/format.h>

namespace drumlin {

void reject_protected_table(Session& session, const ModelConfig& config, const Relation& table,
                            std::string_view action) {
  if (config.meta.is_policy_exempt.get_value()) {
    return;
  }
  if (const std::optional<std::string> policy = session.get_catalog().find_access_policy(table)) {
    throw Error(fmt::format("cannot {} {}: its {} may hide rows or values from this role", action,
                            table.get_label(), *policy))
        .with_hint("if this role sees every row and value, set `meta: {policy_exempt: true}`");
  }
}

}  // namespace drumlin
