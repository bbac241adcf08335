#include "planner/row_groups.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "sql/data_type.h"
#include "sql/expression.h"
#include "sql/helper_names.h"

namespace drumlin {
namespace {

bool has_equality(const DataType& type) {
  if (type.category != TypeCategory::Other) {
    return std::ranges::all_of(type.members, has_equality);
  }
  // Snowflake's text form of the semi-structured types does not distinguish 1 from '1'.
  const std::initializer_list<std::string_view> known = {"boolean", "uuid",   "jsonb", "interval",
                                                         "variant", "object", "array"};
  return std::ranges::contains(known, to_lower(type.name));
}

bool contains_text(const DataType& type) {
  return type.category == TypeCategory::Text || std::ranges::any_of(type.members, contains_text);
}

Field convert_to_text(const Syntax& syntax, Field field) {
  const bool is_spatial = field.type.name == "GEOGRAPHY" || field.type.name == "GEOMETRY";
  for (std::string* value : {&field.stored, &field.rebuilt}) {
    *value = is_spatial ? fmt::format("st_astext({})", *value)
                        : syntax.render_as_text(add_union_tags(*value, field.type), field.type);
  }
  field.type = syntax.get_text_type();
  return field;
}

}  // namespace

std::string add_union_tags(const std::string& value, const DataType& type) {
  return type.name.contains("UNION(") ? fmt::format("to_json({})", value) : value;
}

Field make_comparable_field(const Syntax& syntax, Field field) {
  return has_equality(field.type) ? field : convert_to_text(syntax, std::move(field));
}

Field make_exact_field(const Syntax& syntax, Field field) {
  if (has_equality(field.type) && !contains_text(field.type)) {
    return field;
  }
  if (field.type.category != TypeCategory::Text) {
    field = convert_to_text(syntax, std::move(field));
  }
  field.stored = syntax.render_binary_collation(field.stored);
  field.rebuilt = syntax.render_binary_collation(field.rebuilt);
  return field;
}

Field make_column_field(const Column& column) {
  return {.label = column.name,
          .stored = render_column_list({&column, 1}, stored_alias),
          .rebuilt = render_column_list({&column, 1}, rebuilt_alias),
          .type = column.type};
}

std::string get_field_name(std::size_t index) {
  return fmt::format("_drumlin_field_{}", index + 1);
}

std::vector<std::string> get_field_names(std::size_t begin, std::size_t end) {
  std::vector<std::string> names;
  names.reserve(end - begin);
  for (std::size_t index = begin; index < end; ++index) {
    names.push_back(get_field_name(index));
  }
  return names;
}

std::string render_field_select_list(std::span<const Field> fields, std::string Field::* side) {
  std::vector<std::string> items;
  items.reserve(fields.size());
  for (const Field& field : fields) {
    items.push_back(fmt::format("{} as {}", field.*side, get_field_name(items.size())));
  }
  return join_strings(items, ", ");
}

std::vector<std::string> get_match_values(const Syntax& syntax, std::span<const Field> fields,
                                          std::string_view group_alias) {
  std::vector<std::string> values;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (!fields[index].has_exact_field) {
      values.push_back(fmt::format("{}.{}", group_alias, get_field_name(index)));
    }
  }
  return syntax.pack_values(std::move(values));
}

std::string render_match(const Syntax& syntax, std::span<const Field> fields,
                         std::string Field::* side, std::span<const std::string> match_values) {
  std::vector<std::string> values;
  for (const Field& field : fields) {
    if (!field.has_exact_field) {
      values.push_back(field.*side);
    }
  }
  std::vector<std::string> conditions;
  for (const std::string& value : syntax.pack_values(std::move(values))) {
    conditions.push_back(syntax.render_null_safe_equality(value, match_values[conditions.size()]));
  }
  return render_conjunction(conditions);
}

std::string render_is_in_group(const Syntax& syntax, std::span<const Field> fields,
                               std::string Field::* side) {
  return render_match(syntax, fields, side, get_match_values(syntax, fields, batch_alias));
}

std::string render_scope_flag(std::string_view condition) {
  return condition.empty()
             ? "1"
             : fmt::format("case when {} then 1 else 0 end", parenthesize_query(condition));
}

std::string render_target_rows_query(const Syntax& syntax, const RepairTarget& target) {
  std::vector<std::string> order = {fmt::format("{}._drumlin_stored", batch_alias)};
  for (const Column& column : target.columns) {
    if (!std::ranges::contains(target.fields, column.name, &Field::label)) {
      order.push_back(make_exact_field(syntax, make_column_field(column)).stored);
    }
  }
  const HelperNames names(target.columns);
  std::string counts;
  for (const std::string_view count : {"stored", "keep", "untouched"}) {
    counts += fmt::format("{}._drumlin_{} as {}, ", batch_alias, count, names.get_name(count));
  }
  // Partitioning by the fields would double the select list, which PostgreSQL limits to 1,664.
  return fmt::format(
      "select {0}, {1}\nrow_number() over (partition by {2}._drumlin_id order by {3}) as {4}\n"
      "from {5} as {6}\njoin (select *, row_number() over (order by _drumlin_stored) as "
      "_drumlin_id "
      "from {7} as numbered) as {2} on {8}",
      render_column_list(target.columns, stored_alias), counts, batch_alias,
      join_strings(order, ", "), names.get_name("copy"), target.table.render_name(), stored_alias,
      target.groups, render_is_in_group(syntax, target.fields, &Field::stored));
}

DeleteMatches plan_group_deletion(const Syntax& syntax, const RepairTarget& target) {
  return {.table = target.table,
          .alias = stored_alias,
          .source = fmt::format(
              "(select * from {} as damaged where _drumlin_stored > _drumlin_keep)", target.groups),
          .condition = render_is_in_group(syntax, target.fields, &Field::stored)};
}

InsertRows plan_row_reinsertion(const RepairTarget& target, const Relation& rows) {
  return {.table = target.table,
          .columns = target.columns,
          .query = HelperNames(target.columns)
                       .format_sql_template(
                           "select {} from {} where _drumlin_stored > _drumlin_keep and "
                           "_drumlin_copy <= _drumlin_keep",
                           render_column_list(target.columns), rows.render_name())};
}

}  // namespace drumlin
