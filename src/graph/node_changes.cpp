#include "graph/node_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <set>

#include "common/log.h"
#include "common/text.h"
#include "common/time.h"
#include "parser/call_scanner.h"
#include "project/node_document.h"
#include "project/settings.h"
#include "value/json.h"

namespace drumlin {
namespace {

using Keys = std::initializer_list<std::string_view>;

/// An absent key equals a key whose value is none, because dbt versions differ in which they write.
bool has_same_entries(const Dict& current, const Dict& saved, Keys ignored = {}) {
  std::size_t shared_key_count = 0;
  for (const auto& [key, value] : current) {
    const std::string name = key.to_str();
    shared_key_count += saved.contains(name) ? 1 : 0;
    if (!std::ranges::contains(ignored, name) && !is_same_as_saved(value, saved.get_value(name))) {
      return false;
    }
  }
  return shared_key_count == saved.size() ||
         std::ranges::all_of(saved, [&](const Dict::Entry& entry) {
           const std::string& name = entry.first.as_string();
           return !entry.second.has_value() || current.contains(name) ||
                  std::ranges::contains(ignored, name);
         });
}

std::optional<Instant> to_optional_instant(const Value& value) {
  return value.has_value() ? parse_instant(value.to_str()) : std::nullopt;
}

/// Compares a node with its saved manifest entry.
class NodeComparison {
 public:
  NodeComparison(const Node& node, const SavedEntry& saved)
      : node_(node), saved_(saved), saved_config_(saved.get_field("unrendered_config")) {
    normalize_saved_config();
  }

  bool has_same_fields(Keys keys) const {
    return std::ranges::all_of(keys, [&](std::string_view key) {
      return is_same_as_saved(get_node_field(node_, key), saved_.get_field(key));
    });
  }

  bool has_same_body() const {
    return node_.type == ResourceType::Seed ? has_same_fields({"checksum"})
                                            : has_same_fields({"raw_code"});
  }

  /// Compares unrendered settings, so that a target-dependent value does not count as a change.
  bool has_same_config() const {
    const auto is_same_except = [&](Keys ignored) {
      return has_same_entries(node_.unrendered_config, get_dict_entries(saved_config_), ignored);
    };
    switch (node_.type) {
      case ResourceType::Source:
      case ResourceType::Exposure:
        return is_same_except({});
      case ResourceType::Metric:
        return is_same_except({"group"});
      case ResourceType::SemanticModel:
      case ResourceType::SavedQuery:
        return has_same_fields({"config"});
      default:
        return is_same_except({"alias", "schema", "database", "tags", "group"});
    }
  }

  bool has_same_relation() const {
    if (node_.type == ResourceType::Source) {
      const bool has_unrendered = !saved_.get_field("unrendered_schema").is_undefined();
      return has_unrendered
                 ? has_same_fields({"unrendered_database", "unrendered_schema", "identifier"})
                 : has_same_fields({"database", "schema", "identifier"});
    }
    return std::ranges::all_of(Keys{"database", "schema", "alias"}, [&](std::string_view key) {
      return is_same_as_saved(node_.unrendered_config.get_value(key), saved_config_[key]);
    });
  }

  bool has_same_persisted_descriptions() const {
    const Value& persisted = node_.config.get_value("persist_docs");
    if (persisted["relation"].is_truthy() && !has_same_fields({"description"})) {
      return false;
    }
    if (!persisted["columns"].is_truthy()) {
      return true;
    }
    const Value columns = saved_.get_field("columns");
    return get_dict_entries(columns).size() == node_.columns.size() &&
           std::ranges::all_of(node_.columns, [&](const ColumnInfo& column) {
             return is_same_as_saved(column.description, columns[column.name]["description"]);
           });
  }

  bool has_same_contract() const {
    if (node_.type != ResourceType::Model) {
      return true;
    }
    const Value current = get_node_field(node_, "contract");
    const Value saved = saved_.get_field("contract");
    return current["enforced"].is_truthy() == saved["enforced"].is_truthy() &&
           (!current["enforced"].is_truthy() ||
            is_same_as_saved(current["checksum"], saved["checksum"]));
  }

  /// Compares the fields that count for `state:modified` but have no `state:modified.*` selector.
  bool has_same_other_fields() const {
    switch (node_.type) {
      case ResourceType::Model:
        return has_same_fields({"fqn", "latest_version", "access"}) &&
               to_optional_instant(get_node_field(node_, "deprecation_date")) ==
                   to_optional_instant(saved_.get_field("deprecation_date"));
      case ResourceType::Function:
        return has_same_fields({"fqn", "arguments", "returns"}) &&
               has_same_items("overloads", {"defined_in", "arguments", "returns", "raw_body"});
      case ResourceType::UnitTest:
        return has_same_fields({"model", "versions", "given", "expect", "overrides"});
      case ResourceType::Source:
        return has_same_fields({"fqn", "quoting", "freshness", "loaded_at_field", "external"});
      case ResourceType::Exposure:
        return has_same_parents() &&
               has_same_fields({"fqn", "type", "owner", "maturity", "url", "description", "label"});
      case ResourceType::Metric:
        return has_same_fields({"type", "description", "label"});
      case ResourceType::SemanticModel:
        return has_same_fields({"model", "description", "defaults", "entities", "dimensions",
                                "measures", "primary_entity", "group"});
      case ResourceType::SavedQuery:
        return has_same_fields({"description", "label", "group", "tags"}) &&
               has_same_entries(get_dict_entries(get_node_field(node_, "query_params")),
                                get_dict_entries(saved_.get_field("query_params")),
                                {"order_by", "limit"}) &&
               has_same_items("exports", {"name", "unrendered_config"});
      default:
        return has_same_fields({"fqn"});
    }
  }

 private:
  /// dbt saves an argument of `config()` as its value, its source text or a dump of its syntax
  /// tree. A dump is treated as equal to the current value if `raw_code` is unchanged.
  void normalize_saved_config() {
    std::optional<bool> has_same_code;
    for (const auto& [key, current] : node_.unrendered_config) {
      const Value saved = saved_config_[key.to_str()];
      if (saved.is_undefined() || saved == current) {
        continue;
      }
      const std::string text = saved.to_str();
      // dbt 1.12.8 saves a list, tuple or dict as a container of its items' source text.
      const bool is_container_source =
          (saved.is_list() || saved.is_dict()) && current.is_string() &&
          extract_unrendered_config(node_.raw_code).get_value(key.to_str()) == current;
      const bool is_dump =
          is_container_source || text.contains("ctx='load')") || text.contains("Const(value=");
      if (is_dump && !has_same_code) {
        has_same_code = has_same_fields({"raw_code"});
      }
      if (is_dump ? *has_same_code : text == current.to_str()) {
        saved_config_.as_dict().set_value(key, current);
      }
    }
  }

  bool has_same_parents() const {
    const std::vector<std::string> saved = saved_.get_field("depends_on")["nodes"].as_strings();
    return std::set(saved.begin(), saved.end()) ==
           std::set(node_.depends_on_nodes.begin(), node_.depends_on_nodes.end());
  }

  /// Compares the lists of dicts under `field`, considering only `keys`.
  bool has_same_items(std::string_view field, Keys keys) const {
    const auto is_same = [&](const Value& current, const Value& saved) {
      return std::ranges::all_of(
          keys, [&](std::string_view key) { return is_same_as_saved(current[key], saved[key]); });
    };
    return std::ranges::equal(get_list_items(get_node_field(node_, field)),
                              get_list_items(saved_.get_field(field)), is_same);
  }

  const Node& node_;
  const SavedEntry& saved_;
  Value saved_config_;
};

/// Whether `node` has source code or is a seed.
bool has_body(const Node& node) {
  using enum ResourceType;
  return !std::ranges::contains(
      std::array{UnitTest, Source, Exposure, Metric, SemanticModel, SavedQuery}, node.type);
}

/// `varchar` for `VARCHAR(10)`: a new size or precision breaks no contract.
std::string get_base_type_name(const Value& type) {
  const std::string text = type.to_str();
  return to_lower(trim_whitespace(std::string_view(text).substr(0, text.find('('))));
}

bool supports_constraints(std::string_view materialized) {
  return materialized == "table" || materialized == "incremental";
}

/// Collects the breaking changes between the saved and the current contract of a model.
class ContractComparison {
 public:
  ContractComparison(const SavedEntry& saved, const Node& model, bool enforces_keys)
      : enforces_keys_(enforces_keys),
        saved_materialization_(saved.get_field("config")["materialized"].to_str()) {
    if (!get_node_field(model, "contract")["enforced"].is_truthy()) {
      reasons.emplace_back("its contract is no longer enforced");
    }
    const Value columns = get_node_field(model, "columns");
    const Value saved_columns = saved.get_field("columns");
    for (const auto& [name, column] : get_dict_entries(saved_columns)) {
      compare_column(name.to_str(), column, columns[name.to_str()]);
    }
    compare_constraints("the model", saved.get_field("constraints"),
                        get_node_field(model, "constraints"));
    if (had_constraints_ && !supports_constraints(model.get_materialization())) {
      reasons.push_back(
          fmt::format("its materialization changed from {} to {}, which enforces no "
                      "constraints",
                      saved_materialization_, model.get_materialization()));
    }
  }

  std::vector<std::string> reasons;

 private:
  void compare_column(const std::string& name, const Value& saved, const Value& current) {
    if (current.is_undefined()) {
      reasons.push_back(fmt::format("column {} was removed", name));
      return;
    }
    if (get_base_type_name(saved["data_type"]) != get_base_type_name(current["data_type"])) {
      reasons.push_back(fmt::format("column {} changed its data_type ({} -> {})", name,
                                    saved["data_type"].to_str(), current["data_type"].to_str()));
    }
    compare_constraints("column " + name, saved["constraints"], current["constraints"]);
  }

  void compare_constraints(std::string_view owner, const Value& saved, const Value& current) {
    if (!supports_constraints(saved_materialization_)) {
      return;
    }
    for (const Value& constraint : get_list_items(saved)) {
      had_constraints_ = true;
      const std::string type = constraint["type"].to_str();
      const bool was_enforced = type == "not_null" || (enforces_keys_ && type != "custom");
      const auto is_kept = [&](const Value& other) { return is_same_as_saved(other, constraint); };
      if (was_enforced && std::ranges::none_of(get_list_items(current), is_kept)) {
        reasons.push_back(fmt::format("a {} constraint was removed from {}", type, owner));
      }
    }
  }

  bool enforces_keys_;
  std::string saved_materialization_;
  bool had_constraints_ = false;
};

}  // namespace

bool is_same_as_saved(const Value& current, const Value& saved) {
  if (!current.has_value() || !saved.has_value()) {
    return current.has_value() == saved.has_value();
  }
  if (current.is_dict() && saved.is_dict()) {
    return has_same_entries(current.as_dict(), saved.as_dict());
  }
  if (current.is_list() && saved.is_list()) {
    return std::ranges::equal(current.as_list(), saved.as_list(), is_same_as_saved);
  }
  if (current.is_object()) {
    std::string json;
    append_json(json, current);
    return parse_json(json) == saved;
  }
  return current == saved ||
         (current.is_string() && Value(mask_secrets(current.as_string())) == saved);
}

Changes compare_node(const Node& node, const std::optional<SavedEntry>& saved) {
  std::optional<NodeComparison> comparison;
  if (saved) {
    comparison.emplace(node, *saved);
  }
  const auto differs = [&](bool (NodeComparison::*is_same)() const) {
    return !comparison || !((*comparison).*is_same)();
  };
  const bool has_code = has_body(node);
  Changes changes{
      .is_new = !saved,
      .body = has_code && differs(&NodeComparison::has_same_body),
      .configs = node.type != ResourceType::UnitTest && differs(&NodeComparison::has_same_config),
      .persisted_descriptions =
          has_code && differs(&NodeComparison::has_same_persisted_descriptions),
      .relation = (has_code || node.type == ResourceType::Source) &&
                  differs(&NodeComparison::has_same_relation),
      .contract = has_code && differs(&NodeComparison::has_same_contract)};
  if (changes.is_new) {
    // As in dbt, a new source, exposure or semantic definition is new but not modified.
    changes.any = has_code || node.type == ResourceType::UnitTest;
    return changes;
  }
  // A generic test's code and relation are derived from its name and config.
  const bool content_changed =
      changes.body || changes.persisted_descriptions || changes.relation || changes.contract;
  changes.any = changes.configs || (content_changed && !node.generic_test) ||
                !comparison->has_same_other_fields();
  return changes;
}

BreakingChange find_breaking_change(const SavedEntry& saved, const Node* model,
                                    bool enforces_keys) {
  if (!saved.get_field("contract")["enforced"].is_truthy()) {
    return {};
  }
  BreakingChange contract{.model = saved.get_field("unique_id").to_str(),
                          .file = saved.get_field("original_file_path").to_str(),
                          .is_versioned = saved.get_field("version").has_value()};
  if (model != nullptr) {
    contract.file = model->original_file_path;
    contract.reasons = ContractComparison(saved, *model, enforces_keys).reasons;
  } else if (to_optional_instant(saved.get_field("deprecation_date")).value_or(Instant::max()) >
             get_current_time()) {
    contract.reasons.emplace_back("it was deleted, renamed or disabled");
  }
  return contract;
}

}  // namespace drumlin
