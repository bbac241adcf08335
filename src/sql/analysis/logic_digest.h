#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sql/analysis/dependency_graph.h"

namespace drumlin {

/// Hashes of a query's logic, which are the same on every machine. They ignore layout, comments,
/// the names of aliases and CTEs, and columns that are not used.
struct LogicDigests {
  /// Of everything that decides which rows there are: sources, joins, filters, grouping, limits.
  std::uint64_t rows = 0;
  /// For each output column, of its expression and of the expressions that it reads.
  std::vector<std::uint64_t> values;
  /// For each output column, of its entry in `values` and of `rows`.
  std::vector<std::uint64_t> columns;
  /// Like an entry of `columns`, for all the unlisted columns of an open output.
  std::uint64_t unlisted_columns = 0;
};

/// The digests of a query's inputs. A caller can return upstream queries' digests, to chain them.
struct SourceDigests {
  /// Identifies the rows of an external table. By default it hashes the last part of the name.
  std::function<std::uint64_t(std::uint32_t table_index)> get_rows_digest;
  /// Identifies a source column. It is combined with the column's name and with the table's digest.
  std::function<std::uint64_t(const SourceColumn& column)> get_column_digest;
};

LogicDigests compute_logic_digests(const DependencyGraph& graph, const SourceDigests& sources = {});

}  // namespace drumlin
