#include "adapters/postgres/dependents.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <ranges>
#include <thread>

#include "adapters/postgres/api.h"
#include "adapters/postgres/cascade.h"
#include "common/log.h"

namespace drumlin {
namespace {

/// Unlike `lock table`, `alter table ... owner to` locks any kind of relation, and does not lock
/// the relations that a view reads. The order matches that in which a query acquires its locks.
constexpr std::string_view locks_sql =
    R"(select string_agg(format('alter table %s owner to %s', name, relowner::regrole), '; '
  order by depth desc, name) from found where is_ours)";

/// Builds a query with a view's columns that reads no table. Null if a column has a composite type.
constexpr std::string_view placeholder_query_sql = R"((
  select case when relkind = 'v' and bool_and(own.typtype <> 'c' and item.typtype is distinct from 'c')
    then 'select ' || string_agg(format('null::%s%s as %I', format_type(atttypid, atttypmod),
      ' collate ' || nullif(attcollation, own.typcollation)::regcollation, attname), ', ' order by attnum) end
  from pg_attribute join pg_type as own on own.oid = atttypid
  left join pg_type as item on item.oid = own.typelem
  where attrelid = found.oid and attnum > 0))";

/// Builds the statements that restore a re-created view's owner, grants, comments, indexes,
/// triggers, rules and data.
constexpr std::string_view restore_properties_sql =
    R"((select string_agg(statement, E';\n' order by turn) from (
  select 1, format('revoke all on %s from %s', name,
    case grantee when 0 then 'public' else grantee::regrole::text end)
  from pg_default_acl, aclexplode(defaclacl)
  where defaclobjtype = 'r' and pg_get_userbyid(defaclrole) = current_user and grantee <> defaclrole
  union all
  select 2, format('alter table %s owner to %s', name, relowner::regrole)
  union all
  select 3, format('grant %s %s on %s to %s %s', privilege_type, columns, name,
    case grantee when 0 then 'public' else grantee::regrole::text end,
    case when is_grantable then 'with grant option' end)
  from (select relacl as acl, null as columns union all
    select attacl, format('(%I)', attname) from pg_attribute where attrelid = found.oid) as held,
    aclexplode(acl)
  where grantee <> relowner
  union all
  select 4, format('comment on %s is %L', case objsubid when 0 then kind || ' ' || name
    else format('column %s.%I', name, attname) end, description)
  from pg_description left join pg_attribute on attrelid = objoid and attnum = objsubid
  where classoid = 'pg_class'::regclass and objoid = found.oid
  union all
  select 5, pg_get_indexdef(indexrelid) from pg_index where indrelid = found.oid
  union all
  select 5, pg_get_triggerdef(oid) from pg_trigger where tgrelid = found.oid
  union all
  select 5, pg_get_ruledef(oid) from pg_rewrite where ev_class = found.oid and rulename <> '_RETURN'
  union all
  select 6, 'refresh materialized view ' || name where relkind = 'm' and relispopulated
) as belongings(turn, statement)))";

struct View {
  std::string kind;
  std::string name;
  bool is_owned = false;
  std::string options;
  std::string query;
  std::string extra_sql;  ///< The value of `extra_expression` for this view; empty if it is null.

  std::string render_replace(std::string_view body) const {
    return fmt::format("create or replace view {}{} as {};\n", name, options, body);
  }

  std::string render_create() const {
    return fmt::format("create {} {}{} as {}{};\n{}", kind, name, options, query,
                       kind == "view" ? "" : " with no data", extra_sql);
  }
};

/// Whether the server rejected the statement itself, as opposed to failing for a transient reason.
bool is_statement_rejection(const ServerError& error) {
  return std::ranges::contains(std::to_array<std::string_view>({"0A", "22", "23", "42", "55"}),
                               std::string_view(error.sqlstate).substr(0, 2)) &&
         error.sqlstate != "55P03";
}

class ViewRebinder {
 public:
  ViewRebinder(Session& session, const Relation& relation, const std::function<void()>& change)
      : session_(session), relation_(relation), change_(change) {}

  /// Waiting for one lock while holding others could deadlock with a query or another node. After a
  /// lock timeout, this releases all locks and retries with a doubled timeout. The last attempt
  /// uses the user's `lock_timeout`.
  void apply_change() {
    constexpr int timed_attempts = 8;
    session_.execute_sql(
        "select set_config('drumlin.lock_timeout', current_setting('lock_timeout'), true); "
        "savepoint drumlin_change");
    for (int attempt = 0;; ++attempt) {
      lock_timeout_ms_ = attempt < timed_attempts ? 100 << attempt : 0;
      try {
        if (!rebind_views_in_place()) {
          rollback_to_savepoint();
          recreate_views();
        }
        record_dropped_objects();
        break;
      } catch (const ServerError& error) {
        const bool is_contention =
            error.sqlstate == "55P03" || error.sqlstate == "40P01" ||
            (is_listing_views_ && (is_statement_rejection(error) || error.sqlstate == "XX000"));
        if (!is_contention || attempt == timed_attempts) {
          throw;
        }
        rollback_to_savepoint();
        std::this_thread::sleep_for(std::chrono::milliseconds(std::random_device()() % 50));
      }
    }
    session_.execute_sql(
        "select set_config('lock_timeout', current_setting('drumlin.lock_timeout'), true); "
        "release savepoint drumlin_change");
    report_dropped_objects();
  }

 private:
  struct DroppedObject {
    std::string description;
    std::string reason;  ///< Set only for a view, whose definition is then in the log.
  };

  void rollback_to_savepoint() {
    session_.execute_sql("rollback to savepoint drumlin_change");
    dropped_.clear();
  }

  bool is_protected(const std::string& description) const {
    const auto found = std::ranges::find(dependents_, description, &Dependent::description);
    return found == dependents_.end() || found->is_protected;
  }

  /// Adds the protected objects that no longer depend on the relation to `dropped_`.
  void record_dropped_objects() {
    if (std::ranges::none_of(dependents_, &Dependent::is_protected)) {
      return;
    }
    const std::vector<Dependent> remaining = find_dependents(session_, relation_, depth_);
    for (const Dependent& object : dependents_) {
      if (object.is_protected &&
          !std::ranges::contains(remaining, object.description, &Dependent::description) &&
          !std::ranges::contains(dropped_, object.description, &DroppedObject::description)) {
        dropped_.push_back({.description = object.description});
      }
    }
  }

  /// Throws if the drop policy protects a dropped object, so that the transaction rolls back.
  void report_dropped_objects() const {
    std::vector<std::string> rejected;
    for (const auto& [description, reason] : dropped_) {
      if (!session_.get_drop_policy().allows_any && is_protected(description)) {
        rejected.push_back(reason.empty() ? description
                                          : fmt::format("{} ({})", description, reason));
      }
    }
    if (!rejected.empty()) {
      reject_cascade(relation_, rejected);
    }
    for (const auto& [description, reason] : dropped_) {
      emit_event(
          {.level = Level::Warn,
           .name = "AdapterEventWarning",
           .message = fmt::format(
               "Changing {} drops the {}{}.", relation_.get_label(), description,
               reason.empty() ? "" : fmt::format(": {}. Its definition is in the log", reason))});
    }
  }

  /// Locks the relation and its views, and only then reads `dependents_` and the views, shallowest
  /// first. Throws if a view is dropped concurrently.
  std::vector<View> lock_and_list_views(SearchDepth depth, std::string_view extra_expression) {
    is_listing_views_ = true;
    depth_ = depth;
    const std::string view_search = build_view_search(relation_, depth);
    const std::string set_timeout_sql =
        lock_timeout_ms_ > 0
            ? fmt::format("select set_config('lock_timeout', '{}', true);\n", lock_timeout_ms_)
            : "";
    const Value locks =
        session_.execute_sql(fmt::format("{}{}{}", set_timeout_sql, view_search, locks_sql))
            .get_scalar();
    dependents_ = find_dependents(session_, relation_, depth,
                                  locks.has_value() ? locks.to_str() + ";\n" : "");
    const QueryResult result =
        std::ranges::none_of(dependents_, &Dependent::is_view)
            ? QueryResult()
            : session_.execute_sql(fmt::format(
                  "{}select kind, name, is_ours, coalesce(' with (' || "
                  "array_to_string(reloptions, ', ') || ')', ''), rtrim(pg_get_viewdef(oid), ';'), "
                  "coalesce({}, '')\nfrom found where depth > 0 order by depth, name",
                  view_search, extra_expression));
    is_listing_views_ = false;
    std::vector<View> views;
    for (const List& row : result.rows) {
      if (row[4].has_value()) {
        views.push_back({.kind = row[0].to_str(),
                         .name = row[1].to_str(),
                         .is_owned = row[2].is_truthy(),
                         .options = row[3].to_str(),
                         .query = row[4].to_str(),
                         .extra_sql = row[5].to_str()});
      }
    }
    return views;
  }

  /// Replaces the definitions of only the direct dependent views, which keep their OIDs. Returns
  /// false if one is materialized or its column types change.
  bool rebind_views_in_place() {
    std::string detach;
    std::string attach;
    for (const View& view : lock_and_list_views(SearchDepth::Direct, placeholder_query_sql)) {
      if (!view.is_owned || view.extra_sql.empty()) {
        return false;
      }
      detach += view.render_replace(view.extra_sql);
      attach += view.render_replace(view.query);
    }
    if (try_execute_sql(detach)) {
      return false;
    }
    change_();
    return !try_execute_sql(attach);
  }

  void recreate_views() {
    const std::vector<View> views = lock_and_list_views(SearchDepth::All, restore_properties_sql);
    for (const View& view : std::views::reverse(views)) {
      if (view.is_owned) {
        session_.execute_sql(fmt::format("drop {} if exists {} cascade", view.kind, view.name));
      }
    }
    change_();
    for (const View& view : views) {
      if (!view.is_owned) {
        // If this role re-created the view, the view would run with this role's privileges.
        if (!is_view_present(view)) {
          record_dropped_view(view, "it belongs to another role");
        }
      } else if (const auto rejection = try_execute_sql(
                     fmt::format("savepoint drumlin_view;\n{};\nrelease savepoint drumlin_view",
                                 view.render_create()))) {
        session_.execute_sql("rollback to savepoint drumlin_view; release savepoint drumlin_view");
        record_dropped_view(view, *rejection);
      }
    }
  }

  bool is_view_present(const View& view) {
    return session_
        .execute_sql(fmt::format("select 1 from pg_class where format('%s.%I', "
                                 "relnamespace::regnamespace, relname) = {}",
                                 session_.get_dialect().render_literal(view.name)))
        .get_scalar()
        .is_truthy();
  }

  std::optional<std::string> try_execute_sql(const std::string& sql) {
    try {
      if (!sql.empty()) {
        session_.execute_sql(sql, 0);
      }
      return std::nullopt;
    } catch (const ServerError& error) {
      if (!is_statement_rejection(error)) {
        throw;
      }
      return error.message;
    }
  }

  void record_dropped_view(const View& view, std::string_view reason) {
    emit_event({.level = Level::Debug,
                .message = fmt::format("{} was:\n{}", view.name, view.render_create())});
    dropped_.push_back({fmt::format("{} {}", view.kind, view.name), std::string(reason)});
  }

  Session& session_;
  const Relation& relation_;
  const std::function<void()>& change_;
  int lock_timeout_ms_ = 0;
  bool is_listing_views_ = false;
  SearchDepth depth_ = SearchDepth::Direct;
  std::vector<Dependent> dependents_;
  std::vector<DroppedObject> dropped_;
};

}  // namespace

void preserve_dependent_views(Session& session, const Relation& relation,
                              const std::function<void()>& change) {
  std::optional<Transaction> local_transaction;
  if (!session.is_in_transaction()) {
    local_transaction.emplace(session);
  }
  ViewRebinder(session, relation, change).apply_change();
  if (local_transaction) {
    local_transaction->commit_transaction();
  }
}

}  // namespace drumlin
