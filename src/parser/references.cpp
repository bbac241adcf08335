#include "parser/references.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "project/settings.h"

namespace drumlin {
namespace {

RefCall parse_reference_arguments(const Arguments& arguments, const Location& location) {
  const List& names = arguments.positional;
  if (names.empty() || names.size() > 2) {
    throw Error(location, "a reference takes a name, or a package and a name");
  }
  RefCall call{.name = names.back().as_string(),
               .package = names.size() == 2 ? names.front().as_string() : "",
               .location = location};
  for (const auto& [key, value] : arguments.named) {
    if (key == "version" || key == "v") {
      call.version = value;
    }
  }
  return call;
}

/// Adds each call of `ref`, `source`, `function` or `metric` to a node.
class ReferenceRecorder final : public SettingsGlobals {
 public:
  ReferenceRecorder(const Project& project, Node& node, const Location& location)
      : SettingsGlobals(project, node.package), node_(node), location_(location) {}

  Value lookup_name(std::string_view name) override {
    if (name != "ref" && name != "source" && name != "function" && name != "metric") {
      return SettingsGlobals::lookup_name(name);
    }
    return make_function([this, kind = std::string(name)](const Arguments& arguments) -> Value {
      record_reference(kind, arguments);
      return "";
    });
  }

  bool has_references = false;

 private:
  void record_reference(std::string_view kind, const Arguments& arguments) {
    has_references = true;
    if (kind == "source") {
      const auto [source, table] =
          arguments.bind_parameters("source", {"source_name", "table_name"});
      node_.sources.push_back({source.as_string(), table.as_string(), location_});
    } else if (kind == "metric") {
      List metrics = get_list_items(node_.extra.get_value("metrics"));
      metrics.emplace_back(arguments.positional);
      node_.extra.set_value("metrics", std::move(metrics));
    } else {
      (kind == "ref" ? node_.refs : node_.functions)
          .push_back(parse_reference_arguments(arguments, location_));
    }
  }

  Node& node_;
  const Location& location_;
};

}  // namespace

void add_reference(const Project& project, Node& node, const Value& expression,
                   const Location& location) {
  ReferenceRecorder recorder(project, node, location);
  if (expression.is_string() && expression.as_string().contains('(')) {
    evaluate_expression(
        std::make_shared<const Source>(location.file, expression.as_string(), location.line),
        recorder);
  }
  if (!recorder.has_references) {
    throw Error(location, fmt::format("{} is not a ref or source expression", expression.to_repr()))
        .with_hint("write ref('model') or source('source', 'table')");
  }
}

void add_recorded_references(Node& node, ParseRecord& record) {
  node.refs.append_range(std::exchange(record.refs, {}));
  node.sources.append_range(std::exchange(record.sources, {}));
  node.functions.append_range(std::exchange(record.functions, {}));
  for (const std::string& macro : std::exchange(record.macros, {})) {
    append_unique(node.depends_on_macros, macro);
  }
}

void append_unique(std::vector<std::string>& list, std::string_view text) {
  if (!std::ranges::contains(list, text)) {
    list.emplace_back(text);
  }
}

}  // namespace drumlin
