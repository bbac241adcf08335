#include "maintenance/tracing.h"

#include <algorithm>

namespace drumlin::maintenance {
namespace {

constexpr std::size_t max_lookup_count = 4;
constexpr std::size_t max_alternative_count = 16;

using Traces = std::vector<Trace>;

enum class Subject : std::uint8_t {
  ChangedRows,  ///< The rows that differ.
  MatchedRows,  ///< The rows that contain one of the rows that a lookup selected.
};

Trace start_trace(const Operator& scan) {
  Trace trace{.scan = &scan};
  for (const TermId column : scan.columns) {
    trace.values[column] = {.term = column};
  }
  return trace;
}

class Tracer {
 public:
  /// No trace gets more than `lookup_limit` lookups. If that is 0, none gets a case either.
  Tracer(LogicalPlan& plan, Subject subject, std::size_t lookup_limit, const Cases& assumed)
      : plan_(plan),
        terms_(plan.terms),
        subject_(subject),
        lookup_limit_(lookup_limit),
        assumed_(assumed) {}

  /// Follows `trace`, which describes `start`, up to `end`, or to the root if that is null.
  std::expected<Traces, std::string> follow_trace(Trace trace, const Operator& start,
                                                  const Operator* end) {
    Traces traces = {std::move(trace)};
    for (const Operator* input = &start; input != end && input->parent != nullptr;
         input = input->parent) {
      Traces next;
      for (const Trace& current : traces) {
        next.append_range(apply_operator(current, *input->parent, *input));
      }
      std::erase_if(next, [&](const Trace& result) { return !has_column_value(result); });
      if (next.empty()) {
        return std::unexpected(describe_obstacle(*input->parent, traces.front()));
      }
      std::ranges::stable_sort(next, {}, [](const Trace& result) { return result.lookups.size(); });
      next.resize(std::min(next.size(), max_alternative_count));
      traces = std::move(next);
    }
    return traces;
  }

 private:
  bool has_column_value(const Trace& trace) const {
    return std::ranges::any_of(
        trace.values, [&](const auto& entry) { return !terms_[entry.second.term].is_constant; });
  }

  static std::string describe_obstacle(const Operator& obstacle, const Trace& trace) {
    if (obstacle.kind == OperatorKind::Project) {
      return trace.last_construct.empty()
                 ? "a select list without a column that identifies the changed rows"
                 : trace.last_construct + " whose keys are not selected";
    }
    const bool has_keys = !obstacle.keys.empty() || !obstacle.equalities.empty();
    return obstacle.construct + (has_keys ? " whose keys cannot be traced" : "");
  }

  Traces apply_operator(Trace trace, const Operator& applied, const Operator& input) {
    switch (applied.kind) {
      case OperatorKind::Project:
        return {apply_projection(std::move(trace), applied)};
      case OperatorKind::Group:
        return {keep_partition_keys(std::move(trace), applied)};
      case OperatorKind::Window:
        return apply_window(std::move(trace), applied);
      case OperatorKind::Join:
        return apply_join(std::move(trace), applied, &input == applied.inputs[0] ? 0 : 1);
      case OperatorKind::Union:
        trace.describes_all_rows = false;
        return {std::move(trace)};
      default:
        return {};
    }
  }

  Trace apply_projection(Trace trace, const Operator& project) {
    Substitutions values;
    for (std::size_t index = 0; index < project.columns.size(); ++index) {
      const TermId column = project.columns[index];
      if (const auto value = terms_.substitute_term(project.definitions[index], trace.values);
          value && !terms_[column].is_collated) {
        values[column] = *value;
      }
    }
    trace.values = std::move(values);
    return trace;
  }

  /// A changed row may affect every row of its partition, and those share only the keys.
  Trace keep_partition_keys(Trace trace, const Operator& partition) {
    Substitutions values;
    trace.partition_keys.clear();
    for (const TermId key : partition.keys) {
      if (auto value = terms_.substitute_term(key, trace.values)) {
        value->is_identical &= terms_.is_equality_identity(key, key);
        values[key] = *value;
        trace.partition_keys.insert(value->term);
      }
    }
    trace.values = std::move(values);
    trace.last_construct = partition.construct;
    return trace;
  }

  Traces apply_window(Trace trace, const Operator& window) {
    if (subject_ == Subject::MatchedRows) {
      return {std::move(trace)};
    }
    Traces traces = {keep_partition_keys(trace, window)};
    Lookup lookup{.scan = trace.scan, .extends_rows = true};
    for (const TermId key : traces.front().partition_keys) {
      if (!terms_[key].is_constant) {
        lookup.matches.push_back({.source = key, .target = key});
      }
    }
    if (!trace.describes_all_rows || lookup.matches.empty() ||
        trace.values.size() == traces.front().values.size()) {
      return traces;
    }
    const bool is_repeated = !trace.lookups.empty() && trace.lookups.back().extends_rows &&
                             std::ranges::equal(trace.lookups.back().matches, lookup.matches, {},
                                                &Lookup::Match::target, &Lookup::Match::target);
    if (!is_repeated) {
      trace.lookups.push_back(std::move(lookup));
    }
    if (trace.lookups.size() <= lookup_limit_) {
      traces.push_back(std::move(trace));
    }
    return traces;
  }

  /// `trace` describes the input `side` of `join`.
  Traces apply_join(Trace trace, const Operator& join, std::size_t side) {
    // A changed row of this side may also make a row appear or disappear that lacks its columns.
    const bool loses_columns = (join.is_nullable[side] && subject_ == Subject::ChangedRows) ||
                               (join.is_dependent && side == 1);
    const bool is_other_optional = join.is_nullable[1 - side] || (join.is_dependent && side == 0);
    Traces traces = trace_joined_rows(trace, join, side, loses_columns, is_other_optional);
    if (loses_columns && !join.is_dependent && lookup_limit_ > 0) {
      add_null_row(traces.emplace_back(trace));
    }
    if (loses_columns && is_other_optional && lookup_limit_ > 0) {
      const bool lacks_side = get_case(assumed_, join) == 1;
      trace.cases[join.index] = lacks_side ? 1 : 0;
      traces.append_range(trace_joined_rows(trace, join, side, lacks_side, !lacks_side));
    }
    return traces;
  }

  Traces trace_joined_rows(const Trace& trace, const Operator& join, std::size_t side,
                           bool loses_columns, bool is_other_optional) {
    const std::size_t other = 1 - side;
    Trace direct = trace;
    if (loses_columns) {
      direct.values.clear();
      direct.last_construct = join.construct;
    }
    direct.describes_all_rows &= !join.is_nullable[side] && !loses_columns;
    std::vector<Lookup::Match> matches;
    for (const Equality& equality : join.equalities) {
      const auto [own_key, other_key] = std::pair(equality.sides[side], equality.sides[other]);
      std::optional<Substitute> value = terms_.substitute_term(own_key, trace.values);
      if (!value || terms_[value->term].is_constant) {
        continue;
      }
      direct.join_columns.merge(terms_.find_variables(value->term));
      if (!equality.matches_nulls) {
        matches.push_back({.source = value->term, .target = other_key});
      }
      value->is_identical &= terms_.is_equality_identity(own_key, other_key);
      for (const TermId merged : equality.merged_terms) {
        direct.values[merged] = *value;
      }
      if (!is_other_optional && terms_.are_comparable(own_key, other_key)) {
        direct.values[other_key] = *value;
      }
    }
    Traces traces = {std::move(direct)};
    if (!matches.empty() && !(join.is_dependent && other == 1) &&
        trace.lookups.size() < lookup_limit_) {
      for (Trace& found : look_up_matches(trace, matches, *join.inputs[other])) {
        found.describes_all_rows &= !join.is_nullable[other];
        if (is_other_optional) {
          add_null_row(found);
        }
        traces.push_back(std::move(found));
      }
    }
    return traces;
  }

  /// Returns traces over the rows of `input` that satisfy `matches`.
  Traces look_up_matches(const Trace& trace, const std::vector<Lookup::Match>& matches,
                         const Operator& input) {
    Terms targets;
    targets.reserve(matches.size());
    for (const Lookup::Match& match : matches) {
      targets.push_back(match.target);
    }
    const std::optional<Origin> origin = find_origin(plan_, input, targets, &assumed_);
    if (!origin) {
      return {};
    }
    Trace found = start_trace(*origin->scan);
    Lookup lookup{.scan = origin->scan};
    for (std::size_t index = 0; index < matches.size(); ++index) {
      if (const std::optional<TermId> target = origin->terms[index]) {
        lookup.matches.push_back({.source = matches[index].source, .target = *target});
        found.join_columns.merge(terms_.find_variables(*target));
      }
    }
    found.starts_with_null_row = trace.starts_with_null_row;
    found.lookups = trace.lookups;
    found.lookups.push_back(std::move(lookup));
    found.cases = trace.cases;
    found.cases.insert_range(origin->cases);
    return Tracer(plan_, Subject::MatchedRows, lookup_limit_, assumed_)
        .follow_trace(std::move(found), *origin->scan, &input)
        .value_or(Traces());
  }

  /// Keeps only the values that are null in a row of nulls.
  void add_null_row(Trace& trace) const {
    (trace.lookups.empty() ? trace.starts_with_null_row : trace.lookups.back().adds_null_row) =
        true;
    trace.describes_all_rows = false;
    std::erase_if(trace.values, [&](const auto& entry) {
      return !terms_[entry.first].is_variable() || !terms_[entry.second.term].is_variable();
    });
  }

  LogicalPlan& plan_;
  TermTable& terms_;
  Subject subject_;
  std::size_t lookup_limit_;
  const Cases& assumed_;
};

}  // namespace

std::expected<std::vector<Trace>, std::string> trace_changes(LogicalPlan& plan,
                                                             const Operator& scan,
                                                             const Cases& assumed) {
  return Tracer(plan, Subject::ChangedRows, max_lookup_count, assumed)
      .follow_trace(start_trace(scan), scan, nullptr);
}

std::set<TermId> find_partition_outputs(LogicalPlan& plan, const Operator& partition) {
  std::set<TermId> outputs;
  const Cases no_cases;
  const auto traces =
      Tracer(plan, Subject::ChangedRows, 0, no_cases)
          .follow_trace({.values = plan.get_key_substitutions(partition)}, partition, nullptr);
  for (const TermId output : plan.outputs) {
    if (traces && traces->front().values.contains(output)) {
      outputs.insert(output);
    }
  }
  return outputs;
}

}  // namespace drumlin::maintenance
