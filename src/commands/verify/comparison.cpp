#include "commands/verify/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/count_cell.h"
#include "commands/verify/findings.h"
#include "planner/lossless_cast.h"
#include "sql/expression.h"
#include "testing/uniqueness_proof.h"

namespace drumlin {
namespace {

/// Below this many rows, grouping them all is cheaper than checksums first.
constexpr std::int64_t min_rows_for_checksums = 20'000;
/// With an eighth of the buckets unequal, a join by key is cheaper than grouping whole rows.
constexpr std::int64_t min_buckets_for_key_join = 8192;

/// Converts the rebuilt columns to the table's column names and, where that is lossless, its types.
class ColumnAligner {
 public:
  ColumnAligner(Session& session, Relation table, Relation rebuilt)
      : session_(session),
        dialect_(session.get_dialect()),
        table_(std::move(table)),
        rebuilt_(std::move(rebuilt)) {}

  Field align_column(const ColumnPair& pair) {
    const auto& [stored, rebuilt_column] = pair;
    const bool fits = !find_lossy_value(session_, rebuilt_, rebuilt_column, stored.type);
    const Column& aligned = columns_.emplace_back(
        dialect_.make_column(stored.name, fits ? stored.type : rebuilt_column.type));
    values_.push_back(fmt::format(
        "{} as {}",
        render_cast(rebuilt_column.get_quoted_name(), rebuilt_column.type, aligned.type),
        stored.get_quoted_name()));
    return fits ? make_column_field(stored) : make_incompatible_field(pair);
  }

  /// Aligns a column that a repair would add. Its stored value is treated as null.
  Field align_new_column(const Column& rebuilt_column) {
    columns_.push_back(rebuilt_column);
    values_.push_back(rebuilt_column.get_quoted_name());
    return {.label = rebuilt_column.name,
            .stored = fmt::format("cast(null as {})", rebuilt_column.type),
            .rebuilt = render_column_list({&rebuilt_column, 1}, rebuilt_alias),
            .type = rebuilt_column.type};
  }

  Field make_key_field(const KeyPart& part, const Columns& stored) const {
    Field field{
        .label = part.source_text,
        .stored =
            render_qualified_key(session_.get_dialect(), {part}, stored, stored_alias).front(),
        .rebuilt =
            render_qualified_key(session_.get_dialect(), {part}, columns_, rebuilt_alias).front()};
    const Columns types = session_.describe_query(fmt::format(
        "select {} as had, {} as due from {} as {}, {} as {}", field.stored, field.rebuilt,
        table_.render_name(), stored_alias, render_rows(), rebuilt_alias));
    field.type =
        types.front().type == types.back().type ? types.front().type : dialect_.get_text_type();
    field.stored = render_cast(field.stored, types.front().type, field.type);
    field.rebuilt = render_cast(field.rebuilt, types.back().type, field.type);
    return field;
  }

  const Columns& get_columns() const { return columns_; }
  std::string render_rows() const {
    return fmt::format("(select {} from {})",
                       values_.empty() ? "1 as nothing" : join_strings(values_, ", "),
                       rebuilt_.render_name());
  }

 private:
  std::string render_cast(const std::string& value, const DataType& from,
                          const DataType& to) const {
    return from == to ? value : dialect_.render_exact_cast(value, from, to);
  }

  /// Compares in the type to which a run would widen the column. If there is none, compares text,
  /// formatting each convertible value as it would be stored.
  Field make_incompatible_field(const ColumnPair& pair) const {
    const auto& [stored, rebuilt_column] = pair;
    const DataType& stored_type = stored.type;
    const DataType& rebuilt_type = rebuilt_column.type;
    const std::string stored_value = render_column_list({&stored, 1}, stored_alias);
    const std::string rebuilt_value = render_column_list({&stored, 1}, rebuilt_alias);
    const DataType wider =
        find_wider_type(dialect_, stored_type, rebuilt_type)
            .value_or(add_new_struct_fields(dialect_, stored_type, rebuilt_type));
    if (!find_lossy_value(session_, rebuilt_, rebuilt_column, wider) &&
        !find_lossy_value(session_, table_, stored, wider)) {
      return {.label = stored.name,
              .stored = render_cast(stored_value, stored.type, wider),
              .rebuilt = render_cast(rebuilt_value, rebuilt_column.type, wider),
              .type = wider};
    }
    const DataType text = dialect_.get_text_type();
    return {
        .label = stored.name,
        .stored = fmt::format("cast({} as {})", stored_value, text),
        .rebuilt = fmt::format(
            "case when {1} then cast({2} as {0}) else cast({3} as {0}) end", text,
            render_is_lossy_cast(dialect_, rebuilt_value, rebuilt_type, stored_type), rebuilt_value,
            dialect_.render_try_cast(rebuilt_value, rebuilt_column.type, stored.type)),
        .type = text};
  }

  Session& session_;
  const Dialect& dialect_;
  Relation table_;
  Relation rebuilt_;
  Columns columns_;
  std::vector<std::string> values_;
};

/// Orders the key fields first, and omits the excluded columns. Keys match under their collation,
/// as in a run. All values, including those of key columns, are then compared exactly.
Fields arrange_fields(const Syntax& syntax, const ColumnAligner& aligner, const ColumnRoles& roles,
                      const Columns& stored, const Fields& column_fields) {
  Fields fields;
  Fields exact_key_fields;
  for (const KeyPart& part : roles.key) {
    if (!as_identifier(part.source_text) && find_column(stored, part.source_text) == nullptr) {
      fields.push_back(make_comparable_field(syntax, aligner.make_key_field(part, stored)));
      continue;
    }
    require_column("the key", part.source_text, aligner.get_columns());
    const std::string& name = require_column("the key", part.source_text, stored).name;
    const Field& field = *std::ranges::find(column_fields, name, &Field::label);
    Field& key_field = fields.emplace_back(make_comparable_field(syntax, field));
    if (Field exact = make_exact_field(syntax, field);
        exact.stored != key_field.stored && find_column(roles.preserved, name) == nullptr) {
      key_field.has_exact_field = true;
      exact_key_fields.push_back(std::move(exact));
    }
  }
  fields.append_range(exact_key_fields);
  for (const Field& field : column_fields) {
    if (!roles.is_excluded(field.label) && !roles.is_key_column({.name = field.label})) {
      fields.emplace_back(make_exact_field(syntax, field)).is_approximate =
          !roles.key.empty() && find_column(roles.approximate, field.label) != nullptr &&
          field.type.is_number();
    }
  }
  if (fields.empty() || find_column(roles.unstored, fields.front().label) != nullptr) {
    fields.insert(
        fields.begin(),
        {.label = "row", .stored = "1", .rebuilt = "1", .type = syntax.parse_type("integer")});
  }
  return fields;
}

TableDiff prepare_table_diff(Session& session, const Node& node, const ColumnRoles& roles,
                             const Columns& stored, const StagedTable& rebuilt,
                             const Columns& rebuilt_columns) {
  const Relation table = node.relation.with_kind(RelationKind::Table);
  ColumnAligner aligner(session, table, rebuilt.relation);
  const ColumnDiff diff = diff_columns(stored, rebuilt_columns);
  Fields column_fields;
  column_fields.reserve(rebuilt_columns.size());
  for (const ColumnPair& pair : diff.shared) {
    column_fields.push_back(aligner.align_column(pair));
  }
  for (const Column& column : roles.adds_columns ? diff.added : Columns()) {
    column_fields.push_back(aligner.align_new_column(column));
  }
  TableComparison comparison{
      .table = table,
      .rebuilt = aligner.render_rows(),
      .fields = arrange_fields(session.get_dialect(), aligner, roles, stored, column_fields),
      .has_key = !roles.key.empty(),
      .key_is_unique = roles.key_is_unique};
  // Without a key, all stored columns identify a row, so that a repair can fill its new columns.
  const auto is_stored = [&](const Field& field) {
    return find_column(roles.unstored, field.label) == nullptr;
  };
  comparison.key_size =
      comparison.has_key
          ? roles.key.size()
          : static_cast<std::size_t>(std::ranges::count_if(comparison.fields, is_stored));
  return {.comparison = std::move(comparison),
          .rebuilt_columns = aligner.get_columns(),
          .rebuilt_row_count = rebuilt.row_count};
}

void count_differences(Session& session, TableDiff& table_diff) {
  const List counts =
      session.execute_sql(render_difference_counts_query(table_diff.differences)).rows.at(0);
  table_diff.differing_count = read_count_cell(counts[2]);
  table_diff.missing_count = read_count_cell(counts[0]) - table_diff.differing_count;
  table_diff.extra_count = read_count_cell(counts[1]) - table_diff.differing_count;
  table_diff.blocked_count = read_count_cell(counts[3]);
  for (std::size_t begin = table_diff.comparison.key_size;
       table_diff.differing_count > 0 && begin < table_diff.comparison.fields.size();
       begin += fields_per_query) {
    const QueryResult found = session.execute_sql(
        render_column_counts_query(table_diff.comparison, table_diff.differences, begin));
    std::ranges::transform(found.rows.at(0),
                           std::back_inserter(table_diff.differing_counts_by_field),
                           read_count_cell);
  }
}

bool should_diff_by_key(Session& session, const TableComparison& comparison,
                        const StagedTable& buckets) {
  const auto has_distinct_keys = [&](std::string Field::* side) {
    const std::string rows = render_bucket_rows_query(comparison, side, buckets.relation);
    return prove_key_unique(session, fmt::format("({}) as side", rows),
                            get_field_names(0, comparison.key_size))
        .is_distinct;
  };
  return buckets.row_count >= min_buckets_for_key_join && comparison.has_key &&
         comparison.scope_filter.empty() && has_distinct_keys(&Field::stored) &&
         (comparison.key_is_unique || has_distinct_keys(&Field::rebuilt));
}

/// Sets the counts of `table_diff` by joining on the key, and returns the buckets that contain the
/// sample rows.
StagedTable count_differences_by_key(Session& session, TableDiff& table_diff,
                                     const Relation& buckets) {
  const TableComparison& comparison = table_diff.comparison;
  const StagedTable key_differences =
      session.stage_query(comparison.table, "__dbt_survey",
                          render_key_summary_query(session.get_dialect(), comparison, buckets));
  const List counts =
      session.execute_sql(render_key_summary_counts_query(comparison, key_differences.relation))
          .rows.at(0);
  table_diff.missing_count = read_count_cell(counts[0]);
  table_diff.extra_count = read_count_cell(counts[1]);
  table_diff.differing_count = read_count_cell(counts[2]);
  if (table_diff.differing_count > 0) {
    std::ranges::transform(std::span(counts).subspan(3),
                           std::back_inserter(table_diff.differing_counts_by_field),
                           read_count_cell);
  }
  return session.stage_query(
      comparison.table, "__dbt_sampled",
      render_sample_buckets_query(comparison, key_differences.relation, sample_size));
}

}  // namespace

ComparisonFilter plan_row_filter(const std::string& where, const ColumnRoles& roles,
                                 const Columns& stored, const Columns& rebuilt) {
  const auto may_differ_between_sides = [&](const Column& column) {
    const Column* rebuilt_column = find_column(rebuilt, column.name);
    const bool identifies_rows =
        roles.key.empty() ? !roles.is_excluded(column.name) : roles.is_key_column(column);
    return contains_identifier(where, column.name) &&
           (rebuilt_column == nullptr || *rebuilt_column != column || !identifies_rows);
  };
  return std::ranges::any_of(stored, may_differ_between_sides)
             ? ComparisonFilter{.after_comparison = where}
             : ComparisonFilter{.before_comparison = where};
}

TableDiff compare_with_rebuild(NodeRun& run, const ColumnRoles& roles, const Columns& stored,
                               const StagedTable& rebuilt, const Columns& rebuilt_columns,
                               const ComparisonFilter& row_filter, bool should_repair) {
  Session& session = run.session;
  TableDiff table_diff =
      prepare_table_diff(run.session, run.node, roles, stored, rebuilt, rebuilt_columns);
  TableComparison& comparison = table_diff.comparison;
  comparison.stored_filter = row_filter.before_comparison;
  comparison.scope_filter = row_filter.after_comparison;

  std::optional<StagedTable> buckets;
  if (session.get_dialect().get_capabilities().compares_by_checksum &&
      rebuilt.row_count >= min_rows_for_checksums) {
    buckets = session.stage_query(comparison.table, "__dbt_buckets",
                                  render_unequal_buckets_query(comparison));
    if (buckets->row_count == 0 && roles.unstored.empty()) {
      return table_diff;
    }
  }
  const bool is_counted_by_key =
      buckets && !should_repair && should_diff_by_key(session, comparison, *buckets);
  if (is_counted_by_key) {
    buckets = count_differences_by_key(session, table_diff, buckets->relation);
  }
  const StagedTable differences = session.stage_query(
      comparison.table, "__dbt_differences",
      render_differences_query(comparison, buckets ? &buckets->relation : nullptr));
  table_diff.differences = differences.relation;
  if (differences.row_count > 0) {
    if (std::ranges::any_of(comparison.fields, &Field::is_approximate)) {
      session.apply_step(build_tolerance_filter(comparison, table_diff.differences));
    }
    if (!is_counted_by_key) {
      count_differences(session, table_diff);
    }
  }
  return table_diff;
}

bool is_column_nondeterministic(Session& session, const Column& column, const Relation& first,
                                const Relation& second) {
  const std::string cell =
      make_exact_field(session.get_dialect(), make_column_field(column)).stored;
  const auto compute_checksum = [&](const Relation& rows) {
    return session
        .execute_sql(fmt::format("select sum(hash({})) from {} as {}", cell, rows.render_name(),
                                 stored_alias))
        .get_scalar();
  };
  if (session.get_dialect().get_capabilities().compares_by_checksum &&
      compute_checksum(first) == compute_checksum(second)) {
    return false;
  }
  const QueryResult found = session.execute_sql(fmt::format(
      "select sum(abs(balance)), sum(times) from (select sum(side) as balance, count(*) as times "
      "from (select {0} as cell, 1 as side from {1} as {3} union all select {0}, -1 from {2} as "
      "{3}) "
      "as cells where cell is not null group by cell) as balances",
      cell, first.render_name(), second.render_name(), stored_alias));
  return 2 * read_count_cell(found.rows.at(0).front()) > read_count_cell(found.rows.at(0).back());
}

}  // namespace drumlin
