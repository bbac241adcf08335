#include "planner/table_diff_queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "sql/data_type.h"
#include "sql/expression.h"
#include "sql/helper_names.h"

namespace drumlin {
namespace {

constexpr std::string_view is_surplus = "_drumlin_stored > _drumlin_rebuilt";
constexpr std::string_view surplus = "greatest(_drumlin_stored - _drumlin_rebuilt, 0)";
constexpr std::string_view shortfall = "greatest(_drumlin_rebuilt - _drumlin_stored, 0)";
constexpr std::array<std::string_view, 3> difference_kinds = {"missing", "extra", "differing"};

/// DuckDB's hash is equal for -1 and 0 in 128 bits, and for an empty list and null, so such types
/// are hashed as text. Text is hashed a second time with an offset, because changes at the ends of
/// two 8-byte words can cancel out.
std::string render_hash_arguments(const std::string& value, const DataType& type) {
  const bool fits_in_64_bits =
      (type.category == TypeCategory::Integer && type.bits <= 64) ||
      (type.category == TypeCategory::Decimal && type.integer_digits + type.scale <= 18) ||
      type.category == TypeCategory::Float || type.is_date_or_timestamp() || type.name == "BOOLEAN";
  return fits_in_64_bits ? value
                         : fmt::format("{0}, case when strlen({0}) > 8 then '....' || {0} end",
                                       fmt::format("cast({} as varchar)", value));
}

std::string render_bucket(const TableComparison& comparison, std::string Field::* side) {
  std::vector<std::string> parts;
  for (const Field& field : std::span(comparison.fields).first(comparison.key_size)) {
    parts.push_back(field.*side);
  }
  return fmt::format("(hash({}) & 65535)", join_strings(parts, ", "));
}

/// Returns the `from` and `where` clauses for `side`.
std::string render_side_rows(const TableComparison& comparison, std::string Field::* side,
                             const Relation* buckets) {
  const bool is_stored = side == &Field::stored;
  std::vector<std::string> conditions;
  if (is_stored && !comparison.stored_filter.empty()) {
    conditions.push_back(parenthesize_query(comparison.stored_filter));
  }
  if (buckets != nullptr) {
    conditions.push_back(fmt::format("{} in (select _drumlin_bucket from {})",
                                     render_bucket(comparison, side), buckets->render_name()));
  }
  return fmt::format("from {} as {} where {}",
                     is_stored ? comparison.table.render_name() : comparison.rebuilt,
                     is_stored ? stored_alias : rebuilt_alias, render_conjunction(conditions));
}

std::string render_checksums_query(const TableComparison& comparison, std::string Field::* side) {
  std::vector<std::string> arguments;
  arguments.reserve(comparison.fields.size());
  for (const Field& field : comparison.fields) {
    if (!field.has_exact_field) {
      arguments.push_back(render_hash_arguments(field.*side, field.type));
    }
  }
  return fmt::format(
      "select {} as _drumlin_bucket, count(*) as size, sum(hash(hash({}))) as checksum\n{} group "
      "by 1",
      render_bucket(comparison, side), join_strings(arguments, ", "),
      render_side_rows(comparison, side, nullptr));
}

std::string render_unequal_groups_query(const TableComparison& comparison,
                                        const Relation* buckets) {
  const auto render_side = [&](std::string Field::* side) {
    return fmt::format("select {}, {} as _drumlin_side, {} as _drumlin_slice\n{}",
                       render_field_select_list(comparison.fields, side),
                       side == &Field::stored ? 1 : 0, render_scope_flag(comparison.scope_filter),
                       render_side_rows(comparison, side, buckets));
  };
  return fmt::format(
      "select {0}, sum(_drumlin_side) as _drumlin_stored, count(*) - sum(_drumlin_side) as "
      "_drumlin_rebuilt, max(_drumlin_slice) as _drumlin_sliced\n"
      "from ({1}\nunion all\n{2}) as sides\ngroup by {0} having 2 * sum(_drumlin_side) <> count(*)",
      join_strings(get_field_names(0, comparison.fields.size()), ", "), render_side(&Field::stored),
      render_side(&Field::rebuilt));
}

std::string render_pair_join(const Relation& differences) {
  return fmt::format(
      "from {0} as had join {0} as due on had._drumlin_group = due._drumlin_group and "
      "had._drumlin_place = due._drumlin_place\n"
      "where had._drumlin_stored > had._drumlin_rebuilt and due._drumlin_stored < "
      "due._drumlin_rebuilt",
      differences.render_name());
}

std::string render_pair_differs(const TableComparison& comparison, std::size_t index) {
  const std::string name = get_field_name(index);
  std::string differs = fmt::format("had.{0} is distinct from due.{0}", name);
  if (comparison.fields[index].is_approximate) {
    differs += fmt::format(
        " and not coalesce(abs(had.{0} - due.{0}) < 1e-12 * least(abs(had.{0}), abs(due.{0})), "
        "false)",
        name);
  }
  return differs;
}

std::string render_field_as_text(const Syntax& syntax, std::string_view alias, std::size_t index) {
  return fmt::format("cast({}.{} as {})", alias, get_field_name(index), syntax.get_text_type());
}

std::vector<std::string> render_key_as_text(const Syntax& syntax,
                                            const TableComparison& comparison) {
  std::vector<std::string> cells;
  cells.reserve(comparison.key_size);
  for (std::size_t index = 0; index < comparison.key_size; ++index) {
    cells.push_back(render_field_as_text(syntax, "had", index));
  }
  return cells;
}

std::string_view render_is_repairable(bool allows_deletes) {
  return allows_deletes ? "true" : "_drumlin_key_surplus <= _drumlin_key_shortfall";
}

}  // namespace

std::string render_unequal_buckets_query(const TableComparison& comparison) {
  return fmt::format(
      "select distinct _drumlin_bucket from ({}\nunion all\n{})\n"
      "group by _drumlin_bucket, size, checksum having count(*) = 1",
      render_checksums_query(comparison, &Field::stored),
      render_checksums_query(comparison, &Field::rebuilt));
}

std::string render_differences_query(const TableComparison& comparison, const Relation* buckets) {
  const std::string by_key = fmt::format(
      "select *, dense_rank() over (order by {0}) as _drumlin_group,\n"
      "row_number() over (partition by {0}, {1} order by _drumlin_rebuilt, {2}) as "
      "_drumlin_place,\n"
      "sum({3}) over (partition by {0}) as _drumlin_key_surplus,\n"
      "sum({4}) over (partition by {0}) as _drumlin_key_shortfall,\n"
      "min(_drumlin_rebuilt) over (partition by {0}) as _drumlin_key_fewest,\n"
      "max(_drumlin_sliced) over (partition by {0}) as _drumlin_key_sliced\nfrom ({5}) as unequal",
      join_strings(get_field_names(0, comparison.key_size), ", "), is_surplus,
      join_strings(get_field_names(0, comparison.fields.size()), ", "), surplus, shortfall,
      render_unequal_groups_query(comparison, buckets));
  // A key with both surplus and absent rows is included entirely: a row may have moved into or out
  // of the scope filter.
  return fmt::format(
      "select *, (_drumlin_key_shortfall = 1 and _drumlin_key_fewest = 0{}) as _drumlin_updates\n"
      "from ({}) as by_key\nwhere _drumlin_sliced = 1 or (_drumlin_key_sliced = 1 and "
      "_drumlin_key_surplus > 0 and _drumlin_key_shortfall > 0)",
      comparison.key_is_unique ? "" : " and _drumlin_key_surplus = 1", by_key);
}

std::string render_bucket_rows_query(const TableComparison& comparison, std::string Field::* side,
                                     const Relation& buckets) {
  return fmt::format("select {}, {} as _drumlin_bucket\n{}",
                     render_field_select_list(comparison.fields, side),
                     render_bucket(comparison, side), render_side_rows(comparison, side, &buckets));
}

std::string render_key_summary_query(const Syntax& syntax, const TableComparison& comparison,
                                     const Relation& buckets) {
  std::vector<std::string> items;
  std::vector<std::string> key_conditions;
  std::vector<std::string> mismatch_conditions = {"_drumlin_kind <> 'differing'"};
  for (const std::string& name : get_field_names(0, comparison.key_size)) {
    items.push_back(fmt::format("coalesce(had.{0}, due.{0}) as {0}", name));
    key_conditions.push_back(syntax.render_null_safe_equality("had." + name, "due." + name));
  }
  for (std::size_t index = comparison.key_size; index < comparison.fields.size(); ++index) {
    items.push_back(
        fmt::format("({}) as {}", render_pair_differs(comparison, index), get_field_name(index)));
    mismatch_conditions.push_back(get_field_name(index));
  }
  return fmt::format(
      "select * from (select {}, coalesce(had._drumlin_bucket, due._drumlin_bucket) as "
      "_drumlin_bucket,\ncase when had._drumlin_bucket is null then 'missing' when "
      "due._drumlin_bucket is null then 'extra' else 'differing' end as _drumlin_kind\n"
      "from ({}) as had\nfull join ({}) as due on {}) as surveyed\nwhere {}",
      join_strings(items, ", "), render_bucket_rows_query(comparison, &Field::stored, buckets),
      render_bucket_rows_query(comparison, &Field::rebuilt, buckets),
      render_conjunction(key_conditions), render_disjunction(mismatch_conditions));
}

std::string render_key_summary_counts_query(const TableComparison& comparison,
                                            const Relation& key_summary) {
  std::vector<std::string> counts;
  counts.reserve(difference_kinds.size() + comparison.fields.size());
  for (const std::string_view kind : difference_kinds) {
    counts.push_back(fmt::format("count_if(_drumlin_kind = '{}')", kind));
  }
  for (const std::string& name : get_field_names(comparison.key_size, comparison.fields.size())) {
    counts.push_back(fmt::format("count_if({} and _drumlin_kind = 'differing')", name));
  }
  return fmt::format("select {} from {}", join_strings(counts, ", "), key_summary.render_name());
}

std::string render_sample_buckets_query(const TableComparison& comparison,
                                        const Relation& key_summary, int limit) {
  std::vector<std::string> sample_queries;
  sample_queries.reserve(difference_kinds.size());
  for (const std::string_view kind : difference_kinds) {
    sample_queries.push_back(fmt::format(
        "(select _drumlin_bucket from {} where _drumlin_kind = '{}' order by {} limit {})",
        key_summary.render_name(), kind,
        join_strings(get_field_names(0, comparison.key_size), ", "), limit));
  }
  return join_strings(sample_queries, "\nunion all\n");
}

DeleteMatches build_tolerance_filter(const TableComparison& comparison,
                                     const Relation& differences) {
  std::vector<std::string> differs;
  for (std::size_t index = comparison.key_size; index < comparison.fields.size(); ++index) {
    differs.push_back(render_pair_differs(comparison, index));
  }
  return {.table = differences,
          .alias = stored_alias,
          .source = fmt::format("(select had._drumlin_group as _drumlin_close {} and "
                                "had._drumlin_key_surplus = 1 and had._drumlin_key_shortfall = 1 "
                                "and not ({}))",
                                render_pair_join(differences), render_disjunction(differs)),
          .condition = "_drumlin_group = _drumlin_close"};
}

std::string render_difference_counts_query(const Relation& differences) {
  const std::string first_row_condition = fmt::format("{} and _drumlin_place = 1", is_surplus);
  return fmt::format(
      "select sum({1}), sum({2}),\n"
      "sum(case when {3} then least(_drumlin_key_surplus, _drumlin_key_shortfall) end),\n"
      "sum(case when {3} and not {4} then _drumlin_key_shortfall end)\nfrom {0}",
      differences.render_name(), shortfall, surplus, first_row_condition,
      render_is_repairable(false));
}

std::string render_column_counts_query(const TableComparison& comparison,
                                       const Relation& differences, std::size_t begin) {
  std::vector<std::string> counts;
  const std::size_t end = std::min(begin + fields_per_query, comparison.fields.size());
  for (std::size_t index = begin; index < end; ++index) {
    counts.push_back(
        fmt::format("count(case when {} then 1 end)", render_pair_differs(comparison, index)));
  }
  return fmt::format("select {}\n{}", join_strings(counts, ", "), render_pair_join(differences));
}

std::string render_unpaired_sample_query(const Syntax& syntax, const TableComparison& comparison,
                                         const Relation& differences, bool missing, int limit) {
  return fmt::format(
      "select {0}, _drumlin_stored, _drumlin_rebuilt from {1} as had\nwhere _drumlin_stored {2} "
      "_drumlin_rebuilt and _drumlin_key_surplus {2} _drumlin_key_shortfall\n"
      "order by _drumlin_group, _drumlin_place limit {3}",
      join_strings(render_key_as_text(syntax, comparison), ", "), differences.render_name(),
      missing ? "<" : ">", limit);
}

std::string render_paired_sample_query(const Syntax& syntax, const TableComparison& comparison,
                                       const Relation& differences,
                                       const std::vector<std::size_t>& field_indexes, int limit) {
  std::vector<std::string> cells = render_key_as_text(syntax, comparison);
  for (const std::size_t index : field_indexes) {
    cells.push_back(fmt::format(
        "case when {} then 1 else 0 end, {}, {}", render_pair_differs(comparison, index),
        render_field_as_text(syntax, "had", index), render_field_as_text(syntax, "due", index)));
  }
  return fmt::format("select {}\n{}\norder by had._drumlin_group, had._drumlin_place limit {}",
                     join_strings(cells, ", "), render_pair_join(differences), limit);
}

std::string render_surplus_groups(const Relation& differences, bool allows_deletes) {
  return fmt::format(
      "(select *, _drumlin_rebuilt as _drumlin_untouched, case when _drumlin_updates and "
      "_drumlin_place = 1 then 1 else _drumlin_rebuilt end as _drumlin_keep from {} where {} and "
      "{})",
      differences.render_name(), is_surplus, render_is_repairable(allows_deletes));
}

std::string render_incoming_rows_query(const Syntax& syntax, const TableComparison& comparison,
                                       const Columns& columns, const Relation& differences,
                                       bool allows_deletes) {
  const HelperNames names(columns);
  const std::string missing_groups =
      fmt::format("(select *, {0} as _drumlin_due from {1} where {0} > 0 and {2})", shortfall,
                  differences.render_name(), render_is_repairable(allows_deletes));
  const std::string copies = fmt::format(
      "select {0}, {1}._drumlin_group as {2}, {1}._drumlin_updates as {3}, {1}._drumlin_due - "
      "row_number() over (partition by {1}._drumlin_group, {1}._drumlin_place order by "
      "{1}._drumlin_place) as {4}\nfrom {5} as {6}\njoin {7} as {1} on {8}",
      render_column_list(columns, rebuilt_alias), batch_alias, names.get_name("group"),
      names.get_name("updates"), names.get_name("remaining"), comparison.rebuilt, rebuilt_alias,
      missing_groups, render_is_in_group(syntax, comparison.fields, &Field::rebuilt));
  return names.format_sql_template(
      "select {}, _drumlin_group, _drumlin_updates from ({}) as copies where _drumlin_remaining >= "
      "0",
      render_column_list(columns), copies);
}

std::string render_newer_row_count_query(const Syntax& syntax, const TableComparison& comparison,
                                         const Relation& incoming, const Column& order) {
  std::vector<std::string> key_conditions;
  for (const Field& field : std::span(comparison.fields).first(comparison.key_size)) {
    key_conditions.push_back(syntax.render_null_safe_equality(field.stored, field.rebuilt));
  }
  const Field field = make_column_field(order);
  return fmt::format(
      "select count(*) from {0} as {1} join {2} as {3} on {4}\nwhere coalesce({5} > {6}, {5} is "
      "not null)",
      comparison.table.render_name(), stored_alias, incoming.render_name(), rebuilt_alias,
      render_conjunction(key_conditions), field.stored, field.rebuilt);
}

UpdateMatches plan_repair_update(const Syntax& syntax, const TableComparison& comparison,
                                 const Relation& differences, const IncomingRows& incoming,
                                 std::vector<Assignment> values) {
  const HelperNames names(incoming.columns);
  std::vector<std::string> items = get_match_values(syntax, comparison.fields, "surplus");
  std::vector<std::string> match_values;
  for (std::string& item : items) {
    const std::string name = fmt::format("_drumlin_match_{}", match_values.size());
    item += " as " + name;
    match_values.push_back("had." + name);
  }
  // Two sources, as one row with the old and the new values could exceed the limit on columns.
  // `distinct` keeps the optimizer from merging them.
  return {.table = comparison.table,
          .source = fmt::format("(select distinct _drumlin_group, {} from {} as surplus where {} "
                                "and _drumlin_place = 1) as had, {}",
                                join_strings(items, ", "), differences.render_name(), is_surplus,
                                incoming.relation.render_name()),
          .condition =
              fmt::format("{0}.{1} and {0}.{2} = had._drumlin_group and {3}", batch_alias,
                          names.get_name("updates"), names.get_name("group"),
                          render_match(syntax, comparison.fields, &Field::stored, match_values)),
          .assignments = std::move(values)};
}

InsertRows plan_repair_insert(const Relation& table, const IncomingRows& incoming,
                              const std::vector<Assignment>& values) {
  InsertRows step{.table = table};
  std::vector<std::string> items;
  for (const auto& [column, value] : values) {
    step.columns.push_back(column);
    items.push_back(value);
  }
  step.query = HelperNames(incoming.columns)
                   .format_sql_template("select {} from {} as {} where not _drumlin_updates",
                                        join_strings(items, ", "), incoming.relation.render_name(),
                                        batch_alias);
  return step;
}

}  // namespace drumlin
