#include "adapters/snowflake/retyped_copy.h"

#include <fmt/format.h>

#include "adapters/snowflake/catalog.h"
#include "adapters/snowflake/policies.h"
#include "adapters/snowflake/snowflake.h"

namespace drumlin {
namespace {

std::string render_column_attributes(const QueryResult& described, const List& row) {
  const Value comment = get_result_cell(described, row, "comment");
  const Value default_value = get_result_cell(described, row, "default");
  return fmt::format("{}{}{}", default_value.is_truthy() ? "default " + default_value.to_str() : "",
                     get_result_cell(described, row, "null?") == "N" ? " not null" : "",
                     comment.is_truthy()
                         ? " comment " + get_snowflake_dialect().render_literal(comment.to_str())
                         : "");
}

}  // namespace

std::string render_snowflake_retyped_copy(Login& login, const Relation& table, const Relation& copy,
                                          const Columns& retyped) {
  // A copy would hold only the rows and values that this role sees, and would not have the policy.
  if (const std::optional<std::string> policy = find_snowflake_policy(login, table)) {
    throw Error(
        fmt::format("column {} of {} needs type {}, which requires a copy of the table, but "
                    "the table has a {}",
                    retyped.front().name, table.get_label(), retyped.front().type, *policy))
        .with_hint(
            "change the column's type yourself, or cast the model's column to the stored type");
  }
  const Dialect& dialect = get_snowflake_dialect();
  CreateTable step{.table = copy, .replace = true, .replaced_table = table};
  std::vector<std::string> values;
  const QueryResult described =
      login.execute_logged_statement("describe table " + table.render_name());
  for (const List& row : described.rows) {
    const Column stored = dialect.make_column(row[0].to_str(), row[1].to_str());
    const Column* retyped_column = find_column(retyped, stored.name);
    const bool is_retyped = retyped_column != nullptr && retyped_column->name == stored.name;
    step.definition.columns.push_back(is_retyped ? *retyped_column : stored);
    values.push_back(is_retyped
                         ? fmt::format("{} as {}",
                                       dialect.render_try_cast(stored.get_quoted_name(),
                                                               stored.type, retyped_column->type),
                                       stored.get_quoted_name())
                         : stored.get_quoted_name());
    step.definition.column_constraints.push_back(render_column_attributes(described, row));
  }

  step.query = fmt::format("select {} from {}", join_strings(values, ", "), table.render_name());

  Dict settings{{"copy_grants", true}};
  std::string comment_sql;
  const QueryResult listing =
      fetch_show_rows(login, fmt::format("show tables like {} in schema {}",
                                         dialect.render_literal(table.identifier),
                                         table.with_identifier("").render_name()));
  for (const List& row : listing.rows) {
    if (get_result_cell(listing, row, "name") != table.identifier) {
      continue;
    }
    settings.set_value("transient", get_result_cell(listing, row, "kind") == "TRANSIENT");
    if (const Value key = get_result_cell(listing, row, "cluster_by"); key.is_truthy()) {
      const std::string cluster_clause = key.to_str();  // LINEAR(a, b)
      const std::size_t start = cluster_clause.find('(') + 1;
      settings.set_value("cluster_by",
                         cluster_clause.substr(start, cluster_clause.rfind(')') - start));
    }
    if (const Value comment = get_result_cell(listing, row, "comment"); comment.is_truthy()) {
      comment_sql =
          ";\n" + dialect.render_step(SetComment{.relation = copy, .text = comment.to_str()});
    }
  }
  step.settings = std::move(settings);
  return dialect.render_step(step) + comment_sql;
}

}  // namespace drumlin
