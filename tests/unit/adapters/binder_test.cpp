#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <set>

#include "adapter/dialect.h"
#include "adapters/duckdb/duckdb.h"
#include "adapters/postgres/postgres.h"
#include "adapters/snowflake/snowflake.h"
#include "common/text.h"
#include "sql/analysis/column_lineage.h"
#include "sql/analysis/logic_digest.h"
#include "sql/analysis/qualify_columns.h"
#include "sql/analysis/read_columns.h"
#include "sql/analysis/volatile_constructs.h"
#include "sql/binder/bind.h"

namespace drumlin {
namespace {

/// A query over `t(id, a, b)`, `u(id, c)` and `wide(c0, ..., c1999)`. Other tables are unknown.
struct TestQuery {
  explicit TestQuery(std::string sql, const Syntax& syntax = get_duckdb_dialect())
      : parsed(parse_query(std::move(sql), syntax).value()),
        bound(bind_query(
            parsed, syntax,
            [&](const ast::Identifiers& name) { return make_schema(name.back().name, syntax); })),
        graph(build_dependency_graph(bound)) {}

  static std::shared_ptr<TableSchema> make_schema(std::string_view table, const Syntax& syntax) {
    std::vector<std::string> names;
    if (table == "t" || table == "u") {
      names = split_string(table == "t" ? "id a b" : "id c", " ");
    }
    for (int index = 0; table == "wide" && index < 2000; ++index) {
      names.push_back(fmt::format("c{}", index));
    }
    auto schema = std::make_shared<TableSchema>();
    for (const std::string& name : names) {
      schema->columns.push_back(syntax.make_column(syntax.fold_identifier(name), "integer"));
    }
    return names.empty() ? nullptr : schema;
  }

  std::string get_table_name(std::size_t index) const {
    return bound.external_tables[index].name->back().name;
  }

  std::string format_errors() const {
    std::vector<std::string> errors;
    errors.reserve(bound.diagnostics.size());
    for (const BindingDiagnostic& error : bound.diagnostics) {
      errors.push_back(fmt::format("{} [{}] {}", get_error_code_name(error.code),
                                   parsed.tree.get_text(error.span), error.suggestion));
    }
    return std::string(trim_whitespace(join_strings(errors, "; ")));
  }

  std::string format_lineage() const {
    std::vector<std::string> columns;
    for (const std::vector<SourceColumn>& sources : trace_column_lineage(graph)) {
      std::vector<std::string> names;
      names.reserve(sources.size());
      for (const SourceColumn& source : sources) {
        names.push_back(get_table_name(source.table_index) + "." + source.name);
      }
      columns.push_back(join_strings(names, " "));
    }
    return join_strings(columns, ", ");
  }

  std::string format_reads(const std::vector<ReadColumns>& reads) const {
    std::vector<std::string> tables;
    tables.reserve(reads.size());
    for (std::size_t index = 0; index < reads.size(); ++index) {
      tables.push_back(
          fmt::format("{}({})", get_table_name(index),
                      reads[index].reads_all ? "*" : join_strings(reads[index].names, " ")));
    }
    return join_strings(tables, " ");
  }

  ParsedQuery parsed;
  BoundQuery bound;
  DependencyGraph graph;
};

using Examples = std::initializer_list<std::pair<const char*, const char*>>;

TEST(Binder, ReportsEveryErrorWithItsSpanAndASuggestion) {
  for (const auto& [sql, expected] : Examples{
           {"select idd, t.aa from t", "unknown_column [idd] id; unknown_column [aa] a"},
           {"select id from t, u", "ambiguous_column [id] t.id"},
           {"select a, b from t union select c from u", "column_count_mismatch [select c from u]"},
           {"select tt.a from t", "unknown_column [tt] t"},
           {"select 1 from t join u using (a)", "unknown_column [a] c"},
           {"select * exclude (idd) from t", "unknown_column [idd] id"},
           {"select a from t group by 2", "unknown_column [2]"},
           {"select other from t, unknown", ""},
           {"select x, y.z from t, read_csv(path), lateral (select w)", ""},
           {"select x from (pivot t on a using sum(b))", ""},
           {"select * from unknown union select 1", ""},
       }) {
    EXPECT_EQ(TestQuery(sql).format_errors(), expected) << sql;
  }
}

TEST(Binder, FollowsSnowflakesNameRules) {
  for (const auto& [sql, expected] : Examples{
           {R"(select "id", "ID", Id, t.idd, other from t, unknown)", "unknown_column [idd] ID"},
           {"select a + 1 as x, x * 2 from t where x > 0 qualify x = 1", ""},
           {"select a as x from t join u on x = c", ""},
           {"select $2, t.$1, column1, s.nextval from t, (values (1))", ""},
           {"with r as (select 1 as n union all select n + 1 from r) select n from r", ""},
           {"select level, a from t start with a = 1 connect by a = prior b", ""},
           {R"(select "'x'", id from t pivot (sum(a) for b in ('x')))", ""},
           {"select id from t, u", "ambiguous_column [id] T.ID"},
       }) {
    EXPECT_EQ(TestQuery(sql, get_snowflake_dialect()).format_errors(), expected) << sql;
  }
}

TEST(Binder, TypesSnowflakesFunctionsByTheirTranslationRules) {
  for (const auto& [call, expected] : Examples{
           {"count(*)", "NUMBER(18,0)"},
           {"sqrt(a)", "FLOAT"},
           {"date_trunc(month, a::date)", "DATE"},
           {"iff(a > 0, to_date(a), null)", "DATE"},
           {"max(a::string(3))", "VARCHAR(3)"},
           {"min_by(a, b, 2)", "ARRAY"},
           {"upper(a)", ""},
           {"sum(a)", ""},
           {"sqrt(a, b)", ""},
       }) {
    const TestQuery query(fmt::format("select {} from t", call), get_snowflake_dialect());
    EXPECT_EQ(query.bound.get_output().columns.at(0).type->name, expected) << call;
  }
}

TEST(Binder, TypesSnowflakesCastsAndPaths) {
  const TestQuery query(
      "select a::int, a::decimal(5), a::string(3), a::datetime, parse_json(a):b.c, a::timestamp, "
      "f.valu from t, lateral flatten(input => a) f",
      get_snowflake_dialect());
  std::vector<std::string> types;
  for (const OutputColumn& column : query.bound.get_output().columns) {
    types.push_back(column.type->name);
  }
  EXPECT_EQ(join_strings(types, ";"),
            "NUMBER(38,0);NUMBER(5,0);VARCHAR(3);TIMESTAMP_NTZ(9);VARIANT;;");
  EXPECT_EQ(query.format_errors(), "unknown_column [valu] VALUE");
}

TEST(Binder, ResolvesGroupKeysAndCorrelation) {
  const TestQuery query(
      "select a + 1 as x, b, (select max(c) from u where u.id = t.id) from t group by x, 2, id");
  const std::vector<GroupKey>& keys = query.bound.get_output().group_keys;
  ASSERT_EQ(keys.size(), 3);
  EXPECT_EQ(keys[0].expression, query.parsed.root->items[0].expression);
  EXPECT_EQ(query.bound.get_column(keys[1].input).name, "b");
  EXPECT_EQ(keys[1].output_index, 1);
  EXPECT_EQ(keys[2].output_index, std::nullopt);
  EXPECT_FALSE(query.bound.get_output().is_correlated);
  EXPECT_TRUE(query.bound.get_select(*query.parsed.root->items[2].expression->query).is_correlated);
  EXPECT_TRUE(query.bound.is_fully_resolved());
}

TEST(Binder, NamesATablesColumnsAsTheWarehouseDoes) {
  const auto list_names = [](const char* sql, const Syntax& syntax) {
    return join_strings(get_column_names(get_output_schema(TestQuery(sql, syntax).bound).columns),
                        " ");
  };
  EXPECT_EQ(list_names("select A, a, max(b) from t", get_duckdb_dialect()), "a a_1 max(b)");
  EXPECT_EQ(list_names("select A, max(b), 1 as X from t", get_postgres_dialect()), "a max x");
}

TEST(ColumnLineage, FollowsValuesButNotFilters) {
  for (const auto& [sql, expected] : Examples{
           {"select a + b, 1 from t where id > 0", "t.a t.b, "},
           {"with x(p) as (select a, b from t) select p as q, q + b from x", "t.a, t.a t.b"},
           {"select id, c from t full join u using (id)", "t.id u.id, u.c"},
           {"select id from t right join u using (id)", "u.id"},
           {"select sum(a) over w from t window w as (order by b)", "t.a t.b"},
           {"select a from t union select c from u", "t.a u.c"},
           {"select a from t except select c from u", "t.a"},
           {"select (select max(c) from u where id = a) from t", "u.c"},
           {"select x, y from (select *, z as y from unknown)", "unknown.x, unknown.z"},
           {"select * from t unpivot (v for n in (a, b))", "t.id, t.a t.b, t.a t.b"},
           {"with recursive r as (select a, b from t union select b, a from r) select a from r",
            "t.a t.b"},
       }) {
    EXPECT_EQ(TestQuery(sql).format_lineage(), expected) << sql;
  }
}

TEST(ReadColumns, IncludeWhateverDecidesRows) {
  for (const auto& [sql, expected] : Examples{
           {"select count(*) from t", "t()"},
           {"with x as (select * from t) select a from x where b > 0", "t(a b)"},
           {"select a from (select distinct * from t)", "t(a b id)"},
           {"select a from (select a, b from t union all select id, c from u)", "t(a) u(id)"},
           {"select a from (select a, b from t except select id, c from u)", "t(a b) u(c id)"},
           {"select a from t natural join u", "t(a id) u(id)"},
           {"select a from t where exists (select * from u where c = b)", "t(a b) u(c)"},
           {"select a from (select a, unnest([b]) as x, id from t)", "t(a b)"},
           {"select a from (select * from t order by 3 limit 1)", "t(a b)"},
           {"select a from (select a, b, max(id) from t group by all)", "t(a b)"},
           {"select hash(t) from t", "t(a b id)"},
           {"select max(columns('a')) from t", "t(a b id)"},
           {"select x from (select * from unknown) join u using (id)", "unknown(id x) u(id)"},
           {"select * from unknown", "unknown(*)"},
           {"select missing from t", "t(*)"},
       }) {
    const TestQuery query(sql);
    EXPECT_EQ(query.format_reads(find_read_columns(query.graph)), expected) << sql;
  }
  const TestQuery view("select a, b from t where id > 0");
  EXPECT_EQ(view.format_reads(find_read_columns(view.graph, std::array<std::size_t, 1>{1})),
            "t(b id)");
}

std::uint64_t compute_first_digest(const char* sql) {
  return compute_logic_digests(TestQuery(sql).graph).columns.front();
}

TEST(LogicDigest, IgnoresLayoutAliasesAndUnusedColumns) {
  const std::uint64_t digest = compute_first_digest("select a + 1 as x, b from t where id > 0");
  EXPECT_EQ(compute_first_digest("SELECT (r.A+1) y, b * 2 /**/ FROM s.t r WHERE id>0"), digest);
  EXPECT_EQ(compute_first_digest("with r as (select * from t) select a + 1 from r where id > 0"),
            digest);
}

TEST(LogicDigest, KeepsTheValueThatRecordsStore) {
  EXPECT_EQ(compute_first_digest("select case when a > 1 then sum(c::bigint) end from t "
                                 "left join u using (id) where b is null group by a"),
            0xf05beddec3ee305bU);
}

TEST(LogicDigest, ChangesWithTheValueOrTheRows) {
  std::set<std::uint64_t> digests;
  for (const char* sql : {
           "select a from t",
           "select b from t",
           "select a from unknown",
           "select distinct a from t",
           "select distinct a, b from t",
           "select a from t where b > 0",
           "select a from t where b >= 0",
           "select a from t group by a",
           "select a from t order by b limit 1",
           "select a from t order by b desc limit 1",
           "select a from t join u using (id)",
           "select a from t left join u using (id)",
           "select x.a from t x join t y on x.b = y.id",
           "select y.a from t x join t y on x.b = y.id",
           "select a from t union select c from u",
           "select a from t union all select c from u",
           "select a - b from t",
           "select b - a from t",
           "select a::date from t",
           "select a::text from t",
           "select sum(a) over (partition by b) from t",
           "select sum(a) over (order by b) from t",
           "select count(distinct a) from t",
           "select count(a) from t",
           "select (select max(a) from t i where i.id = o.b) from t o",
           "select (select max(a) from t i where i.id = i.b) from t o",
           "select list_transform([1], lambda x: list_transform([2], lambda y: x))",
           "select list_transform([1], lambda x: list_transform([2], lambda y: y))",
           "with recursive r(n) as (select 1 union select n + 1 from r where n < 3) from r",
           "with recursive r(n) as (select 1 union select n + 1 from r where n < 4) from r",
       }) {
    EXPECT_TRUE(digests.insert(compute_first_digest(sql)).second) << sql;
  }
}

TEST(VolatileConstructs, AreListedByName) {
  for (const auto& [sql, expected] : Examples{
           {"select now(), current_date, random(), my_macro(a) from t",
            "now(), current_date, random(), my_macro()"},
           {"select first(a), list(a order by b), lag(a) over (order by b) from t", "first()"},
           {"select row_number() over (), sum(a) over (rows 1 preceding) from t",
            "row_number(), sum()"},
           {"select rowid, 'now'::date, 'now' from t limit 1",
            "rowid, 'now'::date, limit without order by"},
           {"select * from 'a.csv', read_csv('b'), t tablesample (5)",
            "'a.csv', read_csv(), tablesample"},
           {"select other.lower(a), main.lower(a) from t order by a limit 1", "lower()"},
       }) {
    std::vector<std::string> names;
    for (const VolatileConstruct& construct : find_volatile_constructs(TestQuery(sql).bound)) {
      names.push_back(construct.name);
    }
    EXPECT_EQ(join_strings(names, ", "), expected) << sql;
  }
}

TEST(Analyses, HandleLongChainsWhosePathsAreExponential) {
  std::string sql = "with s0 as (select c0 as x, c1999 as y from wide)";
  for (int index = 1; index <= 5000; ++index) {
    sql += fmt::format(", s{} as (select l.x + r.y as x, l.y + r.x as y from s{} l, s{} r)", index,
                       index - 1, index - 1);
  }
  const TestQuery query(sql + " select x from s5000");
  EXPECT_EQ(query.format_lineage(), "wide.c0 wide.c1999");
  EXPECT_EQ(query.format_reads(find_read_columns(query.graph)), "wide(c0 c1999)");
  EXPECT_EQ(compute_logic_digests(query.graph).columns.size(), 1);
}

TEST(QualifyColumns, QualifiesColumnsButNotFunctionsTypesOrText) {
  const Columns columns = {{.name = "date"}, {.name = "year"}, {.name = "A b"}};
  for (const auto& [expression, expected] : Examples{
           {R"(date(date) || 'date' || "A b"::date || extract(year from date))",
            R"(date(t.date) || 'date' || t."A b"::date || extract(year from t.date))"},
           {"list_transform(year, lambda date: date)", "list_transform(t.year, lambda date: date)"},
           {"year ! !", "(select year ! !\nfrom (select t.\"year\") as _drumlin_row)"},
       }) {
    EXPECT_EQ(qualify_columns(expression, columns, "t", get_duckdb_dialect()), expected);
  }
}

}  // namespace
}  // namespace drumlin
