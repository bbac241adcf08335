#include "sql/analysis/column_volatility.h"

#include <gtest/gtest.h>

#include "adapter/dialect.h"
#include "adapters/duckdb/duckdb.h"
#include "adapters/snowflake/snowflake.h"
#include "common/text.h"

namespace drumlin {
namespace {

/// The table `raw` has the columns `id` and `stamp`. The columns of other tables are unknown.
Lineage trace_test_query(std::string_view query, const Syntax& syntax = get_duckdb_dialect()) {
  return trace_columns(std::string(query), syntax,
                       [](const std::string& table) {
                         const Lineage raw = {{.name = "id"}, {.name = "stamp"}};
                         return table == "raw" ? raw : make_unknown_lineage();
                       })
      .value();
}

/// Returns the volatile columns among the space-separated `names`.
std::string list_volatile_columns(const Lineage& lineage, std::string_view names) {
  Columns columns;
  for (std::string& name : split_string(names, " ")) {
    columns.push_back({.name = std::move(name)});
  }
  std::vector<std::string> found;
  const std::vector<Volatility> volatilities = get_column_volatilities(columns, lineage);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (volatilities[i].is_volatile()) {
      found.push_back(columns[i].name);
    }
  }
  return join_strings(found, " ");
}

struct Example {
  std::string_view query;
  std::string_view columns;
  std::string_view expected_volatile_columns;
};

const std::vector<Example>& get_examples() {
  static const std::vector<Example> all = {
      {"select id, now() a, current_date - stamp as b, uuid()::text \"C\" from raw", "id a b C",
       "a b C"},
      {"select id, 'now()' a, /* now() */ 1 as now, t.current_date c from t", "id a now c", ""},
      {"select id, count(*) n from raw where stamp < now() group by id order by random()", "id n",
       ""},
      {"select *, now() from other", "x y now()", "now()"},
      {"select current_date, * from other", "current_date x", "current_date"},
      {"select now() as a, a::date as b, id from raw", "a b id", "a b"},
      {"select now() as stamp, stamp as own from raw", "stamp own", "stamp"},
      {"with a as (select *, now() as x from t), b (y) as (select x from a) select * from b, raw",
       "y id stamp", "y"},
      {"with raw as (select now() as stamp, id from raw) select * from raw", "stamp id", "stamp"},
      {"select r.stamp as a, s.stamp as b from raw r left join (select now() stamp) s on true",
       "a b", "b"},
      {"select s.* from (raw r join (select random() x) s on true)", "x", "x"},
      {"select id, stamp from raw union all select 1, now()", "id stamp", "stamp"},
      {"select id, stamp from raw union all by name select now() stamp, 1 id", "id stamp", "stamp"},
      {"select id, stamp from raw except select 1, now()", "id stamp", ""},
      {"select * replace (now() as stamp) from raw", "id stamp", "stamp"},
      {"select * exclude (x) rename (y as z), 1 x from (select now() x, now() y, 1 w)", "z w x",
       "z"},
      {"from (select id, today: today() from raw) select id, today is distinct from null as a",
       "id a", "a"},
      {"select distinct on (id) now() + interval 1 day, (select max(now()) from raw) m, id from "
       "raw",
       "x m id", "x m"},
      {"select extract(day from stamp) a, hash(*) b from (select *, now() as day from raw)", "a b",
       "b"},
      {"select d, unnest(generate_series(1, year(now()))) y from generate_series(1, now()) t(d)",
       "d y", ""},
      {"select a, id + interval (a) day b from (select id, now() - interval '1 day' a from raw)",
       "a b", "a b"},
      {"select * from (values (1, 2), (3, random())) t(a, b)", "a b", "b"},
      {"select age(stamp) a, age(stamp, stamp) b, 'now'::date c, 'today' d from raw", "a b c d",
       "a c"},
      {"with recursive r(a, b) as (select 1, now() union all select b, b from r) select a from r",
       "a", "a"},
  };
  return all;
}

TEST(Lineage, PropagatesVolatilityOnlyToDependentColumns) {
  for (const Example& example : get_examples()) {
    EXPECT_EQ(list_volatile_columns(trace_test_query(example.query), example.columns),
              example.expected_volatile_columns)
        << example.query;
  }
}

TEST(Lineage, MarksColumnsThatDifferBetweenRenderings) {
  Lineage lineage = trace_test_query(
      "with a as (select id, '2026' as y from raw where stamp in (1)) select id, y + 1 z from a");
  mark_rendered_columns(
      lineage, trace_test_query("with a as (select id, '2027' as y from raw where stamp in (1, 2)) "
                                "select id, y + 1 z from a"));
  EXPECT_EQ(list_volatile_columns(lineage, "id z"), "z");
}

TEST(Lineage, UsesTheDialectsFunctions) {
  const Lineage lineage = trace_test_query(
      "select uuid_string() a, uuid_string('x', 'y') b, ids.nextval c, sysdate() d",
      get_snowflake_dialect());
  EXPECT_EQ(list_volatile_columns(lineage, "A B C D"), "A C D");
}

TEST(Lineage, IsAbsentForAnOpaqueQuery) {
  EXPECT_FALSE(trace_columns("select now() as first, (", get_duckdb_dialect(), nullptr));
}

}  // namespace
}  // namespace drumlin
