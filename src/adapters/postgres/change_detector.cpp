#include "adapters/postgres/change_detector.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "adapter/session.h"
#include "adapters/postgres/connection.h"
#include "adapters/postgres/postgres.h"

namespace drumlin {
namespace {

/// Object ids below 16384 are those of built-in objects.
constexpr std::string_view environment_query = R"(select
  concat_ws(' ', version(), current_user, current_schemas(false),
    (select string_agg(current_setting(name, true), ' ') from unnest(array['TimeZone', 'DateStyle',
      'timezone_abbreviations', 'lc_monetary', 'lc_numeric', 'lc_time', 'transform_null_equals',
      'standard_conforming_strings', 'default_text_search_config', 'xmlbinary', 'xmloption',
      'default_tablespace', 'default_table_access_method']) as name),
    (select md5(string_agg(oid || enumlabel, ' ' order by oid)) from pg_catalog.pg_enum),
    (select md5(string_agg(concat_ws(' ', attrelid, attname, atttypid, atttypmod, attcollation), ' '
        order by attrelid, attnum))
      from pg_catalog.pg_attribute join pg_catalog.pg_class as c on c.oid = attrelid
      where relkind = 'c')),
  current_database(),
  cast(current_schemas(true) as text[]),
  array(select distinct lower(proname) from pg_catalog.pg_proc as p
    join pg_catalog.pg_namespace as n on n.oid = pronamespace
    where p.oid >= 16384 and nspname = any (current_schemas(true))),
  exists (select from pg_catalog.pg_trigger where not tgisinternal)
    or exists (select from pg_catalog.pg_event_trigger)
    or exists (select from pg_catalog.pg_inherits)
    or exists (select from pg_catalog.pg_rewrite where oid >= 16384 and ev_type <> '1')
    or exists (select from pg_catalog.pg_constraint
      where confdeltype in ('c', 'n', 'd') or confupdtype in ('c', 'n', 'd')),
  exists (select from (select oid, cast(oprcode as oid) as code from pg_catalog.pg_operator
      union all select oid, castfunc from pg_catalog.pg_cast) as defined
    join pg_catalog.pg_proc as p on p.oid = code
    where defined.oid >= 16384 and p.oid >= 16384
      and not exists (select from pg_catalog.pg_depend where objid = p.oid and deptype = 'e')))";

/// Returns one row for each column. A column's number tells it from an earlier one of its name.
/// Type 1042 is `char(n)`, and collation 100 is the database's default.
constexpr std::string_view description_query = R"(with recursive tree(oid) as (({})
  union select inhrelid from pg_catalog.pg_inherits join tree on inhparent = tree.oid),
target as materialized (select c.oid, relkind = 'v' as is_view,
  case when relkind = 'v' then pg_catalog.pg_get_viewdef(c.oid) else '' end as query,
  case when c.oid < 16384 then 'is a system catalog'
    when exists (select from tree join pg_catalog.pg_class using (oid) where relkind = 'f')
      then 'is or includes a foreign table'
    when relrowsecurity then 'has row-level security'
    when not relispopulated or relpersistence = 't' or relkind = 'S' then 'is not a stored table'
    when relkind <> 'v' and not (pg_catalog.has_table_privilege(c.oid, 'select')
      and pg_catalog.has_schema_privilege(relnamespace, 'usage')) then 'cannot be read by this role'
    when exists (select from pg_catalog.pg_attribute as a where attrelid = c.oid
      and attgenerated = 'v') then 'has a virtual column'
    else '' end as obstacle
  from pg_catalog.pg_class as c where c.oid = ({}))
select is_view, case when coalesce(attnum, 1) = min(coalesce(attnum, 1)) over () then query end,
  obstacle, attname, pg_catalog.format_type(atttypid, atttypmod),
  concat_ws(' ', attnum, atttypid, attcollation, attnotnull),
  atttypid >= 16384 or atttypid = 1042 or attcollation not in (0, 100)
from target left join pg_catalog.pg_attribute on attrelid = target.oid and attnum > 0 and not attisdropped
order by attnum)";

constexpr std::string_view properties_query = R"(select concat_ws(' ', relacl, reloptions,
  array(select indexdef from (select regexp_replace(pg_catalog.pg_get_indexdef(indexrelid), 'INDEX .* ON', '')
    from pg_catalog.pg_index where indrelid = c.oid) as indexes(indexdef) order by 1),
  array(select pg_catalog.pg_get_constraintdef(k.oid) from pg_catalog.pg_constraint as k
    where conrelid = c.oid order by 1),
  array(select objsubid || description from pg_catalog.pg_description where objoid = c.oid order by 1))
from pg_catalog.pg_class as c where oid = ({}))";

/// Every row version has the id of the transaction that wrote it, and the visible rows of a
/// committed transaction can only become fewer. So their counts identify the table's rows. Adding,
/// dropping or renaming a column writes no row version.
constexpr std::string_view stamp_query = R"(select md5(concat_ws(' ', count(*),
  sum(pg_catalog.hashtextextended(concat_ws(' ', t, x, n), 0)),
  array(select attnum || quote_ident(attname) from pg_catalog.pg_attribute
    where attrelid = ({}) and attnum > 0 order by attnum)))
from (select tableoid, xmin, count(*) from {} group by 1, 2) as versions(t, x, n))";

class PostgresChangeDetector final : public ChangeDetector {
 public:
  DetectionTraits get_traits() const override {
    return {.views_search_their_schema = false, .drops_dependent_views = true};
  }

  QueryEnvironment read_environment(Session& session) override {
    const List row = session.execute_sql(environment_query).rows.at(0);
    return {
        .settings = row[0].to_str(),
        .database = row[1].to_str(),
        .search_path = row[2].as_strings(),
        .user_functions = {std::from_range, row[3].as_strings()},
        .has_triggers = row[4].is_truthy(),
        .obstacle = row[5].is_truthy() ? "the database has user-defined operators or casts" : ""};
  }

  std::optional<StoredRelation> describe_relation(Session& session,
                                                  const Relation& relation) override {
    const std::string oid = render_oid_query(relation);
    const QueryResult found = session.execute_sql(fmt::format(description_query, oid, oid));
    if (found.rows.empty()) {
      return std::nullopt;
    }
    const List& first = found.rows.front();
    StoredRelation stored{.relation = relation.with_kind(
                              first[0].is_truthy() ? RelationKind::View : RelationKind::Table),
                          .view_query = first[1].to_str(),
                          .definition = first[1].to_str(),
                          .obstacle = first[2].to_str()};
    for (const List& row : found.rows) {
      if (!row[3].has_value()) {
        continue;
      }
      const Column& column = stored.columns.emplace_back(
          get_postgres_dialect().make_column(row[3].to_str(), row[4].to_str()));
      stored.definition +=
          fmt::format("\n{} {} {}", column.get_quoted_name(), column.type, row[5].to_str());
      if (row[6].is_truthy()) {
        stored.collated_columns.insert(column.name);
      }
    }
    return stored;
  }

  std::string read_properties(Session& session, const Relation& relation) override {
    return session.execute_sql(fmt::format(properties_query, render_oid_query(relation)))
        .get_scalar()
        .to_str();
  }

  std::string read_stamp(Session& session, const Relation& table) override {
    return session
        .execute_sql(fmt::format(stamp_query, render_oid_query(table), table.render_name()))
        .get_scalar()
        .to_str();
  }

  void lock_table(Session& session, const Relation& table) override {
    session.execute_sql(
        fmt::format("lock table {} in share row exclusive mode", table.render_name()), 0);
  }

  /// The text of a row shows what its hash functions ignore: the scale of a number, the sign of
  /// zero and the parts of an interval.
  std::string render_row_hash(const StoredRelation& /*table*/,
                              std::span<const Column> columns) const override {
    return fmt::format("pg_catalog.hashtextextended(cast(row({}) as text) collate \"C\", 0)",
                       render_column_list(columns));
  }

  std::string render_bucket(std::string_view value, const DataType& type,
                            std::uint32_t bucket_count) const override {
    std::string_view hashed_type;
    switch (type.category) {
      case TypeCategory::Integer:
        hashed_type = "bigint";
        break;
      case TypeCategory::Decimal:
        hashed_type = "numeric";
        break;
      case TypeCategory::Text:
        hashed_type = "text";
        break;
      case TypeCategory::Float:
      case TypeCategory::Date:
      case TypeCategory::Time:
      case TypeCategory::Timestamp:
        hashed_type = type.name;
        break;
      default:
        if (!std::ranges::contains(
                std::to_array<std::string_view>({"boolean", "bytea", "numeric", "uuid"}),
                type.name)) {
          return "";
        }
        hashed_type = type.name;
    }
    return fmt::format("(pg_catalog.hash_array_extended(array[cast({} as {})], 0) & {})", value,
                       hashed_type, bucket_count - 1);
  }

  std::string render_bucket_filter(std::string_view bucket, std::span<const std::uint32_t> buckets,
                                   std::uint32_t /*bucket_count*/) const override {
    return fmt::format("({} = any (cast('{{{}}}' as bigint[])))", bucket, fmt::join(buckets, ","));
  }

  /// Finds the transactions that wrote the latest rows first, which is far cheaper than a sort.
  std::string render_latest_rows(const StoredRelation& table,
                                 std::int64_t row_count) const override {
    return fmt::format(
        "select * from {0} where xmin = any (array(select x from (select x, sum(n) over (order by "
        "cast(cast(x as text) as bigint) desc) as total from (select xmin, count(*) from {0} group "
        "by 1) as versions(x, n)) as totals where total <= {1}))",
        table.relation.render_name(), row_count);
  }
};

}  // namespace

std::unique_ptr<ChangeDetector> make_postgres_change_detector() {
  return std::make_unique<PostgresChangeDetector>();
}

}  // namespace drumlin
