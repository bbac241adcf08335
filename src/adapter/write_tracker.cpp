#include "adapter/write_tracker.h"

#include <algorithm>
#include <utility>

#include "common/text.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// A warehouse may truncate a long name, and a name that is not quoted may contain its quotes.
std::string normalize_name(std::string_view name) {
  constexpr std::size_t compared_length = 56;
  std::string normalized = to_lower(name);
  std::erase_if(normalized, [](char character) { return character == '"' || character == '.'; });
  return normalized.substr(0, compared_length);
}

/// Whether `statement` changes no row, no column and no setting.
bool changes_only_properties(const StatementSummary& summary, std::string_view statement,
                             LexicalRules rules) {
  const SqlToken verb = SqlLexer(statement, rules).read_significant_token().value_or(SqlToken{});
  return summary.command == SqlCommand::Annotate ||
         (summary.command == SqlCommand::Create && summary.object_type == "index") ||
         verb.matches_word("analyze") || verb.matches_word("lock");
}

}  // namespace

std::string WriteTracker::get_target(const Relation& relation) {
  // A name without a schema is resolved by the search path, so it may be any relation's.
  if (relation.schema.empty()) {
    return std::string(unknown_target);
  }
  return normalize_name(relation.schema) + "." + normalize_name(relation.identifier);
}

std::string WriteTracker::get_wildcard_target(std::string_view identifier) {
  return "*." + normalize_name(identifier);
}

void WriteTracker::begin_write(const std::string& target) {
  const std::scoped_lock lock(mutex_);
  ++writes_[target].pending_count;
}

void WriteTracker::end_write(const std::string& target) {
  const std::scoped_lock lock(mutex_);
  Writes& writes = writes_.find(target)->second;
  --writes.pending_count;
  writes.ended_at = ++time_;
}

WriteTracker::Time WriteTracker::get_time() const {
  const std::scoped_lock lock(mutex_);
  return time_;
}

std::optional<WriteTracker::Time> WriteTracker::find_last_write(std::string_view target) const {
  const std::string wildcard = "*." + std::string(target.substr(target.find('.') + 1));
  const std::scoped_lock lock(mutex_);
  Writes combined;
  for (const std::string_view name : {target, std::string_view(wildcard), unknown_target}) {
    if (const auto found = writes_.find(name); found != writes_.end()) {
      combined.pending_count += found->second.pending_count;
      combined.ended_at = std::max(combined.ended_at, found->second.ended_at);
    }
  }
  return combined.pending_count > 0 ? std::nullopt : std::optional(combined.ended_at);
}

bool WriteTracker::is_unchanged_since(std::string_view target, Time time) const {
  const std::optional<Time> last_write = find_last_write(target);
  return last_write && *last_write <= time;
}

void SessionWrites::start_node() {
  has_side_effects_ = has_unknown_write_ = false;
  table_count_ = 0;
  interceptor_ = nullptr;
}

void SessionWrites::begin_write(std::string target) {
  if (const auto [entry, is_new] = pending_targets_.insert(std::move(target)); is_new) {
    tracker_.begin_write(*entry);
  }
}

void SessionWrites::begin_unknown_write() {
  has_unknown_write_ = true;
  begin_write(std::string(WriteTracker::unknown_target));
}

std::string SessionWrites::begin_step(const Step& step, std::string sql) {
  for (const Relation& relation : get_changed_relations(step)) {
    const std::string target = WriteTracker::get_target(relation);
    if (interceptor_ && target == intercepted_target_) {
      sql = interceptor_(step, std::move(sql));
    }
    begin_write(target);
  }
  if (std::holds_alternative<DropRelation>(step) || std::holds_alternative<RenameRelation>(step)) {
    begin_write(std::string(WriteTracker::dropped_target));
  }
  return sql;
}

void SessionWrites::begin_statements(std::string_view sql, LexicalRules rules,
                                     bool queries_can_write) {
  for (const std::string_view statement : split_statements(sql, rules)) {
    if (!may_write_rows(statement, rules)) {
      continue;
    }
    const StatementSummary summary = classify_statement(statement, rules);
    if (changes_only_properties(summary, statement, rules)) {
      continue;
    }
    has_side_effects_ = true;
    if (summary.is_temporary && summary.object_type == "view") {
      continue;
    }
    if (queries_can_write || summary.targets.empty() || contains_nested_write(statement, rules)) {
      begin_unknown_write();
    }
    for (const SqlName& name : summary.targets) {
      begin_write(WriteTracker::get_wildcard_target(name.back()));
    }
    if (summary.is_ddl()) {
      begin_write(std::string(WriteTracker::definitions_target));
    }
  }
}

void SessionWrites::end_writes() noexcept {
  for (const std::string& target : std::exchange(pending_targets_, {})) {
    tracker_.end_write(target);
  }
}

void SessionWrites::set_interceptor(const Relation& table, StepInterceptor interceptor) {
  intercepted_target_ = WriteTracker::get_target(table);
  interceptor_ = std::move(interceptor);
}

std::vector<Relation> get_changed_relations(const Step& step) {
  return std::visit(
      []<class Kind>(const Kind& change) -> std::vector<Relation> {
        if constexpr (std::same_as<Kind, CreateSchema> || std::same_as<Kind, SetComment>) {
          return {};
        } else if constexpr (std::same_as<Kind, DropSchema>) {
          return {Relation()};
        } else if constexpr (std::same_as<Kind, CreateTable>) {
          return change.temporary ? std::vector<Relation>() : std::vector{change.table};
        } else if constexpr (std::same_as<Kind, CreateView>) {
          return {change.view};
        } else if constexpr (std::same_as<Kind, DropRelation>) {
          return {change.relation};
        } else if constexpr (std::same_as<Kind, RenameRelation>) {
          return {change.from, change.from.with_identifier(change.to.identifier)};
        } else if constexpr (std::same_as<Kind, SwapTables>) {
          return {change.table, change.other};
        } else {
          return {change.table};
        }
      },
      step);
}

}  // namespace drumlin
