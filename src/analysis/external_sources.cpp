#include "analysis/external_sources.h"

#include <algorithm>
#include <array>

#include "common/text.h"
#include "context/external_location.h"

namespace drumlin {
namespace {

/// The columns that a file reader has although `describe` omits them.
constexpr auto virtual_file_columns =
    std::to_array<std::string_view>({"filename", "file_index", "file_row_number"});

bool names_virtual_column(const ast::Expression& expression) {
  return expression.kind == ast::ExpressionKind::Column && !expression.name.empty() &&
         std::ranges::contains(virtual_file_columns, to_lower(expression.name.back().name));
}

/// Returns the name by which a query can qualify the columns of `table` if it has no alias.
std::string get_implicit_alias(const ast::TableReference& table, std::string_view location) {
  if (table.function != nullptr) {
    return table.function->text;
  }
  location.remove_prefix(location.find_last_of("/'", location.size() - 2) + 1);
  return std::string(location.substr(0, location.find_first_of(".'")));
}

}  // namespace

std::string find_external_location(const Node& node, const Dialect& dialect) {
  try {
    return node.type == ResourceType::Source ? render_external_location(node, dialect) : "";
  } catch (const Error&) {
    return "";  // Rendering a query that reads the source reports it.
  }
}

void name_external_sources(ast::SyntaxTree& tree, std::span<const Node* const> parents,
                           const Dialect& dialect) {
  for (ast::TableReference& table : tree.tables) {
    if (table.kind != ast::TableKind::File && table.kind != ast::TableKind::Function) {
      continue;
    }
    const std::string_view text = tree.get_text(table.source_span);
    const auto source = std::ranges::find_if(parents, [&](const Node* parent) {
      return trim_whitespace(find_external_location(*parent, dialect)) == text;
    });
    if (source != parents.end() && !table.has_ordinality &&
        std::ranges::none_of(tree.expressions, names_virtual_column)) {
      table.name = {{.name = (*source)->unique_id, .is_quoted = true},
                    {.name = get_implicit_alias(table, text), .is_quoted = true}};
      table.kind = ast::TableKind::Named;
      table.function = nullptr;
    }
  }
}

const Node* find_external_source(const ast::Identifiers& name,
                                 std::span<const Node* const> parents) {
  const auto source = std::ranges::find(parents, name.front().name, &Node::unique_id);
  return name.size() == 2 && source != parents.end() ? *source : nullptr;
}

}  // namespace drumlin
