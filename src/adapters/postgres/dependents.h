#pragma once

#include <functional>

#include "adapter/session.h"

namespace drumlin {

/// A view is bound to the OID of its table, and blocks changes to the columns that it reads. This
/// function detaches the views of `relation`, runs `change`, and rebinds them, in one transaction.
/// An object that cannot be preserved is an Error, or a warning if the session's DropPolicy allows
/// dropping it.
void preserve_dependent_views(Session& session, const Relation& relation,
                              const std::function<void()>& change);

}  // namespace drumlin
