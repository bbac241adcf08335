#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapters/duckdb/binding_rules.h"
#include "common/text.h"
#include "sql/binder/bound_query.h"
#include "sql/binder/function_table.h"
#include "sql/portable_type.h"
#include "sql/syntax.h"

namespace drumlin {
namespace {

using namespace function_classes;
using Kind = ast::ExpressionKind;
using Category = TypeCategory;

/// Returns the type of the first argument. It is unknown for a null, which DuckDB may fold.
DataType infer_first_type(const ast::Expression& call, const BoundQuery& query) {
  const bool has_null = std::ranges::any_of(
      call.operands, [&](const auto* argument) { return is_null_constant(*argument, query); });
  return has_null || call.operands.size() > 3 ? DataType() : get_argument_type(call, 0, query);
}

/// For `min` and its kin, which return a list if they have a further argument.
template <std::size_t argument_count>
DataType infer_extremum_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  const bool has_overload = argument_count == 1 || type.category == Category::Text ||
                            type.category == Category::Date || type.name == "INTEGER" ||
                            type.name == "BIGINT" || type.name == "DOUBLE";
  return call.operands.size() == argument_count && has_overload ? type : DataType();
}

DataType infer_list_type(const ast::Expression& call, const BoundQuery& query) {
  return make_list_type(infer_first_type(call, query));
}

DataType infer_same_list_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  return type.category == Category::List ? type : DataType();
}

DataType infer_element_type(const ast::Expression& call, const BoundQuery& query) {
  const bool is_recursive = call.text == "unnest" && call.operands.size() > 1;
  return is_recursive ? DataType() : get_element_type(infer_first_type(call, query));
}

DataType infer_if_type(const ast::Expression& call, const BoundQuery& query) {
  if (call.operands.size() != 3) {
    return {};
  }
  return get_duckdb_type_rules().find_common_type(
      get_typed_values(std::span(call.operands).subspan(1), query), query);
}

DataType infer_sum_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  if (type.category == Category::Decimal) {
    return parse_portable_type(fmt::format("DECIMAL({},{})", max_decimal_digits, type.scale));
  }
  if (type.category == Category::Float) {
    return parse_portable_type("DOUBLE");
  }
  const bool is_integer = type.category == Category::Integer && type.name != "UHUGEINT";
  return is_integer || type.name == "BOOLEAN" ? parse_portable_type("HUGEINT") : DataType();
}

DataType infer_average_type(const ast::Expression& call, const BoundQuery& query) {
  return infer_first_type(call, query).is_number() ? parse_portable_type("DOUBLE") : DataType();
}

DataType infer_median_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  if (type.category == Category::Integer) {
    return parse_portable_type("DOUBLE");
  }
  return type.is_number() ? type : DataType();
}

DataType infer_number_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType type = infer_first_type(call, query);
  return type.is_number() ? type : DataType();
}

DataType infer_rounded_type(const ast::Expression& call, const BoundQuery& query) {
  DataType type = infer_number_type(call, query);
  if (type.category == Category::Integer) {
    const bool keeps_integers = call.text == "round" || call.text == "trunc";
    return keeps_integers && type.is_signed ? type : DataType();
  }
  if (type.category != Category::Decimal) {
    return type;
  }
  int scale = 0;
  if (call.operands.size() > 1) {
    const ast::Expression& digits = *call.operands[1];
    if (digits.kind != Kind::Number || digits.text.size() != 1) {
      return {};
    }
    scale = std::min(type.scale, digits.text.front() - '0');
  }
  return parse_portable_type(
      fmt::format("DECIMAL({},{})", type.integer_digits + type.scale, scale));
}

DataType infer_concat_type(const ast::Expression& call, const BoundQuery& query) {
  // A list can be concatenated only with lists, so one scalar decides.
  const bool has_scalar = std::ranges::any_of(call.operands, [&](const auto* argument) {
    const DataType& type = query.get_type(*argument);
    return (type.category == Category::Text && argument->kind != Kind::String) || type.is_number();
  });
  const bool has_only_text = std::ranges::all_of(call.operands, [&](const auto* argument) {
    return query.get_type(*argument).category == Category::Text;
  });
  return has_scalar || has_only_text ? parse_portable_type("VARCHAR") : DataType();
}

DataType infer_regexp_extract_type(const ast::Expression& call, const BoundQuery& query) {
  const bool has_names = call.operands.size() > 2 && !get_argument_type(call, 2, query).is_number();
  if (has_names) {
    return {};
  }
  return parse_portable_type(call.text == "regexp_extract" ? "VARCHAR" : "VARCHAR[]");
}

DataType infer_date_part_type(const ast::Expression& call, const BoundQuery& /*query*/) {
  constexpr auto integer_parts = std::to_array<std::string_view>(
      {"year", "quarter", "month", "week", "day", "hour", "minute", "second", "dow", "doy",
       "isodow", "isoyear", "dayofweek", "dayofyear", "decade", "century", "millisecond",
       "microsecond"});
  if (call.operands.empty() ||
      (call.operands[0]->kind != Kind::String && call.operands[0]->kind != Kind::Keyword)) {
    return {};
  }
  const std::string part = to_lower(call.operands[0]->text);
  if (part == "epoch") {
    return parse_portable_type("DOUBLE");
  }
  return std::ranges::contains(integer_parts, part) ? parse_portable_type("BIGINT") : DataType();
}

DataType infer_truncated_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType& type = get_argument_type(call, 1, query);
  if (type.category == Category::Date) {
    return parse_portable_type("TIMESTAMP");
  }
  return type.category == Category::Timestamp && type.scale == 6 ? type : DataType();
}

DataType infer_series_element_type(const ast::Expression& call, const BoundQuery& query) {
  const DataType& first = get_argument_type(call, 0, query);
  if (first.category == Category::Integer) {
    return parse_portable_type("BIGINT");
  }
  const auto is_local = [](const DataType& type) {
    return type.name == "DATE" || type.name == "TIMESTAMP";
  };
  return is_local(first) && is_local(get_argument_type(call, 1, query))
             ? parse_portable_type("TIMESTAMP")
             : DataType();
}

DataType infer_series_type(const ast::Expression& call, const BoundQuery& query) {
  return make_list_type(infer_series_element_type(call, query));
}

constexpr auto function_groups = std::to_array<FunctionGroup>({
    // Aggregates
    {"approx_count_distinct count count_star", aggregate, "BIGINT"},
    {"count_if countif", aggregate, "HUGEINT"},
    {"bool_and bool_or", aggregate, "BOOLEAN"},
    {"max min", aggregate, "", infer_extremum_type<1>},
    {"median", aggregate, "", infer_median_type},
    {"bit_and bit_or bit_xor bitstring_agg histogram histogram_exact mad quantile quantile_cont "
     "quantile_disc regr_count percentile_cont percentile_disc decimal_average",
     aggregate},
    {"sum", summation, "", infer_sum_type},
    {"avg mean", summation, "", infer_average_type},
    {"corr covar_pop covar_samp entropy favg fsum kahan_sum kurtosis kurtosis_pop product "
     "regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy sem "
     "skewness stddev stddev_pop stddev_samp sumkahan var_pop var_samp variance",
     summation, "DOUBLE"},
    {"geomean geometric_mean wavg weighted_avg", summation},
    {"arg_max arg_max_null arg_max_nulls_last arg_min arg_min_null arg_min_nulls_last argmax "
     "argmin max_by min_by",
     tied_aggregate, "", infer_extremum_type<2>},
    {"mode", tied_aggregate},
    {"any_value arbitrary first last", ordered_aggregate, "", infer_first_type},
    {"array_agg list", ordered_aggregate, "", infer_list_type},
    {"group_concat listagg string_agg", ordered_aggregate, "VARCHAR"},
    {"approx_quantile approx_top_k json_group_array json_group_object json_group_structure "
     "variant_group_array variant_group_object",
     ordered_aggregate},
    {"reservoir_quantile", {FunctionKind::Aggregate, Determinism::Random}},

    // Window functions
    {"dense_rank rank rank_dense", ranking, "BIGINT"},
    {"cume_dist percent_rank", ranking, "DOUBLE"},
    {"ntile row_number", ordered_window, "BIGINT"},
    {"fill first_value lag last_value lead nth_value", ordered_window, "", infer_first_type},

    // Functions that depend on more than their arguments
    {"current_date today", current_time, "DATE"},
    {"current_timestamp get_current_timestamp now transaction_timestamp", current_time,
     "TIMESTAMP WITH TIME ZONE"},
    {"current_localtimestamp localtimestamp", current_time, "TIMESTAMP"},
    {"ago current_localtime current_time get_current_time localtime", current_time},
    {"random", random_value, "DOUBLE"},
    {"gen_random_uuid uuid uuidv4 uuidv7", random_value, "UUID"},
    {"current_query_id current_transaction_id currval nextval setseed setval txid_current",
     random_value},
    {"current_catalog current_database current_query current_role current_schema current_user "
     "session_user user version",
     session_value, "VARCHAR"},
    {"current_connection_id current_schemas current_setting getvariable in_search_path",
     session_value},

    // Scalar functions whose type depends on their arguments
    {"coalesce greatest ifnull least", scalar, "", infer_common_argument_type},
    {"if", scalar, "", infer_if_type},
    {"nullif try", scalar, "", infer_first_type},
    {"abs", scalar, "", infer_number_type},
    {"ceil ceiling floor round trunc", scalar, "", infer_rounded_type},
    {"concat", scalar, "", infer_concat_type},
    {"regexp_extract regexp_extract_all", scalar, "", infer_regexp_extract_type},
    {"date_part datepart extract", scalar, "", infer_date_part_type},
    {"date_trunc datetrunc", scalar, "", infer_truncated_type},
    {"generate_series range", scalar, "", infer_series_type},
    {"array_extract list_element list_extract", scalar, "", infer_element_type},
    {"array_distinct array_filter array_reverse_sort array_slice array_sort filter list_distinct "
     "list_filter list_reverse_sort list_slice list_sort",
     scalar, "", infer_same_list_type},

    // Scalar functions of a fixed type
    {"array_length bit_length century char_length character_length damerau_levenshtein date_diff "
     "date_sub datediff datesub day dayofmonth dayofweek dayofyear decade editdist3 epoch_ns "
     "epoch_us era grouping grouping_id hamming hour instr isodow isoyear len length "
     "length_grapheme levenshtein microsecond millennium millisecond minute mismatches month "
     "nanosecond octet_length position quarter second strlen strpos timezone_hour timezone_minute "
     "week weekday weekofyear year yearweek",
     scalar, "BIGINT"},
    {"array_indexof array_position ascii bit_position get_bit list_indexof list_position ord "
     "unicode",
     scalar, "INTEGER"},
    {"array_unique cardinality hash list_unique parse_formatted_bytes", scalar, "UBIGINT"},
    {"sign", scalar, "TINYINT"},
    {"binom factorial", scalar, "HUGEINT"},
    {"acos acosh asin asinh atan atan2 atanh cbrt cos cosh cot degrees epoch even exp gamma "
     "jaccard jaro_similarity jaro_winkler_similarity julian lgamma ln log log10 log2 pi pow power "
     "radians sin sinh sqrt tan tanh",
     scalar, "DOUBLE"},
    {"array_contains array_has array_has_all array_has_any can_cast_implicitly contains ends_with "
     "ilike_escape isfinite isinf isnan json_contains json_valid like_escape list_contains "
     "list_has list_has_all list_has_any map_contains not_ilike_escape not_like_escape prefix "
     "regexp_full_match regexp_matches signbit starts_with struct_contains struct_has suffix "
     "variant_contains",
     scalar, "BOOLEAN"},
    {"array_to_string bar base64 bin chr concat_ws dayname decode format format_bytes "
     "formatreadabledecimalsize formatreadablesize hex json_pretty lcase left left_grapheme lower "
     "lpad ltrim md5 monthname nfc_normalize overlay parse_dirname parse_dirpath parse_filename "
     "printf regexp_escape regexp_replace replace reverse right right_grapheme rpad rtrim sha1 "
     "sha256 split_part strftime strip_accents substr substring substring_grapheme to_base "
     "to_base64 to_binary to_hex translate trim typeof ucase upper url_decode url_encode "
     "variant_typeof",
     scalar, "VARCHAR"},
    {"parse_path regexp_split_to_array split str_split str_split_regex string_split "
     "string_split_regex string_to_array struct_keys",
     scalar, "VARCHAR[]"},
    {"create_sort_key encode from_base64 from_binary from_hex unbin unhex", scalar, "BLOB"},
    {"date last_day make_date", scalar, "DATE"},
    {"make_time", scalar, "TIME"},
    {"make_timestamp make_timestamp_ms", scalar, "TIMESTAMP"},
    {"make_timestamptz to_timestamp uuid_extract_timestamp", scalar, "TIMESTAMP WITH TIME ZONE"},
    {"age normalized_interval to_centuries to_days to_decades to_hours to_microseconds "
     "to_millennia to_milliseconds to_minutes to_months to_quarters to_seconds to_weeks to_years",
     scalar, "INTERVAL"},
    {"array_to_json json_array json_deep_merge json_insert json_merge_patch json_object json_quote "
     "json_remove json_replace json_set json_strip_nulls json_structure row_to_json to_json",
     scalar, "JSON"},

    // Scalar functions whose type is not inferred. `error` counts as deterministic.
    {"add aggregate apply array_aggr array_aggregate array_append array_apply array_cat "
     "array_concat array_cosine_distance array_cosine_similarity array_cross_product "
     "array_distance array_dot_product array_grade_up array_inner_product array_intersect "
     "array_negative_dot_product array_negative_inner_product array_pop_back array_pop_front "
     "array_prepend array_push_back array_push_front array_reduce array_resize array_reverse "
     "array_select array_transform array_value array_where array_zip bit_count bitstring "
     "cast_to_type constant_or_null date_add days_in_month decimal_division divide element_at "
     "enum_code enum_first enum_last enum_range enum_range_boundary epoch_ms equi_width_bins error "
     "fdiv flatten fmod from_json from_json_strict gcd grade_up greatest_common_divisor "
     "icu_sort_key invoke json json_array_length json_exists json_extract json_extract_path "
     "json_extract_path_text json_extract_string json_keys json_merge_patch_diff json_normalize "
     "json_transform json_transform_strict json_type json_value lcm least_common_multiple "
     "list_aggr list_aggregate list_any_value list_append list_apply list_approx_count_distinct "
     "list_avg list_bit_and list_bit_or list_bit_xor list_bool_and list_bool_or list_cat "
     "list_concat list_cosine_distance list_cosine_similarity list_count list_distance "
     "list_dot_product list_entropy list_first list_grade_up list_histogram list_inner_product "
     "list_intersect list_kurtosis list_kurtosis_pop list_last list_mad list_max list_median "
     "list_min list_mode list_negative_dot_product list_negative_inner_product list_pack "
     "list_prepend list_product list_reduce list_resize list_reverse list_select list_sem "
     "list_skewness list_stddev_pop list_stddev_samp list_string_agg list_sum list_transform "
     "list_value list_var_pop list_var_samp list_where list_zip make_timestamp_ns map map_concat "
     "map_contains_entry map_contains_value map_entries map_extract map_extract_value "
     "map_from_entries map_keys map_values md5_number md5_number_lower md5_number_upper mod "
     "multiply nextafter path_join reduce remap_struct repeat replace_type round_even roundbankers "
     "row set_bit strptime struct_concat struct_extract struct_extract_at struct_indexof "
     "struct_position struct_insert "
     "struct_pack struct_update struct_values subtract switch time_bucket timezone try_strptime "
     "union_extract union_tag union_value unpack uuid_extract_version variant_array_length "
     "variant_exists variant_extract variant_extract_string variant_keys variant_normalize "
     "variant_type xor",
     scalar},

    // Functions that return rows
    {"unlist unnest", row_source, "", infer_element_type},
    {"generate_subscripts json_each json_tree regexp_split_to_table", row_source},
    {"glob parquet_metadata parquet_scan parquet_schema query query_table read_blob read_csv "
     "read_csv_auto read_duckdb read_json read_json_auto read_json_objects read_json_objects_auto "
     "read_ndjson read_ndjson_auto read_ndjson_objects read_parquet read_text sniff_csv",
     external_source},
});

bool is_series(const ast::Expression& call) {
  return call.text == "range" || call.text == "generate_series";
}

class DuckDbFunctionCatalog final : public FunctionTable {
 public:
  DuckDbFunctionCatalog() : FunctionTable(function_groups) {}

  FunctionClass classify_call(const ast::Expression& call, const BoundQuery& query) const override {
    if (call.text == "age" && call.operands.size() < 2) {
      return current_time;
    }
    return FunctionTable::classify_call(call, query);
  }

  TableSchema get_table_columns(const ast::TableReference& table,
                                const BoundQuery& query) const override {
    const ast::Expression& call = *table.function;
    if (!is_series(call) && (call.text != "unnest" || call.operands.size() != 1)) {
      return {.is_open = true};
    }
    const bool takes_alias = table.alias && table.column_aliases.empty();
    return {.columns = {query.syntax->make_column(takes_alias ? table.alias->name : call.text,
                                                  is_series(call)
                                                      ? infer_series_element_type(call, query)
                                                      : infer_element_type(call, query))}};
  }

  DataType infer_parameter_type(const ast::Expression& call, std::size_t parameter_index,
                                const BoundQuery& query) const override {
    const bool maps_elements = call.text.ends_with("transform") || call.text.ends_with("apply") ||
                               call.text.ends_with("filter");
    return maps_elements && parameter_index == 0 && call.name.size() == 1
               ? get_element_type(get_argument_type(call, 0, query))
               : DataType();
  }

  bool may_expand_to_columns(const ast::Expression& call, const BoundQuery& query) const override {
    if (call.text != "unnest" && call.text != "unlist") {
      return false;
    }
    if (call.operands.size() != 1 || call.name.size() != 1) {
      return true;
    }
    const ast::Expression& argument = *call.operands.front();
    const bool is_list_call = argument.kind == Kind::Call &&
                              (is_series(argument) || argument.text == "list_transform" ||
                               argument.text == "list_filter" || argument.text == "list_zip" ||
                               argument.text == "list_value" || argument.text == "json_keys");
    return !is_list_call && argument.kind != Kind::List && argument.kind != Kind::Comprehension &&
           query.get_type(argument).category != Category::List;
  }

  bool is_built_in_schema(std::string_view schema) const override {
    return equals_ignoring_case(schema, "main") || equals_ignoring_case(schema, "pg_catalog");
  }
};

}  // namespace

const FunctionCatalog& get_duckdb_function_catalog() {
  static const DuckDbFunctionCatalog catalog;
  return catalog;
}

}  // namespace drumlin
