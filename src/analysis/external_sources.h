#pragma once

#include <span>
#include <string>

#include "adapter/dialect.h"
#include "project/node.h"
#include "sql/parser/ast.h"

// A source with an `external_location` is rendered as a file or a function call, for which the
// binder would not ask for a schema.
namespace drumlin {

/// Returns the SQL of the location of `node`, or empty text if it is no valid external source.
std::string find_external_location(const Node& node, const Dialect& dialect);

/// Replaces each table of `tree` that is the location of one of `parents` with a named table, which
/// `find_external_source` resolves.
void name_external_sources(ast::SyntaxTree& tree, std::span<const Node* const> parents,
                           const Dialect& dialect);

/// Returns the source that `name_external_sources` called `name`, or null.
const Node* find_external_source(const ast::Identifiers& name,
                                 std::span<const Node* const> parents);

}  // namespace drumlin
