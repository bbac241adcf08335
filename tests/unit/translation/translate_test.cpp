#include "translation/translate.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "translation/operators.h"

namespace drumlin::translation {
namespace {

/// Has only the table ORDERS, in every schema.
class OrdersCatalog final : public Catalog {
 public:
  std::optional<std::vector<StoredColumn>> find_columns(const ObjectName& table) const override {
    if (table.name != "ORDERS") {
      return std::nullopt;
    }
    return std::vector<StoredColumn>{{"ID", "INTEGER"}, {"PRICE", "DECIMAL(10,2)"}};
  }
};

const Session session{.database = "DB"};

Translation translate_sql(std::string_view sql) {
  return translate_statement(sql, session, OrdersCatalog());
}

TEST(Translation, ReportsEveryRejectionWithItsSpan) {
  const std::string sql = "select parse_xml('a'), missing, 1::geography from orders";
  std::vector<std::string> reports;
  for (const Rejection& rejection : translate_sql(sql).rejections) {
    reports.push_back(
        fmt::format("{}: {}", rejection.construct,
                    sql.substr(rejection.span.begin, rejection.span.end - rejection.span.begin)));
  }
  EXPECT_EQ(reports,
            (std::vector<std::string>{"function PARSE_XML: parse_xml('a')",
                                      "unknown column: missing", "type GEOGRAPHY: geography"}));
}

TEST(Translation, AnUnknownTableCausesNoDefiniteRejection) {
  const Translation translation = translate_sql(
      "select a / b, dateadd(day, 1, c), f.value:k::int from later, lateral flatten(d) f");
  EXPECT_TRUE(
      std::ranges::contains(translation.rejections, RejectionKind::UnknownTable, &Rejection::kind));
  EXPECT_TRUE(
      std::ranges::contains(translation.rejections, RejectionKind::NeedsType, &Rejection::kind));
  EXPECT_FALSE(std::ranges::any_of(translation.rejections, &Rejection::is_definite));
}

TEST(Translation, AnUnknownTableDoesNotHideAnUnsupportedFunction) {
  EXPECT_TRUE(std::ranges::any_of(translate_sql("select parse_xml(a) from later").rejections,
                                  &Rejection::is_definite));
}

TEST(Translation, ListsTheDatabasesAndTheOutputColumns) {
  const Translation translation =
      translate_sql("select a.price / b.id as ratio from orders a, raw.s.orders b");
  EXPECT_EQ(translation.databases, (std::set<std::string>{"DB", "RAW"}));
  ASSERT_EQ(translation.columns.size(), 1);
  EXPECT_EQ(translation.columns[0].name, "RATIO");
  EXPECT_EQ(render_snowflake_type(translation.columns[0].type), "NUMBER(16,8)");
}

TEST(Translation, NestedTemplatesGrowLinearly) {
  const auto get_length = [](int depth) {
    std::string expression = "price";
    for (int level = 0; level < depth; ++level) {
      expression = fmt::format("({} / id)::varchar::boolean::int", expression);
    }
    const Translation translation = translate_sql("select " + expression + " as x from orders");
    EXPECT_TRUE(translation.rejections.empty());
    return translation.sql.size();
  };
  EXPECT_LT(get_length(12), 3 * get_length(6));
}

TEST(Translation, ASettingKeepsItsQualifiers) {
  const std::vector<ExpressionSource> sources{{.alias = "", .columns = {{"ID", "INTEGER"}}},
                                              {.alias = "DEST", .columns = {{"DAY", "DATE"}}}};
  EXPECT_EQ(translate_expressions("id, dest.day", sources, session, OrdersCatalog()).sql,
            R"("ID", "DEST"."DAY")");
}

TEST(Translation, NoPrefixOfAStatementCrashes) {
  for (const std::string_view sql :
       {"with t (n) as (select 1 union all select n + 1 from t) select * exclude id from orders "
        "sample (3 rows) pivot (sum(price) for id in (1)) p, lateral flatten(input => [1], path => "
        "'a[0]') qualify rank() over (order by $1 rows 1 preceding) = 1",
        "merge into orders t using (select 1 id) s on t.id = s.id when matched then update set "
        "price = 1 when not matched then insert (id) values (s.id)",
        "create or replace table t (a int default 1 not null, primary key (a)) cluster by (a) as "
        "select 1",
        "create function f(a int default 1) returns table (b int) language sql as 'select 1'",
        "alter table orders add column a int, b date",
        "show tables like 'a' in schema s limit 1"}) {
    for (std::size_t length = 1; length <= sql.size(); ++length) {
      const Translation translation = translate_sql(sql.substr(0, length));
      for (const Rejection& rejection : translation.rejections) {
        EXPECT_LE(rejection.span.begin, length) << sql.substr(0, length);
      }
    }
  }
}

TEST(Types, ADeclaredTypeIsRecoveredFromItsColumn) {
  for (const char* name :
       {"NUMBER(38,0)", "NUMBER(10,2)", "FLOAT", "VARCHAR", "BINARY", "BOOLEAN", "DATE", "TIME",
        "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ", "VARIANT", "ARRAY"}) {
    EXPECT_EQ(describe_stored_type(translate_type(name).value()), name);
  }
  EXPECT_EQ(describe_stored_type("SMALLINT"), "NUMBER(38,0)");
  EXPECT_EQ(translate_type("Double  Precision"), "DOUBLE");
  EXPECT_EQ(translate_type("number(2,3)"), std::nullopt);
  EXPECT_EQ(translate_type("date(3)"), std::nullopt);
}

TEST(ElementPath, HasKeysAndIndexes) {
  const std::vector<TypedSql> path = parse_element_path(R"(a."b.c"[0]['d'])").value();
  std::vector<std::string> keys;
  keys.reserve(path.size());
  for (const TypedSql& key : path) {
    keys.push_back(key.sql);
  }
  EXPECT_EQ(keys, (std::vector<std::string>{"'a'", "'b.c'", "0", "'d'"}));
  for (const char* malformed : {"a[", "a[x]", "a..b", "\"a", "a]"}) {
    EXPECT_FALSE(parse_element_path(malformed)) << malformed;
  }
}

}  // namespace
}  // namespace drumlin::translation
