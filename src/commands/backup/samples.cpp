#include "commands/backup/samples.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/translation.h"
#include "commands/backup/generations.h"
#include "common/error.h"
#include "sql/expression.h"
#include "state/records.h"

namespace drumlin {
namespace {

constexpr std::string_view sample_record_kind = "sample";

bool accepts_samples(const Project& project) { return !project.target.adapter->host_type.empty(); }

/// Returns the flags of the sample that `table` was last restored from, or empty text.
std::string read_restored_sample(Session& session, const Relation& table) {
  const std::vector<Record> records = read_records(session, table, sample_record_kind);
  return records.empty() ? "" : records.back().detail;
}

/// Throws unless `condition` stays one expression when it is enclosed in parentheses.
void require_single_expression(std::string_view condition, LexicalRules rules) {
  const std::string enclosed = parenthesize_query(condition);
  SqlLexer lexer(enclosed, rules);
  int depth = get_depth_change(lexer.read_significant_token().value());
  bool is_valid = true;
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    is_valid = is_valid && depth > 0 && !token->matches_word(";");
    depth += get_depth_change(*token);
  }
  if (!is_valid || depth != 0) {
    throw Error(fmt::format("--where must be one SQL condition, not: {}", condition));
  }
}

}  // namespace

std::string format_sample(const SampleFilter& sample) {
  std::vector<std::string> flags;
  if (sample.condition) {
    flags.push_back("--where " + Value(*sample.condition).to_repr());
  }
  if (sample.row_limit) {
    flags.push_back(fmt::format("--limit {}", *sample.row_limit));
  }
  return join_strings(flags, " ");
}

std::string render_sampled_rows(Session& session, const Relation& table,
                                const SampleFilter& sample) {
  std::string query = "select * from " + table.render_name();
  if (sample.condition) {
    require_single_expression(*sample.condition,
                              get_source_dialect(session.get_dialect()).get_lexical_rules());
    query = translate_query(session, query + " where " + parenthesize_query(*sample.condition));
  }
  if (sample.row_limit) {
    query += fmt::format("\nlimit {}", *sample.row_limit);
  }
  return parenthesize_query(query) + " as sampled";
}

void reject_mixed_backup(const Backup& backup, bool is_sample) {
  if (std::ranges::any_of(backup.tables, [&](const SavedTable& table) {
        return table.sample.has_value() != is_sample;
      })) {
    throw Error(fmt::format("the backup in {} holds {}, so {} cannot be added to it",
                            backup.directory.string(), is_sample ? "whole tables" : "samples",
                            is_sample ? "a sample" : "a whole table"))
        .with_hint("use a separate directory for the samples of --limit and --where");
  }
}

void check_sample_destination(const Project& project, const SavedTable& table,
                              const Relation& destination) {
  if (!table.sample) {
    return;
  }
  const bool is_origin = is_same_relation(table.origin, get_origin(project, destination));
  if (is_origin || !accepts_samples(project)) {
    throw Error(fmt::format("the backup has only a sample of {} ({}), which cannot be restored as "
                            "the whole table",
                            table.origin.relation, format_sample(*table.sample)))
        .with_hint("a sample can be restored only into another target that sets `dialect`");
  }
}

void record_restored_sample(Session& session, const Relation& table,
                            const std::optional<SampleFilter>& sample) {
  if (std::string flags = sample.transform(format_sample).value_or("");
      flags != read_restored_sample(session, table)) {
    create_records_table(session, table);
    append_records(session, table, sample_record_kind, {{.detail = std::move(flags)}});
  }
}

void reject_restored_sample(const Project& project, Session& session, const Relation& table) {
  if (!accepts_samples(project)) {
    return;
  }
  if (const std::string flags = read_restored_sample(session, table); !flags.empty()) {
    throw Error(fmt::format("{} was restored from a sample ({}), so it cannot be saved as a whole "
                            "table",
                            table.get_label(), flags))
        .with_hint("exclude it, or save it as a sample with --where true");
  }
}

}  // namespace drumlin
