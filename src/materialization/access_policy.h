#pragma once

#include <string_view>

#include "adapter/session.h"
#include "project/model_config.h"

namespace drumlin {

/// Throws if a policy may filter or mask what this role reads from `table`, unless the node sets
/// `meta: {policy_exempt: true}`. `action` is the verb for the message, such as `back up`.
void reject_protected_table(Session& session, const ModelConfig& config, const Relation& table,
                            std::string_view action);

}  // namespace drumlin
