#include "maintenance/restricted_query.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "maintenance/pushdown.h"
#include "sql/expression.h"

namespace drumlin::maintenance {
namespace {

/// Edits the text of a query. Each use of a CTE may be restricted differently, so all CTEs move to
/// one outer `with` clause under generated names. Every other table name becomes fully qualified,
/// so that moving a text cannot change its meaning.
class QueryRewriter {
 public:
  QueryRewriter(const LogicalPlan& plan, ScanConditions conditions)
      : plan_(plan), conditions_(std::move(conditions)) {}

  std::string render_query() {
    const std::string body = render_text(plan_.texts.front());
    return ctes_.empty() ? body : fmt::format("with {}\n{}", join_strings(ctes_, ",\n"), body);
  }

 private:
  struct Edit {
    ast::Span span;
    std::string text;
  };

  std::string render_text(const QueryText& text) {
    std::vector<Edit> edits;
    edits.reserve(text.with_clauses.size());
    for (const ast::Span span : text.with_clauses) {
      edits.push_back({.span = span, .text = " "});
    }
    for (const TableUse& table : text.tables) {
      const ast::TableReference& reference = *table.reference;
      std::string source = render_source(table);
      if (!reference.alias) {
        const ast::Identifier& name = reference.name.back();
        source += " as " + (name.is_quoted ? plan_.syntax->quote_identifier(name.name) : name.name);
      }
      edits.push_back({.span = reference.source_span, .text = " " + source + " "});
    }
    std::ranges::sort(edits, {}, [](const Edit& edit) { return edit.span.begin; });
    std::string sql;
    std::uint32_t position = text.query->span.begin;
    for (const Edit& edit : edits) {
      sql += text.tree->get_text({position, edit.span.begin});
      sql += edit.text;
      position = edit.span.end;
    }
    return sql.append(text.tree->get_text({position, text.query->span.end}));
  }

  bool is_restricted(const TableUse& table) const {
    return table.definition != nullptr
               ? std::ranges::any_of(table.definition->tables,
                                     [&](const TableUse& nested) { return is_restricted(nested); })
               : table.scan != nullptr && conditions_.contains(table.scan->index);
  }

  std::string render_source(const TableUse& table) {
    if (table.stored == nullptr) {
      return add_cte(*table.definition);
    }
    std::string name = table.stored->relation.render_name();
    if (!is_restricted(table)) {
      return name;
    }
    if (table.scan != nullptr) {
      return fmt::format("(select * from {} as {} where {})", name, scan_alias,
                         conditions_.at(table.scan->index));
    }
    return fmt::format("(select * from {} as _drumlin_view({}))",
                       parenthesize_query(render_text(*table.definition)),
                       render_column_list(table.stored->columns));
  }

  /// Uses with the same restriction share a definition, so the warehouse may evaluate it once.
  std::string add_cte(const QueryText& definition) {
    std::vector<std::string> aliases;
    aliases.reserve(definition.cte->column_aliases.size());
    for (const ast::Identifier& alias : definition.cte->column_aliases) {
      aliases.emplace_back(definition.tree->get_text(alias.span));
    }
    const std::string sql =
        fmt::format("{} as {}", aliases.empty() ? "" : "(" + join_strings(aliases, ", ") + ")",
                    parenthesize_query(render_text(definition)));
    const auto [entry, is_new] = cte_names_.try_emplace(
        {definition.cte, sql}, fmt::format("_drumlin_cte_{}", ctes_.size() + 1));
    if (is_new) {
      ctes_.push_back(entry->second + sql);
    }
    return entry->second;
  }

  const LogicalPlan& plan_;
  ScanConditions conditions_;
  std::vector<std::string> ctes_;
  std::map<std::pair<const ast::CommonTableExpression*, std::string>, std::string> cte_names_;
};

}  // namespace

std::string render_restricted_query(LogicalPlan& plan, const KeyFilter& filter) {
  return QueryRewriter(plan, push_down_filter(plan, filter)).render_query();
}

}  // namespace drumlin::maintenance
