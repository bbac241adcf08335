#include "maintenance/maintenance_plan.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "adapter/dialect.h"
#include "adapters/duckdb/duckdb.h"
#include "common/text.h"
#include "maintenance/cost_model.h"
#include "sql/binder/bind.h"

namespace drumlin::maintenance {
namespace {

const std::map<std::string, std::string> table_columns = {
    {"orders", "id integer, customer_id integer, placed_at timestamp, amount double, code varchar"},
    {"lines", "order_id bigint, part_id integer, quantity integer"},
    {"customers", "id integer, region_id integer, name varchar, email varchar"},
    {"regions", "id integer, region varchar"}};
const std::map<std::string, std::string> view_queries = {
    {"stg_orders",
     "with source as (select * from orders) select id as order_id, amount from source"},
    {"latest_orders",
     "select * from orders qualify row_number() over (partition by id order by placed_at) = 1"}};

std::shared_ptr<const ResolvedQuery> resolve_query(const std::string& sql);

ResolvedRelation resolve_relation(const std::string& name) {
  const Dialect& dialect = get_duckdb_dialect();
  StoredRelation stored{.relation = {.identifier = name}};
  std::shared_ptr<const ResolvedQuery> view;
  if (view_queries.contains(name)) {
    view = resolve_query(view_queries.at(name));
    stored.columns = get_output_schema(view->bound).columns;
  } else {
    for (const std::string& definition : split_string(table_columns.at(name), ", ")) {
      const std::vector<std::string> words = split_string(definition, " ");
      stored.columns.push_back(
          dialect.make_column(words[0], dialect.parse_type(to_upper(words[1]))));
    }
  }
  if (name == "customers") {
    stored.collated_columns = {"email"};
  }
  return {.stored = std::make_shared<StoredRelation>(std::move(stored)), .view = std::move(view)};
}

std::shared_ptr<const ResolvedQuery> resolve_query(const std::string& sql) {
  auto query = std::make_shared<ResolvedQuery>();
  query->parsed = parse_query(sql, get_duckdb_dialect()).value();
  query->bound = bind_query(query->parsed, get_duckdb_dialect(), [](const ast::Identifiers& name) {
    return std::make_shared<TableSchema>(resolve_relation(name.back().name).stored->columns);
  });
  EXPECT_TRUE(query->bound.is_fully_resolved()) << sql;
  for (const ExternalTable& table : query->bound.external_tables) {
    query->relations.push_back(resolve_relation(table.name->back().name));
  }
  return query;
}

/// Returns `TABLE(COLUMNS) > LOOKED_UP_TABLE > KEY` for each path, and `TABLE: OBSTACLE` for each
/// untraced table.
std::string describe_plan(const std::string& sql) {
  const auto query = resolve_query(sql);
  const MaintenancePlan plan(*query);
  if (!plan.get_obstacle().empty()) {
    return plan.get_obstacle();
  }
  std::set<std::string> lines;
  for (const KeyPath& path : plan.get_paths()) {
    std::string line =
        fmt::format("{}({})", path.request.table->relation.identifier,
                    path.starts_from_null_row ? "null" : join_strings(path.request.columns, ", "));
    for (const KeyPath::Step& step : path.steps) {
      line += " > " + replace_substrings(step.table, "\"", "") + (step.adds_null_row ? "?" : "");
    }
    std::vector<std::string> key;
    key.reserve(path.outputs.size());
    for (const std::size_t output : path.outputs) {
      key.emplace_back(query->bound.get_output().columns[output].name);
    }
    lines.insert(line + " > " + join_strings(key, ", ") +
                 (path.tie_checks.empty() ? "" : " (ties)"));
  }
  for (const UntracedTable& untraced : plan.get_untraced_tables()) {
    lines.insert(untraced.table->relation.identifier + ": " + untraced.obstacle);
  }
  return join_strings(std::vector(lines.begin(), lines.end()), "; ");
}

/// Returns the tables whose scans are restricted by a key of the first output column, in text
/// order.
std::string list_restricted_scans(const std::string& sql, bool has_null_key = false) {
  const auto query = resolve_query(sql);
  const std::string restricted = MaintenancePlan(*query).render_restricted_query(
      {.outputs = {0}, .has_nulls = {has_null_key}, .table = "keys"});
  EXPECT_TRUE(parse_query(restricted, get_duckdb_dialect()).has_value()) << restricted;
  std::vector<std::string> tables;
  for (const std::string& piece : split_string(restricted, "(select * from \"")) {
    if (const std::size_t end = piece.find('"');
        end != std::string::npos && piece.substr(end).starts_with("\" as _drumlin_scan where")) {
      tables.push_back(piece.substr(0, end));
    }
  }
  return join_strings(tables, " ");
}

TEST(MaintenancePlan, TracesProjectionsThroughViewsAndCtes) {
  EXPECT_EQ(describe_plan("with o as (select * from stg_orders) select * from o where amount > 1"),
            "orders(id) > order_id");
  EXPECT_EQ(describe_plan("select code, placed_at from orders"),
            "orders(placed_at, code) > placed_at, code");
}

TEST(MaintenancePlan, TracesGroupKeysThroughExpressions) {
  const std::string sql =
      "select date_trunc('month', placed_at)::date as month, median(amount) from orders "
      "group by DATE_TRUNC('month', placed_at) having count(*) > 1";
  const auto query = resolve_query(sql);
  const MaintenancePlan plan(*query);
  ASSERT_EQ(plan.get_paths().size(), 1U);
  EXPECT_EQ(plan.get_paths()[0].request.bucket_expression,
            R"(( ( date_trunc('month',"placed_at"))::date ))");
  EXPECT_EQ(describe_plan(sql), "orders(placed_at) > month");
}

TEST(MaintenancePlan, ReachesAKeyThroughJoinColumns) {
  EXPECT_EQ(
      describe_plan("select o.id, sum(quantity) from orders o, lines l, customers c, regions r "
                    "where o.id = l.order_id and c.id = o.customer_id and r.id = c.region_id "
                    "group by 1"),
      "customers(id) > orders > id; lines(order_id) > id; orders(id) > id; "
      "regions(id) > customers > orders > id");
}

TEST(MaintenancePlan, PrefersThePreservedSideOfAnOuterJoin) {
  EXPECT_EQ(describe_plan("select c.name, o.id from customers c left join orders o "
                          "on o.customer_id = c.id"),
            "customers(name) > name; orders(customer_id) > customers > name");
}

TEST(MaintenancePlan, TracesTheMergedKeyOfFullJoins) {
  EXPECT_EQ(describe_plan("select id, amount, name from orders full join customers using (id)"),
            "customers(id) > id; orders(id) > id");
  EXPECT_EQ(describe_plan("select coalesce(o.id, c.id, r.id) as id from orders o "
                          "full join customers c on o.id = c.id "
                          "full join regions r on r.id = coalesce(o.id, c.id)"),
            "customers(id) > id; orders(id) > id; regions(id) > id");
}

TEST(MaintenancePlan, CoversEachCaseOfAFullJoinOrAUnion) {
  EXPECT_EQ(
      describe_plan("select l.order_id, o.id from lines l full join orders o on order_id = id"),
      "lines(order_id) > id; lines(order_id) > order_id; orders(id) > id; orders(id) > order_id");
  EXPECT_EQ(describe_plan("select u.id, count(region) from regions r join "
                          "(select id, region_id from customers union all "
                          "select id, customer_id from orders) u on u.region_id = r.id group by 1"),
            "customers(id) > id; orders(id) > id; regions(id) > customers > id; "
            "regions(id) > orders > id");
}

TEST(MaintenancePlan, AddsANullKeyForAChangedOptionalSide) {
  EXPECT_EQ(describe_plan("select customer_id, sum(quantity) from lines left join orders "
                          "on order_id = id group by 1"),
            "lines(order_id) > orders? > customer_id; orders(customer_id) > customer_id; "
            "orders(null) > customer_id");
}

TEST(MaintenancePlan, AvoidsLookupsThatDependOnEachOther) {
  EXPECT_EQ(describe_plan("select l.part_id, o.customer_id from lines l full join orders o "
                          "on l.order_id = o.id"),
            "lines(order_id) > orders > customer_id; lines(part_id) > part_id; "
            "orders(customer_id) > customer_id; orders(null) > customer_id");
}

TEST(MaintenancePlan, ExtendsChangesToWholeWindowPartitions) {
  EXPECT_EQ(describe_plan("select * from latest_orders"), "orders(id) > id");
  EXPECT_EQ(describe_plan("select customer_id, count(*) from latest_orders group by 1"),
            "orders(customer_id) > customer_id (ties); orders(id) > orders > customer_id (ties)");
}

TEST(MaintenancePlan, IsolatesAnUntracedInput) {
  EXPECT_EQ(describe_plan("select * from orders where id not in (select order_id from lines)"),
            "lines: a `not in` subquery; orders(id) > id");
  EXPECT_EQ(
      describe_plan("select id, total from orders, (select sum(quantity) as total from lines)"),
      "lines: an aggregate without group by; orders(id) > id");
  EXPECT_EQ(describe_plan("select * from orders o where not exists "
                          "(select 1 from lines where order_id = o.id)"),
            "lines(order_id) > id; orders(id) > id");
}

TEST(MaintenancePlan, NamesTheObstacle) {
  for (const auto& [sql, obstacle] : std::map<std::string, std::string>{
           {"select * from orders order by id", "a top-level order by"},
           {"select * from (select * from orders order by id limit 3)", "limit"},
           {"select count(*) from orders", "an aggregate without group by"},
           {"select count(*) from orders group by id", "group by whose keys are not selected"},
           {"select code, count(*) from orders group by rollup(code)", "rollup"},
           {"select id, rank() over (order by amount) from orders",
            "a window without partition by, in rank()"},
           {"select email, count(*) from customers group by email",
            "group by whose keys cannot be traced"},
           {"select cast(amount as varchar), count(*) from orders group by amount",
            "group by whose keys are not selected"},
           {"with recursive r as (select id from orders union all select id + 1 from r where id < "
            "9) "
            "select * from r",
            "a recursive CTE"},
           {"select * from orders where amount > (select avg(amount) from orders)",
            "an aggregate without group by"}}) {
    EXPECT_EQ(describe_plan(sql), obstacle) << sql;
  }
}

TEST(MaintenancePlan, NeverSplitsThePartitionOfAnOrderDependentAggregate) {
  EXPECT_EQ(describe_plan("select l.part_id, o.code from lines l join "
                          "(select id, any_value(code) as code from orders group by id) o "
                          "on o.id = l.order_id"),
            "possible ties in any_value()");
}

TEST(RestrictedQuery, RestrictsEveryScanThatHasTheKey) {
  EXPECT_EQ(
      list_restricted_scans("select o.order_id from stg_orders o left join "
                            "(select order_id, count(*) from lines group by 1) using (order_id)"),
      "orders lines");
  EXPECT_EQ(list_restricted_scans("select id from orders union all select order_id from lines"),
            "orders lines");
}

TEST(RestrictedQuery, RestrictsEachUseOfACteSeparately) {
  EXPECT_EQ(list_restricted_scans("with o as (select * from orders) select a.id from o a "
                                  "join o b on a.code = b.code"),
            "orders");
}

TEST(RestrictedQuery, RestrictsAnAggregateByJoinKeys) {
  EXPECT_EQ(list_restricted_scans("select customer_id, n from orders left join "
                                  "(select order_id, count(*) as n from lines group by 1) "
                                  "on order_id = id"),
            "orders lines");
}

TEST(RestrictedQuery, KeepsTheRowsThatCanMakeAKeyNull) {
  const std::string sql = "select c.name from orders o left join customers c on c.id = customer_id";
  EXPECT_EQ(list_restricted_scans(sql), "customers");
  EXPECT_EQ(list_restricted_scans(sql, true), "");
}

TEST(RestrictedQuery, KeepsWholeWindowPartitions) {
  EXPECT_EQ(list_restricted_scans("select id from latest_orders"), "orders");
  EXPECT_EQ(list_restricted_scans("select customer_id from latest_orders"), "");
}

TEST(CostModel, RebuildsSmallOrMostlyAffectedTables) {
  EXPECT_FALSE(is_maintenance_cheaper({.input_row_count = 100, .stored_row_count = 100}, 0.01));
  const TableSizes projection{.input_row_count = 1'000'000, .stored_row_count = 1'000'000};
  EXPECT_TRUE(is_maintenance_cheaper(projection, 0.01));
  EXPECT_FALSE(is_maintenance_cheaper(projection, 0.4));
  EXPECT_TRUE(is_maintenance_cheaper({.input_row_count = 1'000'000, .stored_row_count = 900}, 0.4));
}

}  // namespace
}  // namespace drumlin::maintenance
