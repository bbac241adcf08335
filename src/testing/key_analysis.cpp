#include "testing/key_analysis.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/count_cell.h"
#include "common/text.h"
#include "sql/expression.h"
#include "testing/uniqueness_proof.h"

namespace drumlin {
namespace {

/// Below this row count, one `group by` query is cheaper than `prove_key_unique` plus a search for
/// nulls.
constexpr std::int64_t min_rows_for_hash_proof = 20'000;

std::string render_key_subquery(const KeyedRows& rows, const Key& key) {
  return fmt::format("(select {} from {} as keyed) as key_parts",
                     render_key_select_list(render_key_expressions(key, rows.columns)), rows.from);
}

/// A UNION value whose member is null is not null, yet `=` on it gives null.
bool uses_union_column(const KeyPart& part, const Columns& columns) {
  return std::ranges::any_of(find_key_columns({part}, columns), [](const Column& column) {
    return column.type.name.contains("UNION(");
  });
}

}  // namespace

KeyAnalysis analyze_key(Session& session, const KeyedRows& rows, Key key) {
  const std::string keys = render_key_subquery(rows, key);
  if (rows.row_count == 0) {
    return {.key = std::move(key)};
  }
  const std::vector<std::string> parts = get_key_part_names(key);
  std::vector<std::string> is_null;
  std::string null_counts;
  for (const std::string& part : parts) {
    is_null.push_back(part + " is null");
    null_counts += fmt::format("count(*) - count({}), ", part);
  }

  const auto [distinct, complete] =
      rows.row_count.value_or(min_rows_for_hash_proof) >= min_rows_for_hash_proof
          ? prove_key_unique(session, keys, parts)
          : KeyProof{};
  if (complete) {
    for (KeyPart& part : key) {
      part.nullable = false;
    }
    return {.key = std::move(key)};
  }
  const std::string groups =
      distinct ? fmt::format("select *, 1 as _drumlin_rows from {} where {}", keys,
                             render_disjunction(is_null))
               : fmt::format(
                     "select {0}, count(*) as _drumlin_rows from {1} group by {0} "
                     "having count(*) > 1 or {2}",
                     join_strings(parts, ", "), keys, render_disjunction(is_null));
  const List cells =
      session
          .execute_sql(fmt::format("select {}sum(case when {} then _drumlin_rows end), "
                                   "max(_drumlin_rows) from ({}) as doubtful",
                                   null_counts, render_conjunction(is_null), groups))
          .rows.at(0);
  for (std::size_t i = 0; i < key.size(); ++i) {
    key[i].nullable = read_count_cell(cells[i]) > 0 || uses_union_column(key[i], rows.columns);
  }
  return {.key = std::move(key),
          .null_key_count = read_count_cell(cells[parts.size()]),
          .has_duplicates = read_count_cell(cells.back()) > 1};
}

std::string describe_duplicate_key(Session& session, const KeyedRows& rows, const Key& key) {
  const std::vector<std::string> parts = get_key_part_names(key);
  std::string texts;
  for (const std::string& part : parts) {
    texts += fmt::format("cast({} as {}), ", part, session.get_dialect().get_text_type());
  }
  const QueryResult found = session.execute_sql(fmt::format(
      "select {0}count(*) from {1} group by {2} having count(*) > 1 order by {2} limit 1", texts,
      render_key_subquery(rows, key), join_strings(parts, ", ")));
  const List& row = found.rows.at(0);
  return fmt::format("{} ({})", format_key_values(key, row),
                     format_count(read_count_cell(row.back()), "row"));
}

std::string format_key_values(const Key& key, const List& row) {
  std::vector<std::string> parts;
  parts.reserve(key.size());
  for (std::size_t i = 0; i < key.size(); ++i) {
    parts.push_back(row[i].has_value()
                        ? fmt::format("{} = '{}'", key[i].source_text, row[i].to_str())
                        : key[i].source_text + " is null");
  }
  return join_strings(parts, ", ");
}

}  // namespace drumlin
