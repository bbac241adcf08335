#include "commands/plan/planned_relations.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "adapter/translation.h"
#include "analysis/relation_key.h"
#include "commands/plan/column_changes.h"
#include "common/traversal.h"
#include "compiler/compile_node.h"
#include "sql/parser/parse.h"
#include "state/logic/fingerprint.h"

namespace drumlin {
namespace {

std::string get_planned_cte_name(const Node& node) {
  return "_drumlin_" + compute_short_hash(node.unique_id);
}

/// Each entry replaces the text from its key to an end offset.
using Replacements = std::map<std::uint32_t, std::pair<std::uint32_t, std::string>>;

std::string apply_replacements(std::string_view text, const Replacements& replacements) {
  std::string result;
  std::size_t offset = 0;
  for (const auto& [begin, replacement] : replacements) {
    result.append(text.substr(offset, begin - offset)).append(replacement.second);
    offset = replacement.first;
  }
  return result.append(text.substr(offset));
}

}  // namespace

PlannedRelations::PlannedRelations(const RunScope& scope, std::span<const Node* const> selected)
    : scope_(scope),
      dialect_(get_source_dialect(scope.project.target.adapter->dialect)),
      stored_schemas_(scope.project) {
  for (const Node* node : selected) {
    if (node->has_relation()) {
      selected_by_key_[get_relation_key(node->relation, scope.project.target, dialect_)] = node;
    }
  }
}

const PlannedRelation* PlannedRelations::find_planned_relation(const Node& node) {
  const std::scoped_lock lock(mutex_);
  const auto found = relations_.find(&node);
  return found != relations_.end() ? &found->second : nullptr;
}

const Node* PlannedRelations::find_selected_node(const Relation& relation) const {
  const auto found =
      selected_by_key_.find(get_relation_key(relation, scope_.project.target, dialect_));
  return found != selected_by_key_.end() ? found->second : nullptr;
}

void PlannedRelations::record_relation(const Node& node, PlannedRelation relation) {
  const std::scoped_lock lock(mutex_);
  relations_.emplace(&node, std::move(relation));
}

bool PlannedRelations::is_placeholder(const Node& node) {
  const PlannedRelation* planned = find_planned_relation(node);
  return planned != nullptr && planned->inputs.placeholder == &node;
}

PlannedInputs PlannedRelations::get_inputs(const Node& node) {
  PlannedInputs inputs;
  for (const Node* parent : get_read_parents(scope_.manifest, node)) {
    const PlannedRelation* planned = find_planned_relation(*parent);
    if (planned == nullptr) {
      continue;
    }
    if (planned->query || is_placeholder(*parent)) {
      inputs.replaced.push_back(parent);
    }
    for (const auto member : {&PlannedInputs::unbuilt, &PlannedInputs::changing,
                              &PlannedInputs::reshaped, &PlannedInputs::placeholder}) {
      inputs.*member = inputs.*member != nullptr ? inputs.*member : planned->inputs.*member;
    }
  }
  return inputs;
}

PredictedRelation PlannedRelations::predict_relation(const Node& reader, const Relation& relation) {
  const Node* node = find_selected_node(relation);
  const PlannedRelation* planned =
      node != nullptr && std::ranges::contains(get_read_parents(scope_.manifest, reader), node)
          ? find_planned_relation(*node)
          : nullptr;
  return planned == nullptr ? PredictedRelation()
                            : PredictedRelation{.node = node,
                                                .schema = planned->schema,
                                                .existence = PredictedRelation::Existence::Present};
}

SchemaPointer PlannedRelations::find_stored_schema(Session& session, const Relation& relation) {
  // An unqualified name may be that of a temporary table, which only this session has.
  if (selected_by_key_.size() >= min_relations_for_listing && !relation.schema.empty()) {
    return stored_schemas_.find_schema(&session, relation);
  }
  Columns columns = session.get_columns(relation);
  return columns.empty() ? nullptr : std::make_shared<const TableSchema>(std::move(columns));
}

bool PlannedRelations::may_change_unplanned(const Node& reader, const Relation& relation) {
  const SchemaHazards& hazards =
      hazards_.get_or_compute([&] { return SchemaHazards(scope_.project, scope_.manifest); });
  const Node* node = find_selected_node(relation);
  if (node == nullptr) {
    return relation.schema.empty() || hazards.may_change_table(relation.identifier);
  }
  return predict_relation(reader, relation).node == nullptr || hazards.may_change_columns(*node);
}

std::optional<std::string> PlannedRelations::substitute_parents(const std::string& query,
                                                                const PlannedInputs& inputs) const {
  if (inputs.replaced.empty()) {
    return query;
  }
  const auto parsed = parse_query(query, dialect_);
  if (!parsed) {
    return std::nullopt;
  }
  const auto find_replaced = [&](const ast::Identifiers& name) -> const Node* {
    const std::optional<Relation> relation = to_named_relation(name, dialect_);
    const Node* node = relation ? find_selected_node(*relation) : nullptr;
    return std::ranges::contains(inputs.replaced, node) ? node : nullptr;
  };
  Replacements replacements;
  for (const ast::TableReference& table : parsed->tree.tables) {
    if (const Node* parent =
            table.kind == ast::TableKind::Named ? find_replaced(table.name) : nullptr) {
      // The query may qualify columns by the table's name, so that becomes the alias.
      const ast::Identifier& identifier = table.name.back();
      const std::string alias =
          identifier.is_quoted ? dialect_.quote_identifier(identifier.name) : identifier.name;
      replacements[table.source_span.begin] = {
          table.source_span.end,
          get_planned_cte_name(*parent) + (table.alias ? "" : " as " + alias)};
    }
  }
  for (const ast::Expression& expression : parsed->tree.expressions) {
    const bool is_column = expression.kind == ast::ExpressionKind::Column;
    if ((is_column && expression.name.size() > 2) ||
        (expression.kind == ast::ExpressionKind::Star && expression.name.size() > 1)) {
      const ast::Identifiers table(expression.name.begin(),
                                   expression.name.end() - (is_column ? 1 : 0));
      if (find_replaced(table) != nullptr) {
        replacements[table.front().span.begin] = {table.back().span.begin, ""};
      }
    }
  }
  return apply_replacements(query, replacements);
}

std::string PlannedRelations::prepend_parents(const std::string& query,
                                              const PlannedInputs& inputs) {
  std::vector<Cte> ctes;
  std::unordered_set<const Node*> added;
  for (const Node* parent : inputs.replaced) {
    visit_parents_first(
        parent,
        [&](const Node& node) { return std::span(find_planned_relation(node)->inputs.replaced); },
        [&](const Node& node) { return added.contains(&node); },
        [&](const Node& node) {
          const PlannedRelation& planned = *find_planned_relation(node);
          added.insert(&node);
          ctes.push_back(
              {.name = get_planned_cte_name(node),
               .query = planned.query
                            ? *planned.query
                            : render_placeholder(
                                  dialect_, to_source_schema(scope_.project.target.adapter->dialect,
                                                             planned.schema)
                                                ->columns)});
        });
  }
  return prepend_ctes(query, ctes, dialect_.get_lexical_rules());
}

}  // namespace drumlin
