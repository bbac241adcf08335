#pragma once

#include <string>
#include <vector>

#include "planner/row_groups.h"

// The queries that find how a table differs from a rebuild, and the steps that repair it.
//
// Each side is a multiset of rows. The staged `differences` contain one group for each row that
// occurs more often on one side than on the other. Within a key, a surplus stored row and an absent
// rebuilt row are paired as a differing row. Unpaired rows are extra or missing.
namespace drumlin {

/// The most fields that one query of pairs reads. Each takes up to three of the 1,664 columns that
/// PostgreSQL allows in a row.
inline constexpr std::size_t fields_per_query = 200;

struct TableComparison {
  Relation table;
  std::string rebuilt;  ///< A parenthesized query.
  /// The key's parts, then the other compared columns. Without a key, every stored column is a key
  /// part.
  Fields fields;
  std::size_t key_size = 0;
  bool has_key = false;
  bool key_is_unique = false;
  std::string stored_filter;  ///< Excludes the stored rows whose counterparts `rebuilt` excludes.
  std::string scope_filter;   ///< Only differences that satisfy this condition count. May be empty.
};

/// Partitions both sides into buckets by key, and selects the buckets whose checksums differ.
/// Requires DuckDB.
std::string render_unequal_buckets_query(const TableComparison& comparison);

/// Selects the differences. If `buckets` is not null, only those buckets are read.
std::string render_differences_query(const TableComparison& comparison, const Relation* buckets);

/// Selects the fields of `side` for the rows in `buckets`, and each row's bucket.
std::string render_bucket_rows_query(const TableComparison& comparison, std::string Field::* side,
                                     const Relation& buckets);

/// Selects each mismatched key in `buckets`, with the kind of mismatch and a flag for each field.
/// It has no other values, so if most rows differ it is far cheaper than
/// `render_differences_query`. Keys must be unique on both sides.
std::string render_key_summary_query(const Syntax& syntax, const TableComparison& comparison,
                                     const Relation& buckets);

/// Selects one row: the missing, extra and differing row counts of `key_summary`, then the counts
/// of `render_column_counts_query`.
std::string render_key_summary_counts_query(const TableComparison& comparison,
                                            const Relation& key_summary);

/// Selects the buckets that contain the first `limit` keys of each kind in `key_summary`.
std::string render_sample_buckets_query(const TableComparison& comparison,
                                        const Relation& key_summary, int limit);

/// Deletes from `differences` the pairs that differ only in the last digits of approximate fields.
DeleteMatches build_tolerance_filter(const TableComparison& comparison,
                                     const Relation& differences);

/// Selects one row of four counts: absent rows, surplus rows, paired rows, and paired rows of keys
/// that would lose rows.
std::string render_difference_counts_query(const Relation& differences);

/// One row: for each field from index `begin`, up to `fields_per_query` of them, the number of
/// pairs that differ in it.
std::string render_column_counts_query(const TableComparison& comparison,
                                       const Relation& differences, std::size_t begin);

/// Selects, as text, the first `limit` keys that lack rows (if `missing`) or have extra rows, then
/// the stored and the rebuilt count of that row.
std::string render_unpaired_sample_query(const Syntax& syntax, const TableComparison& comparison,
                                         const Relation& differences, bool missing, int limit);

/// Selects the first `limit` pairs: the key, then for each field in `field_indexes` whether it
/// differs, its stored value and its rebuilt value.
std::string render_paired_sample_query(const Syntax& syntax, const TableComparison& comparison,
                                       const Relation& differences,
                                       const std::vector<std::size_t>& field_indexes, int limit);

/// Selects the stored groups that a repair changes. Unless `allows_deletes` is set, no key may lose
/// rows.
std::string render_surplus_groups(const Relation& differences, bool allows_deletes);

/// The rebuilt rows that a repair writes, with the helper columns `group` and `updates`, as
/// `HelperNames(columns)` names them.
std::string render_incoming_rows_query(const Syntax& syntax, const TableComparison& comparison,
                                       const Columns& columns, const Relation& differences,
                                       bool allows_deletes);

/// The staged result of `render_incoming_rows_query`.
struct IncomingRows {
  Relation relation;
  Columns columns;  ///< Without the helper columns.
};

/// Counts the stored rows whose `order` is greater than that of an incoming row with the same key.
std::string render_newer_row_count_query(const Syntax& syntax, const TableComparison& comparison,
                                         const Relation& incoming, const Column& order);

/// Assigns `values`, which read `incoming` as `batch_alias`, to the rows that can be updated in
/// place.
UpdateMatches plan_repair_update(const Syntax& syntax, const TableComparison& comparison,
                                 const Relation& differences, const IncomingRows& incoming,
                                 std::vector<Assignment> values);

/// Inserts the incoming rows that `plan_repair_update` does not apply.
InsertRows plan_repair_insert(const Relation& table, const IncomingRows& incoming,
                              const std::vector<Assignment>& values);

}  // namespace drumlin
