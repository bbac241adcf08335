#pragma once

#include <string>
#include <string_view>

#include "adapter/session.h"

namespace drumlin {

/// A column definition without its name, such as `integer primary key`.
struct TypeDeclaration {
  std::string type;
  std::string clauses;  ///< Constraints, a default or a collation; may be empty.
};

TypeDeclaration split_type_declaration(std::string_view text);

/// A column whose type is as the user wrote it.
struct DeclaredColumn {
  std::string name;
  std::string type;
};

/// Returns `declared` with each type as the warehouse's catalog spells it. `setting` names the
/// source of the types in an error.
Columns resolve_declared_types(Session& warehouse, std::span<const DeclaredColumn> declared,
                               std::string_view setting);

}  // namespace drumlin
