#include "execution/query_comment.h"

#include <array>

#include "context/node_context.h"
#include "project/node_document.h"
#include "value/json.h"

namespace drumlin {
namespace {

/// The setting is a macro's body, so that it may `return` its text.
Macro make_comment_macro(const std::string& body) {
  const auto source = std::make_shared<const Source>(Source{
      .path = "query-comment in dbt_project.yml",
      .text = "{% macro query_comment(connection_name, node) -%}" + body + "{% endmacro %}"});
  constexpr std::array<std::string_view, 1> tags{"macro"};
  return {source, find_blocks(*source, tags).at(0), "query_comment"};
}

}  // namespace

QueryCommenter::QueryCommenter(const Project& project) : project_(project) {
  const Value& setting = project.get_root_package().settings.get_value("query-comment");
  const Value& comment = setting.is_dict() ? setting["comment"] : setting;
  append_ = setting["append"].is_truthy();
  enabled_ = comment.is_undefined() || comment.is_truthy();
  if (comment.is_truthy()) {
    custom_ = make_comment_macro(comment.to_str());
  }
}

QueryComment QueryCommenter::build_comment(const Node* node) const {
  if (!enabled_) {
    return {};
  }
  const std::string text = custom_ ? render_custom_comment(node) : format_default_comment(node);
  if (text.contains("*/")) {
    throw Error("query comment contains illegal value \"*/\": " + text)
        .with_hint("it would end the comment; change query-comment in dbt_project.yml");
  }
  return {.text = std::string(trim_whitespace(text)), .append = append_};
}

std::string QueryCommenter::format_default_comment(const Node* node) const {
  Dict fields{{"app", "dbt"},
              {"dbt_version", dbt_version},
              {"profile_name", project_.target.profile},
              {"target_name", project_.target.name}};
  if (node != nullptr) {
    fields.set_value("node_id", node->unique_id);
  } else {
    fields.set_value("connection_name", main_connection_name);
  }
  return to_json(std::move(fields));
}

std::string QueryCommenter::render_custom_comment(const Node* node) const {
  const Node caller = make_operation_node(project_, "query_comment", "query_comment");
  NodeContext context(project_, caller, nullptr);
  const Value text = custom_->call_macro(
      context, {.positional = node != nullptr ? List{node->unique_id, make_node_document(*node)}
                                              : List{main_connection_name, Value::make_none()}});
  return text.has_value() ? text.to_str() : "";
}

Node make_operation_node(const Project& project, std::string name, std::string unique_id) {
  Node node;
  node.type = ResourceType::Operation;
  node.unique_id = std::move(unique_id);
  node.name = std::move(name);
  node.package = project.get_root_package().name;
  node.fqn = {node.package, node.name};
  node.relation = {.database = project.target.database,
                   .schema = project.target.schema,
                   .identifier = node.name,
                   .quoted = project.quoting};
  return node;
}

}  // namespace drumlin
