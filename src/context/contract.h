#pragma once

#include <string>

#include "adapter/session.h"
#include "context/node_context.h"

namespace drumlin {

bool has_contract(const Node& node);

/// Returns the contract's columns, with their types as declared. Throws if one has no type.
Columns get_declared_contract_columns(const Node& node, const Dialect& dialect);

/// Returns the contract's columns, with the warehouse's canonical type names.
Columns resolve_contract_columns(const Node& node, Session& session);

/// Throws unless the columns of `query` match the node's contract by name and by dbt's type
/// comparison. Returns false if they match but a cast to a contract type may be lossy.
bool check_contract(const Node& node, Session& session, const std::string& query);

/// Returns the columns and constraints that the node's contract declares.
TableDefinition build_contract_definition(const Node& node, const Dialect& dialect,
                                          NodeContext& context);

}  // namespace drumlin
