#include "context/values/column_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "common/error.h"
#include "common/text.h"
#include "sql/data_type.h"
#include "value/operations.h"

namespace drumlin {
namespace {

/// The fields of dbt's Column. As in dbt, the type predicates compare the whole `dtype`, so
/// `DECIMAL(6,2)` is not numeric.
struct ColumnFields {
  std::string name;
  std::string dtype;
  Value char_size = Value::make_none();
  Value precision = Value::make_none();
  Value scale = Value::make_none();
  std::string full_type_name;  ///< The type with its parameters, if `dtype` was derived from it.

  bool operator==(const ColumnFields&) const = default;

  bool has_type_in(std::initializer_list<std::string_view> types) const {
    return std::ranges::contains(types, to_lower(dtype));
  }
  bool is_string() const {
    return has_type_in({"text", "character varying", "character", "varchar"});
  }
  bool is_numeric() const { return has_type_in({"numeric", "decimal", "number"}); }
  bool is_float() const {
    return has_type_in({"real", "float", "float4", "float8", "double", "double precision"});
  }
  bool is_integer() const {
    return has_type_in({"tinyint", "smallint", "integer", "bigint", "hugeint", "utinyint",
                        "usmallint", "uinteger", "ubigint", "int1", "int2", "int4", "int8", "short",
                        "int", "signed", "long"});
  }
  bool is_number() const { return is_integer() || is_numeric() || is_float(); }
  bool is_struct() const { return to_lower(dtype).starts_with("struct"); }

  std::int64_t get_string_size() const {
    constexpr std::int64_t default_size = 256;
    if (!is_string()) {
      throw Error(fmt::format("Called string_size() on {}, which is of type {}", name, dtype));
    }
    return dtype == "text" || !char_size.has_value() ? default_size : char_size.as_int();
  }
};

std::string render_string_type(const Value& size) {
  return fmt::format("character varying({})", size.to_str());
}

std::string render_numeric_type(const std::string& type, const Value& precision,
                                const Value& scale) {
  return precision.has_value() && scale.has_value()
             ? fmt::format("{}({},{})", type, precision.to_str(), scale.to_str())
             : type;
}

std::string render_data_type(const ColumnFields& column) {
  if (!column.full_type_name.empty()) {
    return column.full_type_name;
  }
  if (column.is_string()) {
    return render_string_type(column.get_string_size());
  }
  return column.is_numeric() ? render_numeric_type(column.dtype, column.precision, column.scale)
                             : column.dtype;
}

/// Returns the fields of a type such as `STRUCT(a INTEGER, "b c" DECIMAL(6,2))`, or no columns for
/// any other type.
Columns get_struct_fields(const Dialect& dialect, const DataType& type) {
  Columns fields;
  for (std::size_t i = 0; i < type.member_names.size(); ++i) {
    fields.push_back(dialect.make_column(type.member_names[i], type.members[i]));
  }
  return fields;
}

Value make_column(const Dialect& dialect, ColumnFields fields);

Value parse_type_size(std::string_view text, const std::string& type) {
  text = trim_whitespace(text);
  std::int64_t size = 0;
  if (std::from_chars(text.begin(), text.end(), size).ptr != text.end() || text.empty()) {
    throw Error(fmt::format("Could not interpret data type \"{}\"", type));
  }
  return size;
}

Value parse_column_description(const Dialect& dialect, const Arguments& arguments) {
  const auto [name, raw] = arguments.bind_parameters("from_description", {"name", "raw_data_type"});
  const std::string& type = raw.as_string();
  const std::size_t open = type.find('(');
  ColumnFields column{.name = name.to_str(), .dtype = type.substr(0, open)};
  if (open != std::string::npos) {
    const auto sizes = split_string(type.substr(open + 1, type.find(')', open) - open - 1), ",");
    if (sizes.size() == 1) {
      column.char_size = parse_type_size(sizes[0], type);
    } else if (sizes.size() == 2) {
      column.precision = parse_type_size(sizes[0], type);
      column.scale = parse_type_size(sizes[1], type);
    }
  }
  return make_column(dialect, std::move(column));
}

/// Returns the method `name` that `api.Column` shares with its instances, or undefined.
Value get_column_class_attribute(const Dialect& dialect, std::string_view name) {
  const auto translate_type_name = [&dialect](const Value& type) {
    return dialect.translate_type(type.to_str());
  };
  if (name == "translate_type") {
    return make_function([translate_type_name](const Arguments& arguments) {
      return Value(translate_type_name(arguments.bind_parameters("translate_type", {"dtype"})[0]));
    });
  }
  if (name == "create") {
    return make_function([&dialect, translate_type_name](const Arguments& arguments) {
      const auto [column, type] = arguments.bind_parameters("create", {"name", "label_or_dtype"});
      return make_column(dialect, {.name = column.to_str(), .dtype = translate_type_name(type)});
    });
  }
  if (name == "string_type") {
    return make_function([](const Arguments& arguments) {
      return Value(render_string_type(arguments.bind_parameters("string_type", {"size"})[0]));
    });
  }
  if (name == "numeric_type") {
    return make_function([](const Arguments& arguments) {
      const auto [type, precision, scale] =
          arguments.bind_parameters("numeric_type", {"dtype", "precision", "scale"});
      return Value(render_numeric_type(type.to_str(), precision, scale));
    });
  }
  if (name == "from_description") {
    return make_function([&dialect](const Arguments& arguments) {
      return parse_column_description(dialect, arguments);
    });
  }
  return {};
}

struct TypeTest {
  std::string_view name;
  bool (ColumnFields::*predicate)() const;
};

constexpr auto type_tests = std::to_array<TypeTest>({
    {"is_string", &ColumnFields::is_string},
    {"is_number", &ColumnFields::is_number},
    {"is_numeric", &ColumnFields::is_numeric},
    {"is_float", &ColumnFields::is_float},
    {"is_integer", &ColumnFields::is_integer},
    {"is_struct", &ColumnFields::is_struct},
});

class ColumnValue final : public Object {
 public:
  ColumnValue(const Dialect& dialect, ColumnFields fields)
      : dialect_(dialect), column_(std::move(fields)) {}

  /// Returns the column with its actual type. `render_data_type` would add a default length to
  /// unbounded text.
  Column to_column() const {
    const bool has_size = column_.char_size.has_value() || column_.precision.has_value();
    return dialect_.make_column(column_.name, has_size ? render_data_type(column_) : column_.dtype);
  }

  std::string_view get_type_name() const override { return "Column"; }

  std::string to_repr() override {
    return fmt::format(
        "Column(column={}, dtype={}, char_size={}, numeric_precision={}, numeric_scale={})",
        Value(column_.name).to_repr(), Value(column_.dtype).to_repr(), column_.char_size.to_repr(),
        column_.precision.to_repr(), column_.scale.to_repr());
  }

  bool is_equal_to(const Value& other) override {
    const auto* column = other.get_if<ColumnValue>();
    return column != nullptr && column->column_ == column_;
  }
  std::size_t compute_hash() override { return std::hash<std::string>()(column_.name); }

  Value get_attribute(std::string_view name) override {
    Value value = get_column_field(name);
    return value.is_undefined() ? bind_column_method(name) : value;
  }

 private:
  Value get_column_field(std::string_view name) const {
    if (name == "name" || name == "column") {
      return column_.name;
    }
    if (name == "dtype") {
      return column_.dtype;
    }
    if (name == "data_type" || name == "expanded_data_type") {
      return render_data_type(column_);
    }
    if (name == "quoted") {
      return dialect_.quote_identifier(column_.name);
    }
    if (name == "char_size") {
      return column_.char_size;
    }
    if (name == "numeric_precision") {
      return column_.precision;
    }
    if (name == "numeric_scale") {
      return column_.scale;
    }
    return name == "fields"
               ? make_column_values(dialect_,
                                    get_struct_fields(dialect_, dialect_.parse_type(column_.dtype)))
               : Value();
  }

  Value bind_column_method(std::string_view name) {
    if (const auto* test = std::ranges::find(type_tests, name, &TypeTest::name);
        test != type_tests.end()) {
      return make_bound_method(
          [this, test](const Arguments&) { return Value((column_.*test->predicate)()); });
    }
    if (name == "string_size") {
      return make_bound_method(
          [this](const Arguments&) { return Value(column_.get_string_size()); });
    }
    if (name == "flatten") {
      return make_bound_method([this](const Arguments&) {
        return make_column_values(dialect_, flatten_structs(dialect_, {to_column()}));
      });
    }
    if (name == "literal") {
      return make_bound_method([this](const Arguments& arguments) {
        return Value(arguments.bind_parameters("literal", {"value"})[0].to_str() +
                     "::" + render_data_type(column_));
      });
    }
    if (name == "can_expand_to") {
      return make_bound_method([this](const Arguments& arguments) {
        const auto [value] = arguments.bind_parameters("can_expand_to", {"other_column"});
        const auto* other = value.get_if<ColumnValue>();
        return Value(other != nullptr && column_.is_string() && other->column_.is_string() &&
                     other->column_.get_string_size() > column_.get_string_size());
      });
    }
    return get_column_class_attribute(dialect_, name);
  }

  const Dialect& dialect_;
  ColumnFields column_;
};

Value make_column(const Dialect& dialect, ColumnFields fields) {
  return make_object<ColumnValue>(dialect, std::move(fields));
}

class ColumnClass final : public Object {
 public:
  explicit ColumnClass(const Dialect& dialect) : dialect_(dialect) {}

  std::string_view get_type_name() const override { return "type"; }
  bool is_callable() const override { return true; }
  Value get_attribute(std::string_view name) override {
    return get_column_class_attribute(dialect_, name);
  }

  Value call_object(const Arguments& arguments) override {
    const auto [name, type, size, precision, scale] = arguments.bind_parameters(
        "Column", {"column", "dtype", "char_size", "numeric_precision", "numeric_scale"}, 2);
    const auto to_value_or_none = [](const Value& value) {
      return value.has_value() ? value : Value::make_none();
    };
    return make_column(dialect_, {.name = name.to_str(),
                                  .dtype = type.to_str(),
                                  .char_size = to_value_or_none(size),
                                  .precision = to_value_or_none(precision),
                                  .scale = to_value_or_none(scale)});
  }

 private:
  const Dialect& dialect_;
};

}  // namespace

Value make_column_class(const Dialect& dialect) { return make_object<ColumnClass>(dialect); }

Columns flatten_structs(const Dialect& dialect, const Columns& columns) {
  Columns flattened;
  for (const Column& column : columns) {
    const Columns fields = flatten_structs(dialect, get_struct_fields(dialect, column.type));
    if (fields.empty()) {
      flattened.push_back(column);
    }
    for (const Column& field : fields) {
      flattened.push_back(dialect.make_column(column.name + '.' + field.name, field.type));
    }
  }
  return flattened;
}

Value make_column_value(const Dialect& dialect, const Column& column) {
  ColumnFields fields{.name = column.name, .dtype = column.type.name};
  const DataType& type = column.type;
  // For warehouses with lower-case type names, dbt reads information_schema, which reports length,
  // precision and scale separately from the type name.
  if (type.name == to_lower(type.name) &&
      (type.is_number() || type.category == TypeCategory::Text)) {
    const bool is_sized = type.name.contains('(');
    fields.full_type_name = type.name;
    fields.dtype = type.name.substr(0, type.name.find('('));
    if (type.length) {
      fields.char_size = *type.length;
    } else if (type.category == TypeCategory::Integer || is_sized) {
      fields.precision = is_sized ? type.integer_digits + type.scale : type.bits;
      fields.scale = type.scale;
    }
  }
  return make_column(dialect, std::move(fields));
}

Value make_column_values(const Dialect& dialect, const Columns& columns) {
  List values;
  values.reserve(columns.size());
  for (const Column& column : columns) {
    values.push_back(make_column_value(dialect, column));
  }
  return values;
}

Column to_column(const Dialect& dialect, const Value& value) {
  if (const auto* column = value.get_if<ColumnValue>()) {
    return column->to_column();
  }
  if (!value["name"].has_value()) {
    throw Error(fmt::format("Expected a column, but got the {} {}", value.get_type_name(),
                            value.to_repr()));
  }
  return dialect.make_column(value["name"].to_str(),
                             value["data_type"].has_value() ? value["data_type"].to_str() : "");
}

}  // namespace drumlin
