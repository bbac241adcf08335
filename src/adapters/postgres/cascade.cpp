#include "adapters/postgres/cascade.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "adapters/postgres/api.h"
#include "adapters/postgres/connection.h"
#include "adapters/postgres/postgres.h"

namespace drumlin {
namespace {

/// `dropped` follows the server's rules: an object is dropped with anything that it depends on, and
/// with any of its internal parts (deptype 'i'), as a view is with its rewrite rule.
constexpr std::string_view dependents_sql =
    R"(with recursive root as ({0}), dropped(classid, objid, objsubid) as (
  select 'pg_class'::regclass::oid, oid, 0 from root
  union
  select next.* from dropped, lateral (
    select classid, objid, objsubid from pg_depend
    where refclassid = dropped.classid and refobjid = dropped.objid
      and dropped.objsubid in (0, refobjsubid)
    union all
    select refclassid, refobjid, refobjsubid from pg_depend
    where classid = dropped.classid and objid = dropped.objid and objsubid = dropped.objsubid
      and deptype = 'i'
  ) as next
  where {1} or dropped.classid <> 'pg_class'::regclass or dropped.objid = (table root)
    or (select relkind not in ('v', 'm') from pg_class where oid = dropped.objid)
), classified as materialized (
  select dropped.*, (
    select array_agg(refobjid) from pg_depend
    where classid = dropped.classid and objid = dropped.objid and deptype <> 'n'
      and (refclassid, refobjid) in (select classid, objid from dropped where objsubid = 0)
  ) as parents, case classid
    when 'pg_class'::regclass then objid
    when 'pg_constraint'::regclass then (select conrelid from pg_constraint where oid = objid)
  end as owner_oid, classid in ('pg_policy'::regclass, 'pg_publication_rel'::regclass,
    'pg_trigger'::regclass, 'pg_rewrite'::regclass) and not exists (
    select from pg_depend where classid = dropped.classid and objid = dropped.objid and deptype = 'i' offset 0
  ) as is_attachment
  from dropped where not (classid = 'pg_class'::regclass and objid = (table root))
)
select distinct object.type || ' ' || object.identity, parents is not null,
  coalesce(relkind in ('v', 'm'), false), coalesce(relkind = 'm' or not pg_has_role(relowner, 'usage'), false),
  classid = 'pg_constraint'::regclass, (select nspname from pg_namespace where oid = relnamespace), relname
from classified cross join pg_identify_object(classid, objid, objsubid) as object
left join lateral (select * from pg_class where oid = owner_oid offset 0) as owner on true
where (parents is null or (is_attachment and (table root) = any(parents)))
  and relpersistence is distinct from 't'
order by 1)";

constexpr std::string_view view_search_sql = R"(with recursive readers(oid, depth) as (
  select oid, 0 from ({}) as changed
  union
  select ev_class, depth + 1 from readers
  join pg_depend on refclassid = 'pg_class'::regclass and refobjid = readers.oid
    and classid = 'pg_rewrite'::regclass
  join pg_rewrite on pg_rewrite.oid = objid and rulename = '_RETURN' and ev_class <> readers.oid
  where depth < {}
), found as (
  select pg_class.*, depth, pg_has_role(relowner, 'usage') as is_ours,
    format('%s.%I', relnamespace::regnamespace, relname) as name,
    case relkind when 'm' then 'materialized view' else 'view' end as kind
  from (select oid, max(depth) as depth from readers group by oid) as deepest
  join pg_class using (oid)
  where relpersistence <> 't'
)
)";

std::string build_empty_query(const Columns& columns) {
  std::vector<std::string> items;
  for (const Column& column : columns) {
    items.push_back(fmt::format("null::{} as {}", column.type, column.get_quoted_name()));
  }
  return "select " + join_strings(items, ", ");
}

bool is_valid_query(Session& session, const std::string& sql) {
  try {
    session.execute_sql(sql, 0);
    return true;
  } catch (const ServerError& error) {
    if (!error.sqlstate.starts_with("42")) {
      throw;
    }
    return error.sqlstate == "42501";  // Privileges are checked only once the query has compiled.
  }
}

/// Returns the descriptions of the views that could not be re-created over `new_columns`. Nothing
/// is written: with every schema on the search path, a view's definition references relations
/// without their schema, so CTEs can substitute for them.
std::vector<std::string> find_broken_views(Session& session, const RelationChange& change,
                                           const Columns& new_columns) {
  const std::string search = build_view_search(change.relation, SearchDepth::All);
  const std::string set_path = fmt::format(
      "{}select set_config('search_path', string_agg(distinct relnamespace::regnamespace::text, "
      "', '), true) from found;\n",
      search);
  const QueryResult views = session.execute_sql(
      fmt::format("{}{}select kind || ' ' || name, relname, pg_table_is_visible(oid), is_ours, "
                  "rtrim(pg_get_viewdef(oid), ';'), depth from found order by depth, name",
                  set_path, search));
  std::vector<std::string> broken;
  std::vector<std::string> ctes;
  for (const List& view : views.rows) {
    std::string query = view[5].as_int() == 0 ? build_empty_query(new_columns) : view[4].to_str();
    const bool is_recreatable = view[3].is_truthy() || change.kind != RelationChange::Kind::Replace;
    if (view[5].as_int() > 0 &&
        !(is_recreatable &&
          is_valid_query(session, fmt::format("{}{}{} select from ({}) as probe limit 0", set_path,
                                              ctes.empty() ? "" : "with ", join_strings(ctes, ", "),
                                              query)))) {
      broken.push_back(view[0].to_str());
      query = "select";
    }
    if (view[2].is_truthy()) {
      ctes.push_back(fmt::format("{} as ({})",
                                 get_postgres_dialect().quote_identifier(view[1].to_str()), query));
    }
  }
  return broken;
}

/// Returns the dependents that `preserve_dependent_views` would not be able to preserve.
std::vector<Dependent> predict_dropped_dependents(Session& session, const RelationChange& change) {
  const bool is_replaced = change.kind == RelationChange::Kind::Replace;
  std::vector<Dependent> direct = find_dependents(session, change.relation, SearchDepth::Direct);
  const bool has_views = std::ranges::any_of(direct, &Dependent::is_view);
  const bool recreates_views = std::ranges::any_of(direct, &Dependent::needs_recreation);
  std::erase_if(direct, [&](const Dependent& object) { return object.is_view || !is_replaced; });
  if (!has_views) {
    return direct;
  }
  const Columns old_columns = session.get_columns(change.relation);
  const Columns new_columns = change.get_new_columns ? change.get_new_columns() : old_columns;
  if (!recreates_views && std::ranges::all_of(old_columns, [&](const Column& column) {
        return std::ranges::contains(new_columns, column);
      })) {
    return direct;
  }
  std::vector<Dependent> all = find_dependents(session, change.relation, SearchDepth::All);
  if (std::ranges::none_of(all, &Dependent::is_protected)) {
    return {};
  }
  const std::vector<std::string> broken = find_broken_views(session, change, new_columns);
  const bool drops_views = is_replaced && (recreates_views || !broken.empty());
  std::erase_if(all, [&](const Dependent& object) {
    return object.is_view ? !std::ranges::contains(broken, object.description)
                          : !drops_views && !std::ranges::contains(direct, object.description,
                                                                   &Dependent::description);
  });
  return all;
}

/// Throws if deleting the rows of `table` would delete or update rows of another table.
void reject_cascading_delete(Session& session, const Relation& table) {
  const Value foreign_keys =
      session
          .execute_sql(fmt::format(
              "select string_agg(format('%I of %s', conname, conrelid::regclass), ', ') "
              "from pg_constraint where confrelid = ({}) and conrelid <> confrelid "
              "and confdeltype in ('c', 'n', 'd')",
              render_oid_query(table)))
          .get_scalar();
  if (foreign_keys.has_value()) {
    throw Error(fmt::format("reloading {} would change other tables through the ON DELETE action "
                            "of these foreign keys: {}",
                            table.get_label(), foreign_keys.to_str()))
        .with_hint("drop the foreign keys, or set `meta: {drop_dependents: true}` to allow it")
        .with_code(ErrorCode::DependentObjects);
  }
}

}  // namespace

std::vector<Dependent> find_dependents(Session& session, const Relation& relation,
                                       SearchDepth depth, std::string_view setup_sql) {
  const DropPolicy& policy = session.get_drop_policy();
  const QueryResult result = session.execute_sql(
      std::string(setup_sql) +
      fmt::format(dependents_sql, render_oid_query(relation), depth == SearchDepth::All));
  std::vector<Dependent> dependents;
  for (const List& row : result.rows) {
    const bool is_attachment = row[1].is_truthy();
    const bool is_view = row[2].is_truthy();
    // The project re-creates its own views and foreign keys when it builds their models.
    const bool is_recreated =
        is_attachment ? policy.can_recreate_attachments
                      : (is_view || row[4].is_truthy()) && policy.is_project_relation &&
                            policy.is_project_relation(row[5].to_str(), row[6].to_str());
    dependents.push_back({.description = row[0].to_str(),
                          .is_view = is_view,
                          .needs_recreation = is_view && row[3].is_truthy(),
                          .is_protected = !is_recreated});
  }
  return dependents;
}

std::string build_view_search(const Relation& relation, SearchDepth depth) {
  return fmt::format(view_search_sql, render_oid_query(relation), std::to_underlying(depth));
}

void reject_cascade(const Relation& relation, std::span<const std::string> descriptions) {
  throw Error(fmt::format("changing {} would drop {} outside the project: {}", relation.get_label(),
                          format_count(std::ssize(descriptions), "dependent object"),
                          join_strings(descriptions, ", ")))
      .with_hint(
          "change or drop each one first, or set `meta: {drop_dependents: true}` to allow it")
      .with_code(ErrorCode::DependentObjects);
}

void check_cascade(Session& session, const RelationChange& change) {
  if (session.get_drop_policy().allows_any) {
    return;
  }
  if (change.kind == RelationChange::Kind::DeleteRows) {
    reject_cascading_delete(session, change.relation);
    return;
  }
  std::vector<std::string> descriptions;
  for (Dependent& object : change.kind == RelationChange::Kind::Drop
                               ? find_dependents(session, change.relation, SearchDepth::All)
                               : predict_dropped_dependents(session, change)) {
    if (object.is_protected) {
      descriptions.push_back(std::move(object.description));
    }
  }
  if (!descriptions.empty()) {
    reject_cascade(change.relation, descriptions);
  }
}

}  // namespace drumlin
