#include "context/values/table_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "common/error.h"
#include "common/text.h"
#include "context/values/mapped_sequence.h"
#include "context/values/table_output.h"
#include "value/json.h"
#include "value/operations.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

/// Returns agate's type name for `cell`, or an empty string if agate stores it as text.
std::string_view get_agate_type(const Value& cell) {
  const std::string_view type = cell.get_type_name();
  if (cell.is_bool()) {
    return "Boolean";
  }
  if (type == "int") {
    return "Integer";
  }
  if (type.ends_with("Decimal")) {
    return "Number";
  }
  if (type.ends_with("datetime")) {
    return "DateTime";
  }
  return type.ends_with("date") ? "Date" : "";
}

/// Converts a driver's value as agate does: floats become decimals, and nested values become JSON.
Value to_cell(const Value& value) {
  if (value.is_float()) {
    return make_decimal(value.to_repr());
  }
  if (value.is_list() || value.is_dict()) {
    return to_json(value);
  }
  return value.is_object() && get_agate_type(value).empty() ? Value(value.to_str()) : value;
}

bool is_less_nulls_last(const Value& left, const Value& right) {
  return !left.is_none() && (right.is_none() || compare_values(left, right) < 0);
}

Value make_string_tuple(const std::vector<std::string>& names) {
  return Value::make_tuple(List(names.begin(), names.end()));
}

Value make_agate_type_value(const TableData& table, std::size_t column) {
  return make_record(infer_agate_column_type(table, column), {});
}

List get_column_cells(const TableData& table, std::size_t column) {
  List cells;
  cells.reserve(table.rows.size());
  for (const Value& row : table.rows) {
    cells.push_back(row.as_list()[column]);
  }
  return cells;
}

class TableColumn final : public MappedSequence {
 public:
  TableColumn(const TableData& table, std::size_t index)
      : MappedSequence("Column", Value::make_tuple(get_column_cells(table, index)),
                       Value::make_none()),
        fields_{{"name", table.names[index]},
                {"index", index},
                {"data_type", make_agate_type_value(table, index)}} {}

  Value get_attribute(std::string_view name) override {
    constexpr std::array<std::string_view, 4> selections = {
        "values_distinct", "values_without_nulls", "values_sorted", "values_without_nulls_sorted"};
    if (const auto* found = std::ranges::find(selections, name); found != selections.end()) {
      return make_bound_method(
          [this, selection = *found](const Arguments&) { return select_values(selection); });
    }
    return fields_.contains(name) ? fields_.get_value(name) : MappedSequence::get_attribute(name);
  }

 private:
  Value select_values(std::string_view selection) const {
    List cells = selection.contains("distinct") ? to_list(make_set(get_values())) : get_values();
    if (selection.contains("without_nulls")) {
      std::erase_if(cells, [](const Value& cell) { return cell.is_none(); });
    }
    if (selection.contains("sorted")) {
      std::ranges::stable_sort(cells, is_less_nulls_last);
      return cells;
    }
    return Value::make_tuple(std::move(cells));
  }

  Dict fields_;
};

Value make_table(TableData data);

std::size_t resolve_column_index(const TableData& table, const Value& key) {
  const auto found = std::ranges::find(table.names, key.to_str());
  const auto index = key.is_int() ? key.as_int() : found - table.names.begin();
  if (index < 0 || std::cmp_greater_equal(index, table.names.size())) {
    throw Error(fmt::format("The table has no column {}", key.to_repr()))
        .with_hint("its columns are " + join_strings(table.names, ", "));
  }
  return static_cast<std::size_t>(index);
}

List to_key_list(const Value& key) { return key.is_list() ? key.as_list() : List{key}; }

Value make_row_value(const Value& cells, const Value& names) {
  return make_object<MappedSequence>("Row", cells, names);
}

/// Evaluates a method's `key` argument on `row`. `key` is a column, a list of columns, a function,
/// or none for the whole row.
Value evaluate_row_key(const TableData& table, const Value& row, const Value& key) {
  if (!key.has_value()) {
    return row;
  }
  if (key.is_object()) {
    return call_value(key, {.positional = {make_row_value(row, make_string_tuple(table.names))}});
  }
  if (!key.is_list()) {
    return row.as_list()[resolve_column_index(table, key)];
  }
  List cells;
  for (const Value& part : key.as_list()) {
    cells.push_back(evaluate_row_key(table, row, part));
  }
  return Value::make_tuple(std::move(cells));
}

Value project_columns(const TableData& table, const List& keys) {
  TableData projected;
  for (const Value& key : keys) {
    projected.names.push_back(table.names[resolve_column_index(table, key)]);
  }
  const Value key = keys;
  for (const Value& row : table.rows) {
    projected.rows.push_back(evaluate_row_key(table, row, key));
  }
  return make_table(std::move(projected));
}

Value call_select_method(const TableData& table, const Arguments& arguments) {
  return project_columns(table, to_key_list(arguments.bind_parameters("select", {"key"})[0]));
}

Value call_exclude_method(const TableData& table, const Arguments& arguments) {
  const List excluded = to_key_list(arguments.bind_parameters("exclude", {"key"})[0]);
  List retained(table.names.begin(), table.names.end());
  std::erase_if(retained, [&](const Value& name) { return std::ranges::contains(excluded, name); });
  return project_columns(table, retained);
}

Value call_limit_method(const TableData& table, const Arguments& arguments) {
  const auto [first, stop, step] =
      arguments.bind_parameters("limit", {"start_or_stop", "stop", "step"}, 0);
  const Value rows = stop.has_value() || step.has_value() ? get_slice(table.rows, first, stop, step)
                                                          : get_slice(table.rows, {}, first, {});
  return make_table({.names = table.names, .rows = rows.as_list()});
}

Value call_where_method(const TableData& table, const Arguments& arguments) {
  const auto [test] = arguments.bind_parameters("where", {"test"});
  TableData retained = table;
  std::erase_if(retained.rows,
                [&](const Value& row) { return !evaluate_row_key(table, row, test).is_truthy(); });
  return make_table(std::move(retained));
}

Value call_distinct_method(const TableData& table, const Arguments& arguments) {
  const auto [key] = arguments.bind_parameters("distinct", {"key"}, 0);
  TableData retained{.names = table.names};
  Dict seen;
  for (const Value& row : table.rows) {
    seen.set_value(evaluate_row_key(table, row, key), true);
    if (seen.size() > retained.rows.size()) {
      retained.rows.push_back(row);
    }
  }
  return make_table(std::move(retained));
}

Value call_order_by_method(const TableData& table, const Arguments& arguments) {
  const auto [key, reverse] = arguments.bind_parameters("order_by", {"key", "reverse"}, 1);
  TableData sorted = table;
  std::ranges::stable_sort(sorted.rows, [&](const Value& left, const Value& right) {
    return is_less_nulls_last(evaluate_row_key(table, reverse.is_truthy() ? right : left, key),
                              evaluate_row_key(table, reverse.is_truthy() ? left : right, key));
  });
  return make_table(std::move(sorted));
}

Value call_rename_method(const TableData& table, const Arguments& arguments) {
  const auto [names] = arguments.bind_parameters("rename", {"column_names"});
  TableData renamed = table;
  const List name_list = names.is_dict() ? List() : to_list(names);
  for (std::size_t index = 0; index < table.names.size(); ++index) {
    const Value name = index < name_list.size() ? name_list[index] : names[table.names[index]];
    if (name.has_value()) {
      renamed.names[index] = name.to_str();
    }
  }
  return make_table(std::move(renamed));
}

Value call_find_method(const TableData& table, const Arguments& arguments) {
  const auto [test] = arguments.bind_parameters("find", {"test"});
  const auto found = std::ranges::find_if(
      table.rows, [&](const Value& row) { return evaluate_row_key(table, row, test).is_truthy(); });
  return found == table.rows.end() ? Value::make_none()
                                   : make_row_value(*found, make_string_tuple(table.names));
}

/// Concatenates the rows of `tables` over the union of their columns. The receiver is ignored.
Value call_merge_method(const TableData& /*table*/, const Arguments& arguments) {
  const List tables = to_list(arguments.bind_parameters("merge", {"tables"})[0]);
  TableData merged;
  for (const Value& table : tables) {
    for (const std::string& name : to_table(table).names) {
      if (!std::ranges::contains(merged.names, name)) {
        merged.names.push_back(name);
      }
    }
  }
  for (const Value& table : tables) {
    const TableData& part = to_table(table);
    for (const Value& row : part.rows) {
      List cells(merged.names.size(), Value::make_none());
      for (const auto& [name, cell] : std::views::zip(part.names, row.as_list())) {
        cells[resolve_column_index(merged, name)] = cell;
      }
      merged.rows.push_back(Value::make_tuple(std::move(cells)));
    }
  }
  return make_table(std::move(merged));
}

/// Groups the rows of `table` by `key`, or by row index if `key` is none.
Dict group_rows_by_key(const TableData& table, const Value& key) {
  Dict groups;
  for (const auto& [index, row] : std::views::enumerate(table.rows)) {
    const Value label = key.has_value() ? evaluate_row_key(table, row, key) : Value(index);
    if (groups.find_value(label) == nullptr) {
      groups.set_value(label, List());
    }
    groups.find_value(label)->as_list().push_back(row);
  }
  return groups;
}

/// Performs a left or inner join. The result omits the key columns of the right table.
Value join_tables(const TableData& left, const Arguments& arguments) {
  const auto [other, left_key, right_key_argument, inner] =
      arguments.bind_parameters("join", {"right_table", "left_key", "right_key", "inner"}, 1);
  const TableData& right = to_table(other);
  const Value right_key = right_key_argument.has_value() ? right_key_argument : left_key;
  TableData joined{.names = left.names};
  List added;
  for (const std::string& name : right.names) {
    if (!std::ranges::contains(to_key_list(right_key), Value(name))) {
      added.emplace_back(name);
      joined.names.push_back(std::ranges::contains(left.names, name) ? name + "2" : name);
    }
  }
  const Dict groups = group_rows_by_key(right, right_key);
  const Value unmatched =
      inner.is_truthy() ? List()
                        : List{Value::make_tuple(List(right.names.size(), Value::make_none()))};
  for (const auto& [index, row] : std::views::enumerate(left.rows)) {
    const Value* found = groups.find_value(
        left_key.has_value() ? evaluate_row_key(left, row, left_key) : Value(index));
    for (const Value& match : (found != nullptr ? *found : unmatched).as_list()) {
      joined.rows.push_back(
          apply_operator(Operator::Add, row, evaluate_row_key(right, match, added)));
    }
  }
  return make_table(std::move(joined));
}

Value call_group_by_method(const TableData& table, const Arguments& arguments) {
  const auto [key, key_name] = arguments.bind_parameters("group_by", {"key", "key_name"}, 1);
  List labels;
  List tables;
  for (const auto& [label, rows] : group_rows_by_key(table, key)) {
    labels.push_back(label);
    tables.push_back(make_table({.names = table.names, .rows = rows.as_list()}));
  }
  return make_object<MappedSequence>("TableSet", Value::make_tuple(std::move(tables)),
                                     Value::make_tuple(std::move(labels)));
}

Value append_cells(const Value& cells, List extra_cells) {
  return apply_operator(Operator::Add, cells, Value::make_tuple(std::move(extra_cells)));
}

/// Returns the names of the key columns that a reshaped table retains.
Value get_key_column_names(const Value& key) { return key.has_value() ? to_key_list(key) : List(); }

/// Unpivots the table: returns one row for each cell of the `properties` columns.
Value call_normalize_method(const TableData& table, const Arguments& arguments) {
  const auto [key, properties, name, value] = arguments.bind_parameters(
      "normalize", {"key", "properties", "property_column", "value_column"}, 2);
  const Value retained = get_key_column_names(key);
  TableData normalized{.names = retained.as_strings()};
  normalized.names.push_back(name.has_value() ? name.to_str() : "property");
  normalized.names.push_back(value.has_value() ? value.to_str() : "value");
  for (const Value& row : table.rows) {
    for (const Value& property : to_key_list(properties)) {
      normalized.rows.push_back(append_cells(evaluate_row_key(table, row, retained),
                                             {property, evaluate_row_key(table, row, property)}));
    }
  }
  return make_table(std::move(normalized));
}

/// Returns one row for each distinct value of the `retained` columns, and one column for each
/// distinct value of `property`.
Value pivot_properties(const TableData& table, const Value& retained, const Value& property,
                       const Value& value, Value default_value) {
  if (default_value.is_undefined()) {
    const bool is_number =
        infer_agate_column_type(table, resolve_column_index(table, value)) == "Number";
    default_value = is_number ? make_decimal("0") : Value::make_none();
  }
  TableData pivoted{.names = retained.as_strings()};
  const Dict properties = group_rows_by_key(table, property);
  for (const auto& [name, rows] : properties) {
    pivoted.names.push_back(name.to_str());
  }
  for (const auto& [label, rows] : group_rows_by_key(table, retained)) {
    Dict found;
    for (const Value& row : rows.as_list()) {
      found.set_value(evaluate_row_key(table, row, property), evaluate_row_key(table, row, value));
    }
    List cells;
    for (const auto& [name, unused] : properties) {
      const Value* cell = found.find_value(name);
      cells.push_back(cell != nullptr ? *cell : default_value);
    }
    pivoted.rows.push_back(append_cells(label, std::move(cells)));
  }
  return make_table(std::move(pivoted));
}

Value call_denormalize_method(const TableData& table, const Arguments& arguments) {
  const auto [key, name, value, default_value] = arguments.bind_parameters(
      "denormalize", {"key", "property_column", "value_column", "default_value"}, 0);
  return pivot_properties(table, get_key_column_names(key),
                          name.has_value() ? name : Value("property"),
                          value.has_value() ? value : Value("value"), default_value);
}

/// Groups `table` by each of `columns` in order, and appends the row count of each group to
/// `counts`.
void count_groups(const TableData& table, std::span<const Value> columns, const Value& label,
                  List& counts) {
  if (columns.empty()) {
    counts.push_back(append_cells(label, {make_decimal(std::to_string(table.rows.size()))}));
    return;
  }
  for (const auto& [part, rows] : group_rows_by_key(table, columns.front())) {
    count_groups({.names = table.names, .rows = rows.as_list()}, columns.subspan(1),
                 append_cells(label, {part}), counts);
  }
}

/// Supports only counting, because a template cannot construct agate's other aggregations.
Value call_pivot_method(const TableData& table, const Arguments& arguments) {
  const auto [key, pivot_column, default_value] =
      arguments.bind_parameters("pivot", {"key", "pivot", "default_value"}, 0);
  List columns = get_key_column_names(key).as_list();
  if (pivot_column.has_value()) {
    columns.push_back(pivot_column);
  }
  TableData counted{.names = Value(columns).as_strings()};
  counted.names.emplace_back("Count");
  count_groups(table, columns, Value::make_tuple({}), counted.rows);
  return pivot_column.has_value() ? pivot_properties(counted, get_key_column_names(key),
                                                     pivot_column, "Count", default_value)
                                  : make_table(std::move(counted));
}

struct Method {
  std::string_view name;
  Value (*body)(const TableData&, const Arguments&);
};

constexpr auto methods = std::to_array<Method>({
    {"select", call_select_method},
    {"exclude", call_exclude_method},
    {"limit", call_limit_method},
    {"where", call_where_method},
    {"distinct", call_distinct_method},
    {"order_by", call_order_by_method},
    {"rename", call_rename_method},
    {"group_by", call_group_by_method},
    {"pivot", call_pivot_method},
    {"normalize", call_normalize_method},
    {"denormalize", call_denormalize_method},
    {"find", call_find_method},
    {"merge", call_merge_method},
    {"join", join_tables},
    {"print_table", print_table},
    {"print_structure", print_structure},
    {"print_csv", print_csv},
    {"print_json", print_json},
    {"to_csv", write_csv},
    {"to_json", write_json},
});

class TableValue final : public Object {
 public:
  explicit TableValue(TableData data)
      : data_(std::move(data)), names_(make_string_tuple(data_.names)) {}

  const TableData& get_data() const { return data_; }

  std::string_view get_type_name() const override { return "Table"; }
  std::optional<std::size_t> get_length() override { return data_.rows.size(); }
  Cursor make_cursor() override { return get_rows().as_object().make_cursor(); }
  Value get_item(const Value& key) override { return get_rows().as_object().get_item(key); }

  Value get_attribute(std::string_view name) override {
    if (name == "rows") {
      return get_rows();
    }
    if (name == "columns") {
      return get_columns();
    }
    if (name == "column_names") {
      return names_;
    }
    if (name == "row_names") {
      return Value::make_none();
    }
    if (name == "column_types") {
      List types;
      for (std::size_t index = 0; index < data_.names.size(); ++index) {
        types.push_back(make_agate_type_value(data_, index));
      }
      return Value::make_tuple(std::move(types));
    }
    const auto* found = std::ranges::find(methods, name, &Method::name);
    if (found == methods.end()) {
      return {};
    }
    return make_bound_method(
        [this, found](const Arguments& arguments) { return found->body(data_, arguments); });
  }

 private:
  const Value& get_rows() {
    if (rows_.is_undefined()) {
      List items;
      items.reserve(data_.rows.size());
      for (const Value& row : data_.rows) {
        items.push_back(make_row_value(row, names_));
      }
      rows_ = make_object<MappedSequence>("MappedSequence", Value::make_tuple(std::move(items)),
                                          Value::make_none());
    }
    return rows_;
  }

  const Value& get_columns() {
    if (columns_.is_undefined()) {
      List items;
      for (std::size_t index = 0; index < data_.names.size(); ++index) {
        items.push_back(make_object<TableColumn>(data_, index));
      }
      columns_ = make_object<MappedSequence>("MappedSequence", Value::make_tuple(std::move(items)),
                                             names_);
    }
    return columns_;
  }

  TableData data_;
  Value names_;
  Value rows_;
  Value columns_;
};

Value make_table(TableData data) { return make_object<TableValue>(std::move(data)); }

}  // namespace

Value make_table_value(QueryResult result) {
  TableData data;
  StringMap<int> name_counts;
  for (const Column& column : result.columns) {
    const int occurrence = ++name_counts[column.name];
    data.names.push_back(occurrence == 1 ? column.name
                                         : fmt::format("{}_{}", column.name, occurrence));
  }
  data.rows.reserve(result.rows.size());
  for (List& row : result.rows) {
    std::ranges::transform(row, row.begin(), to_cell);
    data.rows.push_back(Value::make_tuple(std::move(row)));
  }
  return make_table(std::move(data));
}

const TableData& to_table(const Value& table) {
  const auto* value = table.get_if<TableValue>();
  if (value == nullptr) {
    throw Error(fmt::format("Expected the result of a query, but got a {}", table.get_type_name()));
  }
  return value->get_data();
}

Value get_table_matrix(const Value& table) { return to_table(table).rows; }

std::string_view infer_agate_column_type(const TableData& table, std::size_t column) {
  for (const Value& row : table.rows) {
    if (const Value& cell = row.as_list()[column]; cell.has_value()) {
      return get_agate_type(cell).empty() ? "Text" : get_agate_type(cell);
    }
  }
  return "Integer";
}

}  // namespace drumlin
