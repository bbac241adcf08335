#include "parser/unit_tests.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.h"
#include "parser/config_rules.h"
#include "parser/csv_fixture.h"
#include "parser/descriptions.h"
#include "parser/references.h"
#include "project/settings.h"

namespace drumlin {
namespace {

/// Moves a row without nulls to the front, as dbt does: the first row determines a union's types.
void move_non_null_row_first(List& rows) {
  const auto non_null_row = std::ranges::find_if(rows, [](const Value& row) {
    return std::ranges::all_of(row.as_dict(),
                               [](const Dict::Entry& cell) { return cell.second.has_value(); });
  });
  if (non_null_row != rows.end()) {
    std::iter_swap(rows.begin(), non_null_row);
  }
}

void check_incremental_inputs(const Node& test, const Node& model) {
  if (!std::ranges::contains(model.depends_on_macros, "macro.dbt.is_incremental")) {
    return;
  }
  const Value& incremental = test.extra.get_value("overrides")["macros"]["is_incremental"];
  if (!incremental.is_bool()) {
    throw Error(fmt::format("Boolean override for 'is_incremental' must be provided for unit test "
                            "'{}' in model '{}'",
                            test.name, model.name))
        .with_hint("add `overrides: {macros: {is_incremental: false}}`");
  }
  const auto is_this = [](const Value& input) { return input["input"] == "this"; };
  if (incremental.is_truthy() &&
      std::ranges::none_of(test.extra.get_value("given").as_list(), is_this)) {
    throw Error(fmt::format("Unit test '{}' for incremental model '{}' must have a 'this' input",
                            test.name, model.name));
  }
}

bool is_version_included(const Value& versions, const Value& version) {
  const auto is_listed_in = [&](std::string_view key) {
    return std::ranges::contains(versions[key].as_strings(), version.to_str());
  };
  return versions["exclude"].is_truthy()
             ? !is_listed_in("exclude")
             : !versions["include"].is_truthy() || is_listed_in("include");
}

class UnitTestReader {
 public:
  UnitTestReader(const ParseScope& scope, const Manifest& manifest,
                 const std::vector<ProjectFile>& fixtures)
      : scope_(scope), manifest_(manifest) {
    for (const ProjectFile& file : fixtures) {
      fixtures_[file.package->name][file.get_stem()] = &file;
    }
    const auto index_models = [&](const auto& nodes) {
      for (const Node& node : nodes) {
        if (node.type == ResourceType::Model) {
          models_[node.package][node.name].push_back(&node);
        }
      }
    };
    index_models(manifest.get_nodes());
    index_models(manifest.disabled);
  }

  void add_test_nodes(const PropertiesEntry& entry, std::vector<Node>& nodes) const {
    Node test = read_unit_test(entry);
    std::vector<const Node*> models = find_in_package(models_, entry, "model", entry["model"]);
    std::erase_if(models, [](const Node* model) { return !model->config.get_flag("enabled"); });
    if (models.empty() || !test.config.get_flag("enabled")) {
      test.config.set_value("enabled", false);
      test.extra.set_value("schema", Value::make_none());
      nodes.push_back(std::move(test));
      return;
    }
    if (entry["versions"].is_truthy()) {
      std::erase_if(models, [&](const Node* model) {
        return !model->version.has_value() ||
               !is_version_included(entry["versions"], model->version);
      });
    }
    if (models.empty()) {
      throw Error(fmt::format("Unit test '{}' referenced a version of '{}' which was not found",
                              entry.name, entry["model"].to_str()));
    }
    for (const Node* model : models) {
      check_incremental_inputs(test, *model);
      Node& node = nodes.emplace_back(test);
      node.depends_on_nodes = {model->unique_id};
      node.relation.database = model->relation.database;
      node.relation.schema = model->relation.schema;
      node.version = model->version;
      node.unique_id += model->version.has_value() ? "_v" + model->version.to_str() : "";
    }
  }

 private:
  /// Looks up `name` in the package of `entry`. Throws an Error that names `kind` if it is missing.
  template <class T>
  static const T& find_in_package(const StringMap<StringMap<T>>& by_package,
                                  const PropertiesEntry& entry, std::string_view kind,
                                  const Value& name) {
    std::vector<std::string> names;
    if (const auto all = by_package.find(entry.get_package()); all != by_package.end()) {
      if (const auto found = all->second.find(name.to_str()); found != all->second.end()) {
        return found->second;
      }
      for (const auto& [other, value] : all->second) {
        names.push_back(other);
      }
    }
    std::ranges::sort(names);
    throw Error(entry.locate_value(name), fmt::format("Unable to find {} '{}' for unit test '{}'",
                                                      kind, name.to_str(), entry.name))
        .with_hint(format_suggestion(name.to_str(), names));
  }

  Node read_unit_test(const PropertiesEntry& entry) const {
    for (const char* key : {"model", "given", "expect"}) {
      if (!entry[key].has_value()) {
        throw Error(fmt::format("unit test '{}' needs `{}`", entry.name, key));
      }
    }
    const Value none = Value::make_none();
    const std::string model = entry["model"].to_str();
    Node test = create_node(scope_.project, ResourceType::UnitTest, entry);
    test.unique_id = fmt::format("unit_test.{}.{}.{}", test.package, model, test.name);
    test.fqn = make_test_fqn_prefix(entry.get_file());
    test.fqn.insert(test.fqn.end(), {model, test.name});
    scope_.configs.configure_node(test, get_entry_config(entry));
    test.tags = test.config.get_value("tags").as_strings();
    test.description = get_value_or(entry["description"], "").to_str();
    List given;
    for (const Value& input : entry.get_list(entry.data, "given")) {
      if (!input["input"].is_string()) {
        throw Error(entry.locate_value(input),
                    "each entry of `given` needs an `input`, such as ref('orders')");
      }
      given.emplace_back(apply_defaults({{"input", input["input"]}}, read_fixture(entry, input)));
    }
    test.extra = {{"model", model},
                  {"given", std::move(given)},
                  {"expect", read_fixture(entry, entry["expect"])}};
    if (!entry.get_mapping(entry.data, "overrides").empty()) {
      test.extra.set_value(
          "overrides", select_keys(entry["overrides"],
                                   {{"macros", Dict{}}, {"vars", Dict{}}, {"env_vars", Dict{}}}));
    }
    if (!entry.get_mapping(entry.data, "versions").empty()) {
      test.extra.set_value("versions",
                           select_keys(entry["versions"], {{"include", none}, {"exclude", none}}));
    }
    return test;
  }

  Dict read_fixture(const PropertiesEntry& entry, const Value& definition) const {
    Dict fixture = select_keys(
        definition,
        {{"rows", Value::make_none()}, {"format", "dict"}, {"fixture", Value::make_none()}});
    const Value format = fixture.get_value("format");
    require_choice("format", format, {"dict", "csv", "sql"}, entry.locate_value(definition));
    Value rows = definition["rows"];
    if (definition["fixture"].is_truthy() && format != "dict") {
      rows = trim_whitespace(
          find_in_package(fixtures_, entry, "fixture", definition["fixture"])->read_source()->text);
    } else if (!rows.has_value() && format == "dict" && definition["input"].is_string()) {
      rows = read_seed_fixture(entry, definition["input"]);
    }
    const auto is_row = [](const Value& row) { return row.is_dict(); };
    if (format == "dict" ? !rows.is_list() || !std::ranges::all_of(rows.as_list(), is_row)
                         : !rows.is_string()) {
      throw Error(entry.locate_value(definition),
                  fmt::format("Unit test {} has rows which do not match format {}", entry.name,
                              format.to_str()))
          .with_hint(format == "dict" ? "give a list of mappings, or set `format`"
                                      : "give `rows` as text, or name a `fixture`");
    }
    if (format != "sql") {
      List records = format == "csv" ? parse_csv_fixture(rows.as_string()) : rows.as_list();
      move_non_null_row_first(records);
      rows = std::move(records);
    }
    fixture.set_value("rows", rows);
    return fixture;
  }

  /// Reads the rows of the seed that `input` references, for an input that has no `rows`.
  List read_seed_fixture(const PropertiesEntry& entry, const Value& input) const {
    Node probe{.package = entry.get_package()};
    if (input != "this") {
      add_reference(scope_.project, probe, input, entry.locate_value(input));
    }
    const Node* seed =
        probe.refs.empty() ? nullptr : manifest_.find_ref(probe.refs.front(), probe.package);
    if (seed == nullptr || seed->type != ResourceType::Seed) {
      throw Error(entry.locate_value(input),
                  fmt::format("the input {} has no `rows` and is not a seed", input.to_str()))
          .with_hint("write `rows: []` for an empty input");
    }
    return parse_csv_fixture(read_text_file(scope_.project.find_package(seed->package)->root /
                                            seed->original_file_path));
  }

  const ParseScope& scope_;
  const Manifest& manifest_;
  StringMap<StringMap<const ProjectFile*>> fixtures_;
  StringMap<StringMap<std::vector<const Node*>>> models_;
};

}  // namespace

std::vector<Node> read_unit_tests(const ParseScope& scope, const Manifest& manifest,
                                  const std::vector<ProjectFile>& fixtures) {
  if (scope.properties.get_section_entries("unit_tests").empty()) {
    return {};
  }
  const UnitTestReader reader(scope, manifest, fixtures);
  return build_section_nodes(scope, "unit_tests",
                             [&](const PropertiesEntry& entry, std::vector<Node>& nodes) {
                               reader.add_test_nodes(entry, nodes);
                             });
}

}  // namespace drumlin
