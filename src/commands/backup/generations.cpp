#include "commands/backup/generations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "common/log.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

using Generations = std::vector<const SavedTable*>;

/// The account, address or file that holds the target's database, without credentials. A file in
/// the project has a relative path, so that the project directory can move.
std::string get_server(const Project& project) {
  const Dict& target = project.target.visible;
  const bool is_emulated = !project.target.adapter->host_type.empty();
  if (!is_emulated && target.get_value("account").is_truthy()) {
    return to_lower(target.get_value("account").to_str());
  }
  if (!is_emulated && target.get_value("host").is_truthy()) {
    return fmt::format("{}:{}", target.get_value("host").to_str(),
                       target.get_value("port").to_str());
  }
  const std::string path = target.get_value("path").to_str();
  if (path.contains(':')) {
    return path.substr(0, path.find('?'));
  }
  const fs::path file = fs::weakly_canonical(fs::absolute(path));
  const fs::path relative = fs::proximate(file, project.invocation.project_dir);
  return (relative.string().starts_with("..") ? file : relative).string();
}

/// `snapshot.orders` for `snapshot.shop.orders`.
std::string remove_package(std::string unique_id) {
  const std::size_t first = unique_id.find('.');
  return first == std::string::npos
             ? unique_id
             : unique_id.erase(first, unique_id.find('.', first + 1) - first);
}

bool has_same_name(const Origin& left, const Origin& right) {
  return left.warehouse == right.warehouse && left.relation == right.relation;
}

bool may_be_same_relation(const Origin& saved, const Origin& destination) {
  return saved.is_complete() ? is_same_relation(saved, destination)
                             : has_same_name(saved, destination);
}

/// Whether the destination is the saved target after a move to another database or warehouse.
bool is_moved_target(const Origin& saved, const Origin& destination) {
  return (!saved.is_complete() || saved.target == destination.target) &&
         (saved.warehouse != destination.warehouse || saved.relation == destination.relation);
}

bool matches_name(const Origin& origin, std::string_view name) {
  const std::string schema = origin.relation.substr(0, origin.relation.find('.'));
  const std::array names = {origin.target,
                            origin.server,
                            origin.database,
                            schema,
                            origin.relation,
                            origin.database + "." + schema,
                            origin.database + "." + origin.relation};
  return std::ranges::any_of(
      names, [&](const auto& candidate) { return equals_ignoring_case(candidate, name); });
}

Generations filter_by_origin(Generations generations, const auto& predicate) {
  std::erase_if(generations, [&](const SavedTable* table) { return !predicate(table->origin); });
  return generations;
}

bool has_one_origin(const Generations& generations) {
  return !generations.empty() && std::ranges::all_of(generations, [&](const SavedTable* table) {
    return may_be_same_relation(table->origin, generations.back()->origin);
  });
}

std::string format_origins(const Generations& generations) {
  std::vector<std::string> origins;
  for (const SavedTable* table : generations) {
    if (std::string text = format_origin(table->origin); !std::ranges::contains(origins, text)) {
      origins.push_back(std::move(text));
    }
  }
  return join_strings(origins, " and ");
}

Generations filter_by_name(const Generations& generations, const std::string& name) {
  Generations named =
      filter_by_origin(generations, [&](const Origin& saved) { return matches_name(saved, name); });
  if (!has_one_origin(named)) {
    throw Error(fmt::format("--origin {} matches {} of the saved relations: {}", name,
                            named.empty() ? "none" : "more than one", format_origins(generations)))
        .with_hint("give the target, schema, database, server or relation name of one of them");
  }
  return named;
}

const SavedTable* choose_generation_by_time(const Generations& generations,
                                            std::optional<Instant> as_of) {
  std::vector<std::string> times;
  for (const SavedTable* table : generations | std::views::reverse) {
    if (!as_of || table->saved_at <= *as_of) {
      return table;
    }
    times.push_back(format_iso_timestamp(table->saved_at));
  }
  throw Error(fmt::format("the backup has no generation of {} from {} or earlier",
                          generations.back()->origin.relation,
                          format_iso_timestamp(as_of.value_or(get_current_time()))))
      .with_hint("its generations were saved at " + join_strings(times, ", "));
}

}  // namespace

bool is_same_relation(const Origin& left, const Origin& right) {
  return has_same_name(left, right) && left.database == right.database &&
         left.server == right.server;
}

Origin get_origin(const Project& project, const Relation& relation) {
  return {.warehouse = project.target.adapter->get_engine_type(),
          .relation = relation.get_label(),
          .target = project.target.name,
          .server = mask_secrets(get_server(project)),
          .database = mask_secrets(relation.database)};
}

std::string format_origin(const Origin& origin) {
  return origin.is_complete()
             ? fmt::format("{} (target {}, {} database {} at {})", origin.relation, origin.target,
                           origin.warehouse, origin.database, origin.server)
             : fmt::format("{} ({})", origin.relation, origin.warehouse);
}

Generations find_generations(const Backup& backup, const Manifest& manifest, const Node& node) {
  Generations exact;
  Generations renamed;
  for (const SavedTable& table : backup.tables) {
    if (table.unique_id == node.unique_id) {
      exact.push_back(&table);
    } else if (manifest.find_node(table.unique_id) == nullptr &&
               remove_package(table.unique_id) == remove_package(node.unique_id)) {
      renamed.push_back(&table);
    }
  }
  return exact.empty() ? renamed : exact;
}

const SavedTable* find_latest_generation(const Backup& backup, const RunScope& scope,
                                         const Node& node) {
  const Origin origin = get_origin(scope.project, node.relation);
  const Generations generations =
      filter_by_origin(find_generations(backup, scope.manifest, node),
                       [&](const Origin& saved) { return may_be_same_relation(saved, origin); });
  return generations.empty() ? nullptr : generations.back();
}

void prune_generations(std::vector<SavedTable>& tables, const SavedTable& latest,
                       std::int64_t keep_count) {
  std::int64_t generation_count = 0;
  for (std::ptrdiff_t index = std::ssize(tables) - 1; index >= 0; --index) {
    const auto table = tables.begin() + index;
    if (table->unique_id == latest.unique_id && is_same_relation(table->origin, latest.origin) &&
        ++generation_count > keep_count) {
      tables.erase(table);
    }
  }
}

ChosenGeneration choose_generation(const Generations& generations, const Origin& destination,
                                   const GenerationQuery& query) {
  if (query.origin_name) {
    return {.table = choose_generation_by_time(filter_by_name(generations, *query.origin_name),
                                               query.as_of)};
  }
  const Generations same = filter_by_origin(
      generations, [&](const Origin& saved) { return may_be_same_relation(saved, destination); });
  if (!same.empty()) {
    return {.table = choose_generation_by_time(same, query.as_of)};
  }
  Generations moved = filter_by_origin(
      generations, [&](const Origin& saved) { return is_moved_target(saved, destination); });
  if (query.has_explicit_target && has_one_origin(generations) &&
      generations.back()->origin.warehouse != destination.warehouse) {
    moved = generations;
  }
  if (moved.empty()) {
    throw create_origin_error(generations, destination);
  }
  const SavedTable* table = choose_generation_by_time(moved, query.as_of);
  // Copies from two databases of one warehouse type are different data, not steps of one move.
  if (!has_one_origin(filter_by_origin(moved, [&](const Origin& saved) {
        return saved.warehouse == table->origin.warehouse;
      }))) {
    throw create_origin_error(generations, destination);
  }
  return {.table = table, .requires_empty_table = true};
}

Error create_origin_error(const Generations& generations, const Origin& destination) {
  const Origin& example = generations.back()->origin;
  return Error(fmt::format("the backup has no copy of {}, only of {}", format_origin(destination),
                           format_origins(generations)))
      .with_hint(fmt::format("to restore another relation's rows, name it, as in --origin {}",
                             example.is_complete() ? example.target : example.relation));
}

}  // namespace drumlin
