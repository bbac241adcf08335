#include "refresh/query_resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "adapter/session.h"
#include "sql/analysis/read_columns.h"
#include "sql/analysis/volatile_constructs.h"
#include "sql/binder/bind.h"

namespace drumlin {
namespace {

/// Also ends the resolution of views that read each other.
constexpr int max_view_depth = 100;

std::vector<std::string> get_name_parts(const ast::Identifiers& name, const Dialect& dialect) {
  std::vector<std::string> parts;
  for (const ast::Identifier& identifier : name) {
    parts.push_back(resolve_identifier(identifier, dialect));
  }
  return parts;
}

/// Returns the relations that `parts` may name, in the order in which the warehouse tries them.
std::vector<Relation> list_candidates(const std::vector<std::string>& parts,
                                      const QueryEnvironment& environment,
                                      const Relation* searched_view) {
  if (parts.size() == 3) {
    return {{.database = parts[0], .schema = parts[1], .identifier = parts[2]}};
  }
  if (parts.size() > 3 || environment.search_path.empty()) {
    return {};
  }
  const std::string& database =
      searched_view != nullptr ? searched_view->database : environment.database;
  if (parts.size() == 2) {
    return {{.database = database, .schema = parts[0], .identifier = parts[1]}};
  }
  std::vector<Relation> candidates;
  if (searched_view != nullptr) {
    candidates.push_back(searched_view->with_identifier(parts[0]));
  }
  for (const std::string& schema : environment.search_path) {
    candidates.push_back({.database = database, .schema = schema, .identifier = parts[0]});
  }
  return candidates;
}

/// Whether a query that was bound to `left` has the same meaning with `right`.
bool is_same_relation(const ResolvedRelation& left, const ResolvedRelation& right) {
  return left.view == right.view && left.stored->definition == right.stored->definition &&
         left.stored->stamp == right.stored->stamp &&
         left.stored->relation.render_name() == right.stored->relation.render_name();
}

/// Follows the columns that a query reads through its views.
class DependencyCollector {
 public:
  void visit_query(const ResolvedQuery& query, std::vector<std::size_t> required_outputs) {
    if (!visited_.emplace(&query, required_outputs).second) {
      return;
    }
    const std::vector<ReadColumns> read_columns =
        find_read_columns(build_dependency_graph(query.bound), required_outputs);
    for (const auto& [relation, read] : std::views::zip(query.relations, read_columns)) {
      const StoredRelation& stored = *relation.stored;
      std::vector<std::size_t> indexes;
      for (std::size_t index = 0; index < stored.columns.size(); ++index) {
        if (read.reads_all || std::ranges::contains(read.names, stored.columns[index].name)) {
          indexes.push_back(index);
        }
      }
      Usage& usage = usages_[stored.relation.render_name()];
      usage.stored = relation.stored;
      usage.column_indexes.insert_range(indexes);
      if (relation.view) {
        visit_query(*relation.view, std::move(indexes));
      }
    }
  }

  void add_dependencies(QueryDependencies& dependencies) const {
    for (const auto& [name, usage] : usages_) {
      const StoredRelation& stored = *usage.stored;
      dependencies.signature += fmt::format("\n{} {}", name, stored.view_query);
      Columns columns;
      for (const std::size_t index : usage.column_indexes) {
        const Column& column = columns.emplace_back(stored.columns[index]);
        // Only a table's definition names a column's collation.
        dependencies.signature +=
            fmt::format("\n{} {} {} {}", index, column.get_quoted_name(),
                        stored.is_view() ? "" : column.type.name,
                        stored.collated_columns.contains(column.name) ? stored.definition : "");
      }
      if (!stored.is_view()) {
        dependencies.inputs.push_back({.table = usage.stored, .columns = std::move(columns)});
      }
    }
  }

 private:
  struct Usage {
    std::shared_ptr<const StoredRelation> stored;
    std::set<std::size_t> column_indexes;
  };

  std::set<std::pair<const ResolvedQuery*, std::vector<std::size_t>>> visited_;
  std::map<std::string, Usage> usages_;
};

}  // namespace

QueryResolver::QueryResolver(Session& session, RelationCache& cache)
    : session_(session), cache_(cache), environment_(cache.get_environment(session)) {
  if (!environment_->obstacle.empty()) {
    throw Untrackable{environment_->obstacle};
  }
}

std::shared_ptr<const ResolvedQuery> QueryResolver::resolve_query(std::string sql) {
  view_depth_ = 0;
  return resolve_in_view(std::move(sql), nullptr);
}

std::shared_ptr<const ResolvedQuery> QueryResolver::resolve_in_view(std::string sql,
                                                                    const Relation* view) {
  const Dialect& dialect = session_.get_dialect();
  auto parsed = parse_query(std::move(sql), dialect);
  if (!parsed) {
    throw Untrackable{"it has SQL that drumlin cannot analyse: " + parsed.error().message};
  }
  const auto query = std::make_shared<ResolvedQuery>(std::move(*parsed));
  std::map<const ast::Identifiers*, ResolvedRelation> relations;
  query->bound = bind_query(query->parsed, dialect, [&](const ast::Identifiers& name) {
    const ResolvedRelation& relation = relations[&name] = resolve_name(name, view);
    return std::make_shared<const TableSchema>(relation.stored->columns);
  });
  const BoundQuery& bound = query->bound;
  check_determinism(bound);
  if (!bound.diagnostics.empty()) {
    throw Untrackable{"it has an error: " + bound.diagnostics.front().message};
  }
  if (!bound.gaps.empty()) {
    throw Untrackable{"drumlin cannot determine " + bound.gaps.front().description};
  }
  for (const ExternalTable& table : bound.external_tables) {
    query->relations.push_back(relations.at(table.name));
  }
  return query;
}

void QueryResolver::check_determinism(const BoundQuery& query) const {
  if (const std::vector<VolatileConstruct> constructs = find_volatile_constructs(query);
      !constructs.empty()) {
    throw Untrackable{"it uses " + constructs.front().name};
  }
  for (const ast::Expression& expression : query.tree->expressions) {
    if (expression.kind == ast::ExpressionKind::Call &&
        environment_->user_functions.contains(expression.text)) {
      throw Untrackable{fmt::format("it uses the user-defined function {}()", expression.text)};
    }
  }
}

void QueryResolver::check_expressions(const std::string& expressions) const {
  const Dialect& dialect = session_.get_dialect();
  const auto parsed = parse_query(fmt::format("select {}\nfrom stored_rows", expressions), dialect);
  if (!parsed || parsed->tree.tables.size() > 1) {
    throw Untrackable{"it has a setting that drumlin cannot analyse: " + expressions};
  }
  check_determinism(bind_query(*parsed, dialect, [](const ast::Identifiers&) { return nullptr; }));
}

std::shared_ptr<const StoredRelation> QueryResolver::find_named_relation(
    const ast::Identifiers& name, const Relation* view) {
  const std::vector<std::string> parts = get_name_parts(name, session_.get_dialect());
  const bool searches_view =
      session_.get_warehouse().get_change_detector()->get_traits().views_search_their_schema;
  for (const Relation& candidate :
       list_candidates(parts, *environment_, searches_view ? view : nullptr)) {
    const auto known = resolved_.find(candidate.render_name());
    if (auto stored = known != resolved_.end() ? known->second.stored
                                               : cache_.find_relation(session_, candidate)) {
      return stored;
    }
  }
  throw Untrackable{
      fmt::format("it reads {}, which is not in the catalog", join_strings(parts, "."))};
}

ResolvedRelation QueryResolver::resolve_name(const ast::Identifiers& name, const Relation* view) {
  const std::shared_ptr<const StoredRelation> stored = find_named_relation(name, view);
  if (!stored->obstacle.empty()) {
    throw Untrackable{
        fmt::format("it reads {}, which {}", stored->relation.get_label(), stored->obstacle)};
  }
  const std::string key = stored->relation.render_name();
  if (!resolved_.contains(key)) {
    ResolvedRelation relation =
        stored->is_view() ? resolve_view(*stored) : ResolvedRelation{.stored = stored};
    resolved_.emplace(key, std::move(relation));
  }
  return resolved_.at(key);
}

ResolvedRelation QueryResolver::resolve_view(const StoredRelation& view) {
  if (++view_depth_ > max_view_depth) {
    throw Untrackable{fmt::format("it reads views that are nested over {} deep", max_view_depth)};
  }
  ResolvedRelation resolved = cache_.find_view(view);
  const auto is_current = [&](const auto& reference) {
    const auto& [table, relation] = reference;
    return is_same_relation(relation, resolve_name(*table.name, &view.relation));
  };
  if (resolved.view && resolved.stored->definition == view.definition &&
      std::ranges::all_of(
          std::views::zip(resolved.view->bound.external_tables, resolved.view->relations),
          is_current)) {
    if (!environment_->user_functions.empty()) {
      check_determinism(resolved.view->bound);
    }
  } else {
    resolved.view = resolve_in_view(view.view_query, &view.relation);
    const TableSchema schema = get_output_schema(resolved.view->bound);
    const bool has_all_names =
        view.columns.size() == resolved.view->bound.get_output().columns.size();
    if (schema.is_open && !has_all_names) {
      throw Untrackable{"drumlin cannot determine the columns of " + view.relation.get_label()};
    }
    const auto stored = std::make_shared<StoredRelation>(view);
    if (!schema.is_open) {
      stored->columns = schema.columns;
      for (auto&& [column, listed] : std::views::zip(stored->columns, view.columns)) {
        column.name = listed.name;
        column.type = listed.type.name.empty() ? column.type : listed.type;
      }
    }
    resolved.stored = stored;
    cache_.store_view(resolved);
  }
  --view_depth_;
  return resolved;
}

QueryDependencies QueryResolver::find_dependencies(const ResolvedQuery& query) const {
  QueryDependencies dependencies{.signature = environment_->settings};
  const std::vector<OutputColumn>& columns = query.bound.get_output().columns;
  for (const OutputColumn& column : columns) {
    dependencies.signature += fmt::format("\n{}", column.name);
  }
  DependencyCollector collector;
  collector.visit_query(query, {std::from_range, std::views::iota(0UZ, columns.size())});
  collector.add_dependencies(dependencies);
  return dependencies;
}

}  // namespace drumlin
