#pragma once

#include <string>
#include <vector>

#include "sql/binder/bound_query.h"

namespace drumlin {

/// A construct that can make a query's result differ although its tables are unchanged.
struct VolatileConstruct {
  std::string name;  ///< `now()`, `tablesample`, `limit without order by`, `rowid`, ...
  Determinism determinism = Determinism::Unknown;  ///< Never Deterministic.
  ast::Span span;
};

/// Returns the volatile and unknown constructs anywhere in `query`, in source order: calls,
/// literals such as `'now'::date`, parameters, pseudo-columns, samples, files and time travel. It
/// omits ties and rounding, which `FunctionClass` describes, and `BoundQuery::gaps`.
std::vector<VolatileConstruct> find_volatile_constructs(const BoundQuery& query);

/// Returns what `expression` itself depends on, regardless of its operands.
Determinism get_determinism(const ast::Expression& expression, const BoundQuery& query);

}  // namespace drumlin
