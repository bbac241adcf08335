#include "adapters/snowflake/binding_rules.h"

#include <fmt/format.h>

#include <array>

#include "sql/binder/bound_query.h"
#include "sql/binder/type_spelling.h"
#include "sql/syntax.h"

namespace drumlin {
namespace {

/// The columns of streams, `changes`, stages and external tables.
constexpr auto pseudo_columns = std::to_array<PseudoColumn>({
    {.name = "METADATA$ACTION"},
    {.name = "METADATA$ISUPDATE"},
    {.name = "METADATA$ROW_ID"},
    {.name = "METADATA$ROW_LAST_COMMIT_TIME"},
    {.name = "METADATA$FILENAME"},
    {.name = "METADATA$FILE_ROW_NUMBER"},
    {.name = "METADATA$FILE_CONTENT_KEY"},
    {.name = "METADATA$FILE_LAST_MODIFIED"},
    {.name = "METADATA$START_SCAN_TIME"},
    {.name = "METADATA$EXTERNAL_TABLE_PARTITION"},
});

/// `timestamp` is absent, because a session parameter decides its meaning.
constexpr auto type_spellings = std::to_array<TypeSpellings>({
    {"NUMBER(38,0)", "number,decimal,dec,numeric,int,integer,bigint,smallint,tinyint,byteint"},
    {"FLOAT", "float,float4,float8,double,double precision,real"},
    {"VARCHAR", "varchar,string,text"},
    {"BOOLEAN", "boolean"},
    {"DATE", "date"},
    {"TIME(9)", "time"},
    {"TIMESTAMP_NTZ(9)", "timestamp_ntz,timestampntz,datetime,timestamp without time zone"},
    {"TIMESTAMP_LTZ(9)", "timestamp_ltz,timestampltz,timestamp with local time zone"},
    {"TIMESTAMP_TZ(9)", "timestamp_tz,timestamptz,timestamp with time zone"},
    {"VARIANT", "variant"},
    {"OBJECT", "object"},
    {"ARRAY", "array"},
});

/// Types casts and paths. The types of literals and of arithmetic stay unknown.
class SnowflakeTypeRules final : public TypeRules {
 public:
  DataType resolve_type_name(std::string_view type_name, const BoundQuery& query) const override {
    const WrittenType written = split_type_name(type_name);
    const std::string_view name =
        written.is_list ? "" : find_canonical_type(type_spellings, written.name);
    if (written.sizes.empty() || name.empty() || name == "FLOAT") {
      return query.syntax->parse_type(name);
    }
    const std::string scale =
        name.starts_with("NUMBER")
            ? fmt::format(",{}", written.sizes.size() > 1 ? written.sizes[1] : 0)
            : "";
    return query.syntax->parse_type(
        fmt::format("{}({}{})", name.substr(0, name.find('(')), written.sizes[0], scale));
  }

  DataType infer_member_type(const ast::Expression& access,
                             const BoundQuery& query) const override {
    const std::string& name = query.get_type(*access.operands.front()).name;
    const bool is_semi_structured = name == "VARIANT" || name == "OBJECT" || name == "ARRAY";
    return is_semi_structured ? query.syntax->parse_type("VARIANT") : DataType();
  }
};

class SnowflakeBindingRules final : public BindingRules {
 public:
  NameRules get_name_rules() const override {
    return {.may_ignore_case = true,
            .aliases_in_select = AliasVisibility::AfterColumns,
            .aliases_in_where = AliasVisibility::AfterColumns,
            .aliases_in_having = AliasVisibility::AfterColumns,
            .aliases_in_order_by = AliasVisibility::BeforeColumns,
            .has_forward_aliases = true,
            .has_implicit_recursion = true,
            .rejects_ambiguous_columns = false,
            .has_sequence_columns = true,
            .quotes_pivot_names = true,
            .values_column_prefix = "COLUMN",
            .position_prefix = '$',
            .pseudo_columns = pseudo_columns};
  }

  const TypeRules& get_type_rules() const override {
    static const SnowflakeTypeRules rules;
    return rules;
  }

  const FunctionCatalog& get_function_catalog() const override {
    return get_snowflake_function_catalog();
  }
};

}  // namespace

const BindingRules& get_snowflake_binding_rules() {
  static const SnowflakeBindingRules rules;
  return rules;
}

}  // namespace drumlin
