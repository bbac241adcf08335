#include <algorithm>
#include <array>

#include "adapters/postgres/binding_rules.h"
#include "common/text.h"
#include "sql/binder/bind.h"
#include "sql/binder/function_table.h"

namespace drumlin {
namespace {

using namespace function_classes;
using Category = TypeCategory;

DataType infer_first_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType& type = get_argument_type(call, 0, query);
  const bool is_untyped = call.operands.empty() || type.category == Category::Null ||
                          call.operands.front()->kind == ast::ExpressionKind::String;
  return is_untyped ? DataType() : strip_type_modifiers(type, query);
}

DataType infer_text_type(const ast::Expression& call, const BoundQuery& query) {
  const bool is_text = get_argument_type(call, 0, query).category == Category::Text;
  return is_text ? query.syntax->parse_type("text") : DataType();
}

DataType infer_extremum_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  if (type.category == Category::Text) {
    return query.syntax->parse_type("text");
  }
  return type.is_number() || type.is_date_or_timestamp() ? type : DataType();
}

DataType infer_offset_type(const ast::Expression& call, const BoundQuery& query) {
  return call.operands.size() < 3 ? infer_first_type(call, query) : DataType();
}

DataType infer_nullif_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType& type = get_argument_type(call, 0, query);
  const DataType& other = get_argument_type(call, 1, query);
  const bool needs_no_cast =
      (type.name == "text" && other.name == "text") ||
      (type.category == Category::Decimal && other.is_exact_number()) ||
      (type.category == Category::Integer && other.category == Category::Integer) ||
      (type.name == "double precision" && other.is_number());
  return needs_no_cast ? type : DataType();
}

DataType infer_array_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  return type.category == Category::List ? type : make_list_type(type);
}

DataType infer_element_type(const ast::Expression& call, const BoundQuery& query) {
  return get_element_type(infer_first_type(call, query));
}

DataType infer_sum_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  if (type.category == Category::Integer) {
    return query.syntax->parse_type(type.bits < 64 ? "bigint" : "numeric");
  }
  return type.is_number() || type.name == "interval" ? type : DataType();
}

DataType infer_average_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  if (!type.is_number()) {
    return {};
  }
  return query.syntax->parse_type(type.is_exact_number() ? "numeric" : "double precision");
}

DataType infer_number_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  return type.is_number() ? type : DataType();
}

/// For the functions that are defined only for `numeric` and `double precision`.
DataType infer_fraction_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_number_type(call, query);
  if (type.name.empty()) {
    return {};
  }
  const bool is_numeric = type.category == Category::Decimal || call.operands.size() == 2;
  return query.syntax->parse_type(is_numeric ? "numeric" : "double precision");
}

DataType infer_truncated_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType& type = get_argument_type(call, 1, query);
  if (!type.is_date_or_timestamp()) {
    return {};
  }
  const bool is_local =
      type.category == Category::Timestamp && !type.has_time_zone && call.operands.size() == 2;
  return query.syntax->parse_type(is_local ? "timestamp without time zone"
                                           : "timestamp with time zone");
}

DataType infer_series_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType first = infer_first_type(call, query);
  if (first.is_exact_number()) {
    const DataType type = strip_type_modifiers(infer_common_argument_type(call, query), query);
    return type.name == "smallint" ? DataType() : type;
  }
  const bool has_equal_bounds = first == get_argument_type(call, 1, query);
  if (has_equal_bounds && first.category == Category::Date) {
    return query.syntax->parse_type("timestamp with time zone");
  }
  return has_equal_bounds && first.category == Category::Timestamp ? first : DataType();
}

/// A stable function that depends only on settings such as the time zone counts as deterministic.
constexpr auto function_groups = std::to_array<FunctionGroup>({
    // Aggregates
    {"count regr_count", aggregate, "bigint"},
    {"bool_and bool_or every", aggregate, "boolean"},
    {"max min", aggregate, "", infer_extremum_type},
    {"bit_and bit_or bit_xor percentile_cont percentile_disc range_agg range_intersect_agg",
     aggregate},
    {"sum", summation, "", infer_sum_type},
    {"avg stddev stddev_pop stddev_samp var_pop var_samp variance", summation, "",
     infer_average_type},
    {"corr covar_pop covar_samp regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx "
     "regr_sxy regr_syy",
     summation, "double precision"},
    {"mode", tied_aggregate},
    {"any_value", ordered_aggregate, "", infer_first_type},
    {"array_agg", ordered_aggregate, "", infer_array_type},
    {"string_agg", ordered_aggregate, "", infer_text_type},
    {"json_agg json_agg_strict json_object_agg", ordered_aggregate, "json"},
    {"jsonb_agg jsonb_agg_strict jsonb_object_agg", ordered_aggregate, "jsonb"},
    {"xmlagg", ordered_aggregate},

    // Window functions
    {"dense_rank rank", ranking, "bigint"},
    {"cume_dist percent_rank", ranking, "double precision"},
    {"row_number", ordered_window, "bigint"},
    {"ntile", ordered_window, "integer"},
    {"first_value lag last_value lead nth_value", ordered_window, "", infer_offset_type},

    // Functions that depend on more than their arguments
    {"current_date", current_time, "date"},
    {"clock_timestamp now statement_timestamp transaction_timestamp", current_time,
     "timestamp with time zone"},
    {"current_time current_timestamp localtime localtimestamp timeofday", current_time},
    {"gen_random_uuid uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4 uuidv4 uuidv7",
     random_value, "uuid"},
    {"array_sample array_shuffle currval gen_random_bytes lastval nextval pg_current_xact_id "
     "random random_normal setseed setval txid_current",
     random_value},
    {"current_catalog current_database current_query current_role current_schema current_schemas "
     "current_setting current_user inet_client_addr pg_backend_pid session_user set_config version",
     session_value},

    // Scalar functions whose type depends on their arguments
    {"coalesce greatest least", scalar, "", infer_common_argument_type},
    {"nullif", scalar, "", infer_nullif_type},
    {"abs", scalar, "", infer_number_type},
    {"ceil ceiling exp floor ln log log10 round sign sqrt trunc", scalar, "", infer_fraction_type},
    {"btrim lower ltrim overlay reverse rtrim substr substring trim upper", scalar, "",
     infer_text_type},
    {"date_trunc", scalar, "", infer_truncated_type},

    // Scalar functions of a fixed type
    {"array_length array_lower array_ndims array_position array_upper ascii bit_length cardinality "
     "char_length character_length grouping json_array_length jsonb_array_length num_nonnulls "
     "num_nulls octet_length position regexp_count regexp_instr scale strpos width_bucket",
     scalar, "integer"},
    {"div extract factorial to_number trim_scale", scalar, "numeric"},
    {"acos acosd acosh asin asind asinh atan atan2 atan2d atand atanh cbrt cos cosd cosh cot cotd "
     "date_part degrees erf erfc pi radians sin sind sinh tan tand tanh",
     scalar, "double precision"},
    {"isfinite jsonb_exists jsonb_path_exists jsonb_path_match regexp_like starts_with", scalar,
     "boolean"},
    {"array_to_string chr concat concat_ws convert_from encode format initcap "
     "json_extract_path_text json_typeof jsonb_extract_path_text jsonb_pretty jsonb_typeof left "
     "lpad md5 quote_ident quote_literal quote_nullable regexp_replace regexp_substr repeat "
     "replace right rpad split_part to_char to_hex translate",
     scalar, "text"},
    {"regexp_match regexp_split_to_array string_to_array", scalar, "text[]"},
    {"convert_to decode sha224 sha256 sha384 sha512", scalar, "bytea"},
    {"date make_date to_date", scalar, "date"},
    {"make_timestamp", scalar, "timestamp without time zone"},
    {"make_timestamptz to_timestamp", scalar, "timestamp with time zone"},
    {"justify_days justify_hours justify_interval make_interval", scalar, "interval"},
    {"array_to_json json_build_array json_build_object json_extract_path json_strip_nulls "
     "row_to_json to_json",
     scalar, "json"},
    {"jsonb_build_array jsonb_build_object jsonb_extract_path jsonb_insert jsonb_path_query_array "
     "jsonb_path_query_first jsonb_set jsonb_strip_nulls to_jsonb",
     scalar, "jsonb"},

    // Scalar functions whose type is not inferred
    {"age array_append array_cat array_dims array_fill array_positions array_prepend array_remove "
     "array_replace date_add date_bin date_subtract daterange gcd get_bit get_byte hashtext "
     "int4range int8range isempty json_object jsonb_object lcm length lower_inc lower_inf "
     "make_time mod numrange pg_typeof pow power row timezone trim_array tsrange tstzrange "
     "upper_inc upper_inf",
     scalar},

    // Functions that return rows
    {"generate_series", row_source, "", infer_series_type},
    {"unnest", row_source, "", infer_element_type},
    {"generate_subscripts", row_source, "integer"},
    {"json_array_elements_text json_object_keys jsonb_array_elements_text jsonb_object_keys "
     "regexp_split_to_table string_to_table",
     row_source, "text"},
    {"regexp_matches", row_source, "text[]"},
    {"json_array_elements", row_source, "json"},
    {"jsonb_array_elements jsonb_path_query", row_source, "jsonb"},
    {"json_each json_each_text jsonb_each jsonb_each_text", row_source},
});

class PostgresFunctionCatalog final : public FunctionTable {
 public:
  PostgresFunctionCatalog() : FunctionTable(function_groups) {}

  FunctionClass classify_call(const ast::Expression& call, const BoundQuery& query) const override {
    if (call.text == "age" && call.operands.size() < 2) {
      return current_time;
    }
    const FunctionClass function = FunctionTable::classify_call(call, query);
    return function == ranking && call.call->is_within_group ? aggregate : function;
  }

  TableSchema get_table_columns(const ast::TableReference& table,
                                const BoundQuery& query) const override {
    const ast::Expression& call = *table.function;
    const Syntax& syntax = *query.syntax;
    const DataType& type = query.get_type(call);
    if (call.text.contains("_each")) {
      const std::string value_type =
          call.text.ends_with("_text") ? "text" : call.text.substr(0, call.text.find('_'));
      return {
          .columns = {syntax.make_column("key", "text"), syntax.make_column("value", value_type)}};
    }
    if (call.text.contains("_array_elements")) {
      return {.columns = {syntax.make_column("value", type)}};
    }
    // An array of a composite type is expanded to several columns.
    const bool may_be_composite =
        call.text == "unnest" && (call.operands.size() != 1 || type.category == Category::Other);
    if (may_be_composite || classify_call(call, query).kind != FunctionKind::Table) {
      return {.is_open = true};
    }
    return {.columns = {syntax.make_column(
                table.alias ? resolve_identifier(*table.alias, syntax) : call.text, type)}};
  }

  bool is_built_in_schema(std::string_view schema) const override {
    return equals_ignoring_case(schema, "pg_catalog");
  }
};

}  // namespace

const FunctionCatalog& get_postgres_function_catalog() {
  static const PostgresFunctionCatalog catalog;
  return catalog;
}

}  // namespace drumlin
