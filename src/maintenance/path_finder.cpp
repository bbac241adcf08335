#include "maintenance/path_finder.h"

#include <algorithm>
#include <ranges>

#include "maintenance/pushdown.h"

namespace drumlin::maintenance {
namespace {

constexpr std::size_t max_case_count = 32;

std::vector<std::string> find_column_names(const LogicalPlan& plan, const Terms& terms) {
  std::vector<std::string> names;
  for (const TermId term : terms) {
    for (const TermId variable : plan.terms.find_variables(term)) {
      if (!std::ranges::contains(names, plan.terms[variable].column_name)) {
        names.push_back(plan.terms[variable].column_name);
      }
    }
  }
  return names;
}

/// Returns the path through `lookups`, none of which keeps its preceding rows.
KeyPath build_path(const LogicalPlan& plan, const Operator& scan, const KeyChoice& key,
                   std::span<const Lookup> lookups) {
  KeyPath path{.outputs = key.outputs};
  Terms required_terms;
  required_terms.reserve(key.outputs.size());
  for (const std::size_t output : key.outputs) {
    required_terms.push_back(key.trace->values.at(plan.outputs[output]).term);
    path.values.push_back(render_scan_term(plan, required_terms.back(), source_alias));
  }
  TermId filtered_term = plan.outputs[key.outputs.front()];
  for (const Lookup& lookup : lookups | std::views::reverse) {
    KeyPath::Step step{.table = lookup.scan->table->relation.render_name(),
                       .matches_nulls = lookup.extends_rows,
                       .adds_null_row = lookup.adds_null_row};
    for (const std::string& name : find_column_names(plan, required_terms)) {
      step.columns.push_back(plan.syntax->quote_identifier(name));
    }
    required_terms.clear();
    for (const Lookup::Match& match : lookup.matches) {
      required_terms.push_back(match.source);
      step.matches.emplace_back(render_scan_term(plan, match.source, source_alias),
                                render_scan_term(plan, match.target, scan_alias));
    }
    filtered_term = lookup.matches.front().target;
    path.steps.insert(path.steps.begin(), std::move(step));
  }
  const TermId first = required_terms.front();
  path.request = {.table = scan.table, .columns = find_column_names(plan, required_terms)};
  if (!plan.terms[first].is_variable()) {
    path.request.bucket_expression = render_scan_term(plan, first, "");
  }
  // Without a step, a value of unknown type has reached the output without any conversion.
  path.accepts_buckets = first == filtered_term ||
                         plan.terms.are_comparable(first, filtered_term) ||
                         (lookups.empty() && plan.terms[first].type.name.empty());
  for (const TieHazard* hazard : key.checked_hazards) {
    path.tie_checks.emplace_back(hazard->tie_query, hazard->function);
  }
  return path;
}

/// A lookup that extends its preceding rows gives one path with it and one without it.
std::vector<KeyPath> build_paths(const LogicalPlan& plan, const Operator& scan,
                                 const KeyChoice& key) {
  std::vector<std::vector<Lookup>> variants(1);
  for (const Lookup& lookup : key.trace->lookups) {
    const auto without_lookup = variants;
    for (std::vector<Lookup>& variant : variants) {
      variant.push_back(lookup);
    }
    if (lookup.extends_rows) {
      variants.append_range(without_lookup);
    }
  }
  std::vector<KeyPath> paths;
  paths.reserve(variants.size());
  for (const std::vector<Lookup>& variant : variants) {
    paths.push_back(build_path(plan, scan, key, variant));
    if (key.trace->starts_with_null_row) {
      paths.push_back(paths.back());
      paths.back().starts_from_null_row = true;
    }
  }
  return paths;
}

}  // namespace

std::expected<std::vector<KeyPath>, std::string> PathFinder::find_paths(const Operator& scan) {
  case_count_ = 0;
  return cover_case(scan, {}).transform([&](Coverage coverage) {
    looked_up_scans_[&scan] = std::move(coverage.looked_up_scans);
    return std::move(coverage.paths);
  });
}

std::expected<PathFinder::Coverage, std::string> PathFinder::cover_case(const Operator& scan,
                                                                        const Cases& assumed) {
  const auto traces = trace_changes(plan_, scan, assumed);
  if (!traces) {
    return std::unexpected(traces.error());
  }
  for (const KeyChoice& key : rank_keys(plan_, output_, *traces, hazards_)) {
    Coverage coverage;
    for (const Lookup& lookup : key.trace->lookups) {
      coverage.looked_up_scans.insert(lookup.scan);
    }
    coverage.looked_up_scans.erase(&scan);
    if (!can_reach_scan(coverage.looked_up_scans, scan) &&
        cover_other_cases(scan, *key.trace, assumed, coverage)) {
      coverage.paths.append_range(build_paths(plan_, scan, key));
      return coverage;
    }
  }
  return std::unexpected(describe_missing_key(*traces));
}

bool PathFinder::cover_other_cases(const Operator& scan, const Trace& trace, Cases assumed,
                                   Coverage& coverage) {
  // An outer operator has a higher index, and its case decides whether an inner one matters.
  for (const std::uint32_t split : trace.cases | std::views::keys | std::views::reverse) {
    if (assumed.contains(split)) {
      continue;
    }
    for (std::size_t index = 1; index < plan_.operators[split].inputs.size(); ++index) {
      assumed[split] = index;
      if (++case_count_ > max_case_count) {
        return false;
      }
      auto other = cover_case(scan, assumed);
      if (!other) {
        return false;
      }
      coverage.paths.append_range(other->paths);
      coverage.looked_up_scans.merge(other->looked_up_scans);
    }
    assumed[split] = 0;
  }
  return true;
}

bool PathFinder::can_reach_scan(const Scans& starts, const Operator& scan) const {
  Scans visited;
  std::vector pending(starts.begin(), starts.end());
  while (!pending.empty()) {
    const Operator* next = pending.back();
    pending.pop_back();
    if (const auto found = looked_up_scans_.find(next);
        visited.insert(next).second && found != looked_up_scans_.end()) {
      pending.append_range(found->second);
    }
  }
  return visited.contains(&scan);
}

std::string PathFinder::describe_missing_key(std::span<const Trace> traces) const {
  if (rank_keys(plan_, output_, traces, {}).empty()) {
    return "key columns whose types cannot be compared";
  }
  for (std::size_t count = 1; count <= hazards_.size(); ++count) {
    if (rank_keys(plan_, output_, traces, std::span(hazards_).first(count)).empty()) {
      return "possible ties in " + hazards_[count - 1].function;
    }
  }
  return "a join whose keys are not selected";
}

}  // namespace drumlin::maintenance
