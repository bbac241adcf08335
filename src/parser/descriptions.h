#pragma once

#include <string>
#include <vector>

#include "parser/parse_scope.h"

// The descriptions, columns and constraints that a properties file declares for a node.
namespace drumlin {

/// Renders the description `text`, appending the ID of each `doc` block that it uses to
/// `doc_block_ids`. Errors are added to `scope.diagnostics`.
std::string render_description(const ParseScope& scope, const PropertiesEntry& entry,
                               const Value& text, List& doc_block_ids);

/// Sets the description and columns of a node that is already configured. As in dbt, those of a
/// disabled node are not rendered.
void apply_descriptions(const ParseScope& scope, const PropertiesEntry& entry, Node& node,
                        const Value& description, const List& columns = {});

/// Validates the `constraints` of a column or model, and fills in all keys that the manifest
/// requires.
List read_constraints(const PropertiesEntry& entry, const List& constraints, bool is_model_level);

/// Returns the union of the top-level `tags` and `config.tags` of a column, source or table.
std::vector<std::string> collect_tags(const Value& mapping);
/// Returns the top-level `meta` of `mapping`, overridden by `config.meta`.
Dict collect_meta(const Value& mapping);

/// Returns `defaults` with each value replaced by that of `mapping`, if set. Other keys are
/// ignored.
Dict select_keys(const Value& mapping, Dict defaults);

}  // namespace drumlin
