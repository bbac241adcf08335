#pragma once

#include <string>
#include <vector>

#include "sql/binder/bound_query.h"
#include "sql/parser/parse.h"

namespace drumlin {

/// Resolves the names and types of `query`. It never throws for an invalid query, and reports only
/// certain errors. `lookup` is called once for each external table.
BoundQuery bind_query(const ParsedQuery& query, const Syntax& syntax, const SchemaLookup& lookup);

/// Returns the schema of a table created from `query`. It omits the columns whose names are not
/// certain, and is then open.
TableSchema get_output_schema(const BoundQuery& query);

/// Returns the window of `call`, followed by the named windows that it extends.
std::vector<const ast::Window*> get_windows(const ast::Expression& call, const BoundQuery& query);

/// Returns the name that the warehouse stores for `identifier`.
std::string resolve_identifier(const ast::Identifier& identifier, const Syntax& syntax);

}  // namespace drumlin
