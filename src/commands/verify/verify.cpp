#include "commands/verify/verify.h"

#include <fmt/format.h>

#include "commands/verify/history.h"
#include "commands/verify/lineage_cache.h"
#include "commands/verify/model.h"
#include "compiler/compile_node.h"
#include "materialization/logic_tracking.h"
#include "materialization/materialize.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// Throws if `condition` could escape the parentheses that enclose it.
void validate_where_condition(std::string_view condition, LexicalRules rules) {
  const std::string enclosed = fmt::format("({}\n)", condition);
  SqlLexer lexer(enclosed, rules);
  int depth = 0;
  int top_level_token_count = 0;
  bool ends_statement = false;
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    depth += get_depth_change(*token);
    top_level_token_count += depth <= 0 ? 1 : 0;
    ends_statement = ends_statement || token->matches_word(";");
  }
  if (depth != 0 || top_level_token_count != 1 || ends_statement) {
    throw Error(fmt::format(
        "--where must be one condition, with balanced parentheses and quotes: {}", condition));
  }
}

VerifyResult make_missing_table_result(const Node& node, const std::optional<Relation>& stored) {
  const std::string advice =
      node.type == ResourceType::Snapshot
          ? "If it had a history, `drumlin restore` restores it from a backup; `drumlin "
            "snapshot` starts a new one."
          : fmt::format("Build it with `drumlin run --select {}`.", node.name);
  return {.summary = stored ? fmt::format("{} is a {}, not a table", node.relation.get_label(),
                                          get_relation_kind_name(stored->kind))
                            : node.relation.get_label() + " does not exist",
          .details = {advice},
          .error_count = 1};
}

void set_verify_outcome(Outcome& outcome, VerifyResult verify_result) {
  outcome.failures = verify_result.error_count;
  outcome.message = std::move(verify_result.summary);
  if (verify_result.error_count > 0) {
    outcome.status = Status::Fail;
    for (const std::string& line : verify_result.details) {
      outcome.message += "\n    " + line;
    }
  } else if (!verify_result.details.empty()) {
    outcome.notes.push_back(join_strings(verify_result.details, "\n"));
  }
}

}  // namespace

bool is_verifiable(const Node& node) {
  return node.type == ResourceType::Snapshot ||
         (node.type == ResourceType::Model && node.get_materialization() == "incremental");
}

Verifier::Verifier(VerifyRequest request, LexicalRules rules)
    : request_(std::move(request)), lineage_cache_(std::make_unique<LineageCache>()) {
  if (request_.should_delete && !request_.should_repair) {
    throw Error("--delete only acts as part of a repair").with_hint("use --repair --delete");
  }
  validate_where_condition(request_.where, rules);
}

Verifier::~Verifier() = default;

void Verifier::record_as_rebuilt(NodeRun& run) {
  std::call_once(load_fingerprints_once_, [&] {
    std::vector<const Node*> nodes;
    nodes.reserve(run.scope.selected.size());
    for (const std::string& id : run.scope.selected) {
      nodes.push_back(run.scope.manifest.find_node(id));
    }
    begin_logic_tracking(run.scope, run.session, nodes);
  });
  record_rebuild(run.scope, run.session, run.node);
  report_staleness(run);
}

void Verifier::verify_node(NodeRun& run) {
  const auto run_verification = [&] {
    const std::optional<Relation> stored = run.session.find_relation(run.node.relation);
    if (!stored || stored->kind != RelationKind::Table) {
      set_verify_outcome(run.outcome, make_missing_table_result(run.node, stored));
    } else if (run.node.type == ResourceType::Snapshot) {
      set_verify_outcome(run.outcome, verify_history(run, request_));
    } else {
      VerifyResult verify_result = verify_model(run, request_, *lineage_cache_);
      if (request_.should_repair && verify_result.equals_rebuild) {
        record_as_rebuilt(run);
      }
      set_verify_outcome(run.outcome, std::move(verify_result));
    }
  };
  try {
    request_.should_repair ? run_with_conflict_retry(run, run_verification) : run_verification();
  } catch (Error& error) {
    locate_in_compiled_sql(run, run.session.get_failed_statement(), error);
    throw;
  }
}

}  // namespace drumlin
