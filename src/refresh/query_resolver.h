#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "refresh/relation_cache.h"
#include "refresh/resolved_query.h"

namespace drumlin {

/// Thrown if the result of a node could change without a change that can be detected.
struct Untrackable {
  std::string obstacle;  ///< `it calls random()`
};

/// Everything that a query's result depends on.
struct QueryDependencies {
  std::vector<QueryInput> inputs;  ///< Ordered by name.
  /// Opaque text for the settings, the views' queries, and the names and types of the columns read.
  std::string signature;
};

/// Resolves the queries of one node. Its functions throw Untrackable.
class QueryResolver {
 public:
  QueryResolver(Session& session, RelationCache& cache);

  std::shared_ptr<const ResolvedQuery> resolve_query(std::string sql);
  QueryDependencies find_dependencies(const ResolvedQuery& query) const;

  /// Checks that `expressions`, a list from a setting, is deterministic and reads no table.
  void check_expressions(const std::string& expressions) const;

  const QueryEnvironment& get_environment() const { return *environment_; }

 private:
  std::shared_ptr<const ResolvedQuery> resolve_in_view(std::string sql, const Relation* view);
  std::shared_ptr<const StoredRelation> find_named_relation(const ast::Identifiers& name,
                                                            const Relation* view);
  ResolvedRelation resolve_name(const ast::Identifiers& name, const Relation* view);
  ResolvedRelation resolve_view(const StoredRelation& view);
  void check_determinism(const BoundQuery& query) const;

  Session& session_;
  RelationCache& cache_;
  std::shared_ptr<const QueryEnvironment> environment_;
  std::map<std::string, ResolvedRelation> resolved_;  ///< By qualified name.
  int view_depth_ = 0;
};

}  // namespace drumlin
