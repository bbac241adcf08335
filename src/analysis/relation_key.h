#pragma once

#include <optional>
#include <string>

#include "project/project.h"
#include "sql/parser/ast.h"
#include "sql/syntax.h"

namespace drumlin {

/// Returns a text that is equal for two relations if the warehouse resolves them to the same table.
/// A missing database is that of `target`. For a schema, `relation.identifier` is empty.
std::string get_relation_key(const Relation& relation, const Target& target, const Syntax& syntax);

/// Returns the relation that a query calls `name`, or nullopt if `name` has more than three parts.
std::optional<Relation> to_named_relation(const ast::Identifiers& name, const Syntax& syntax);

}  // namespace drumlin
