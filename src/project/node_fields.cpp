#include "project/node_fields.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "common/time.h"
#include "project/node_checksums.h"
#include "project/semantic_fields.h"
#include "value/json.h"

namespace drumlin {
namespace {

using Fields = std::vector<NodeField>;
using Writer = DocumentWriter;

void write_optional_string(Writer& out, std::string_view text) {
  if (text.empty()) {
    out.write_value({});
  } else {
    out.write_string(text);
  }
}

void write_optional_string(Writer& out, const std::optional<std::string>& text) {
  if (text) {
    out.write_string(*text);
  } else {
    out.write_value({});
  }
}

void write_string_list(Writer& out, const std::vector<std::string>& texts) {
  out.begin_list();
  for (const std::string& text : texts) {
    out.write_string(text);
  }
  out.end_list();
}

void write_dict(Writer& out, const Value& dict) {
  if (dict.has_value()) {
    out.write_value(dict);
  } else {
    out.write_dict({});
  }
}

void write_column(Writer& out, const ColumnInfo& column) {
  out.begin_object();
  out.write_key("name").write_string(column.name);
  out.write_key("description").write_string(column.description);
  write_dict(out.write_key("meta"), column.meta);
  write_optional_string(out.write_key("data_type"), column.data_type);
  out.write_key("constraints").begin_list();
  for (const Value& constraint : column.constraints) {
    out.write_value(constraint);
  }
  out.end_list();
  out.write_key("quote").write_value(column.quote ? Value(*column.quote) : Value());
  write_string_list(out.write_key("tags"), column.tags);
  if (!column.extra.contains("config")) {
    out.write_key("config").begin_object();
    write_dict(out.write_key("meta"), column.meta);
    write_string_list(out.write_key("tags"), column.tags);
    out.end_object();
  }
  out.write_key("dimension").write_value(get_semantic_role(column, "dimension"));
  out.write_key("entity").write_value(get_semantic_role(column, "entity"));
  if (!column.extra.contains("granularity")) {
    out.write_key("granularity").write_value({});
  }
  if (!column.extra.contains("doc_blocks")) {
    write_string_list(out.write_key("doc_blocks"), {});
  }
  for (const auto& [key, value] : column.extra) {
    if (const std::string name = key.to_str(); name != "dimension" && name != "entity") {
      out.write_escaped_key(name).write_value(value);
    }
  }
  out.end_object();
}

void write_columns(Writer& out, const Node& node) {
  out.begin_object();
  for (const ColumnInfo& column : node.columns) {
    write_column(out.write_escaped_key(column.name), column);
  }
  out.end_object();
}

void write_refs(Writer& out, const Node& node) {
  out.begin_list();
  for (const RefCall& call : node.refs) {
    out.begin_object();
    out.write_key("name").write_string(call.name);
    write_optional_string(out.write_key("package"), std::string_view(call.package));
    out.write_key("version").write_value(call.version);
    out.end_object();
  }
  out.end_list();
}

/// Writes a call as the list of its arguments, omitting `scope` if it is empty.
void write_call(Writer& out, std::string_view scope, std::string_view name) {
  out.begin_list();
  if (!scope.empty()) {
    out.write_string(scope);
  }
  out.write_string(name);
  out.end_list();
}

void write_sources(Writer& out, const Node& node) {
  out.begin_list();
  for (const SourceCall& call : node.sources) {
    write_call(out, call.source, call.table);
  }
  out.end_list();
}

void write_functions(Writer& out, const Node& node) {
  out.begin_list();
  for (const RefCall& call : node.functions) {
    write_call(out, call.package, call.name);
  }
  out.end_list();
}

void write_depends_on(Writer& out, const Node& node) {
  out.begin_object();
  write_string_list(out.write_key("macros"), node.depends_on_macros);
  if (node.type != ResourceType::Seed) {
    write_string_list(out.write_key("nodes"), node.depends_on_nodes);
  }
  out.end_object();
}

void write_file_checksum(Writer& out, const Node& node) {
  out.begin_object();
  out.write_key("name").write_string(node.checksum.empty() ? "none" : "sha256");
  out.write_key("checksum").write_string(node.checksum);
  out.end_object();
}

void write_contract(Writer& out, const Node& node) {
  const Value& contract = node.config.get_value("contract");
  const bool enforced = contract["enforced"].is_truthy();
  const Value& alias_types = contract["alias_types"];
  out.begin_object();
  out.write_key("enforced").write_value(enforced);
  out.write_key("alias_types").write_value(!alias_types.has_value() || alias_types.is_truthy());
  const bool has_checksum = enforced && node.type == ResourceType::Model;
  out.write_key("checksum")
      .write_value(has_checksum ? Value(compute_contract_checksum(node)) : Value());
  out.end_object();
}

void write_relation_name(Writer& out, const Node& node) {
  const bool stores_failures =
      node.type == ResourceType::Test && node.config.get_flag("store_failures");
  if (node.has_relation() || node.type == ResourceType::Source || stores_failures) {
    out.write_string(node.relation.render_name());
  } else {
    out.write_value({});
  }
}

void write_description(Writer& out, const Node& node) {
  // For a semantic model embedded in a model, an empty description is "" and not null, as for the
  // model.
  const bool is_standalone =
      node.type == ResourceType::SemanticModel && !node.extra.contains("columns");
  if (is_standalone || node.type == ResourceType::SavedQuery) {
    write_optional_string(out, std::string_view(node.description));
  } else {
    out.write_string(node.description);
  }
}

void write_test_metadata(Writer& out, const Node& node) {
  out.begin_object();
  out.write_key("name").write_string(node.generic_test->name);
  out.write_key("kwargs").write_dict(node.generic_test->arguments);
  write_optional_string(out.write_key("namespace"), std::string_view(node.generic_test->package));
  out.end_object();
}

template <auto member>
void write_string_member(Writer& out, const Node& node) {
  out.write_string(node.*member);
}

template <auto member>
void write_value_member(Writer& out, const Node& node) {
  out.write_value(node.*member);
}

void write_schema(Writer& out, const Node& node) { out.write_string(node.relation.schema); }
void write_identifier(Writer& out, const Node& node) { out.write_string(node.relation.identifier); }

NodeField make_plain_field(std::string_view key, std::string_view fallback_json = "null") {
  return {.key = key, .fallback = parse_json(fallback_json)};
}

NodeField make_config_field(std::string_view key, std::string_view fallback_json = "null") {
  return {.key = key, .mirrors_config = true, .fallback = parse_json(fallback_json)};
}

NodeField make_semantic_field(std::string_view key) {
  return {.key = key, .normalize = get_semantic_field};
}

Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The field table of every resource type, composed from shared field groups.
class FieldTables {
 public:
  std::span<const NodeField> get_fields(const Node& node) const {
    return node.generic_test ? generic_test_ : by_type_[static_cast<std::size_t>(node.type)];
  }

  FieldTables() {
    using enum ResourceType;
    for (const ResourceType type : {Snapshot, Test, Analysis, SqlOperation}) {
      get_field_table(type) = compiled_;
    }
    get_field_table(Model) = compiled_ + make_model_fields();
    get_field_table(Seed) = parsed_ + Fields{make_plain_field("root_path"), depends_on_};
    get_field_table(Operation) = compiled_ + Fields{make_plain_field("index")};
    get_field_table(Function) =
        compiled_ + Fields{make_plain_field("returns", R"({"data_type": ""})"),
                           make_plain_field("arguments", "[]"),
                           make_plain_field("overloads", "[]")};
    get_field_table(Source) = identity_ + relation_fields_ + make_source_fields();
    get_field_table(UnitTest) = identity_ + make_unit_test_fields();
    get_field_table(Exposure) = dependent_ + make_exposure_fields();
    get_field_table(Metric) = dependent_ + make_metric_fields();
    get_field_table(SemanticModel) = dependent_ + make_semantic_model_fields();
    get_field_table(SavedQuery) = dependent_ + make_saved_query_fields();
  }

 private:
  Fields& get_field_table(ResourceType type) { return by_type_[static_cast<std::size_t>(type)]; }

  static Fields make_model_fields() {
    return {make_config_field("access", R"("protected")"),
            make_plain_field("constraints", "[]"),
            {"version", write_value_member<&Node::version>},
            {"latest_version", write_value_member<&Node::latest_version>},
            make_plain_field("deprecation_date"),
            make_plain_field("primary_key", "[]"),
            make_plain_field("time_spine")};
  }

  static Fields make_generic_test_fields() {
    return {{"column_name",
             [](Writer& out, const Node& node) {
               write_optional_string(out, node.generic_test->column_name);
             }},
            make_plain_field("file_key_name"),
            {"attached_node",
             [](Writer& out, const Node& node) {
               write_optional_string(out, std::string_view(node.generic_test->attached_node));
             }},
            {"test_metadata", write_test_metadata}};
  }

  static Fields make_source_fields() {
    return {
        {"source_name", write_string_member<&Node::source_name>},
        make_plain_field("source_description", R"("")"),
        make_plain_field("loader", R"("")"),
        {"identifier", write_identifier},
        make_plain_field(
            "quoting", R"({"database": null, "schema": null, "identifier": null, "column": null})"),
        make_config_field("loaded_at_field"),
        make_config_field("loaded_at_query"),
        make_config_field("freshness"),
        make_plain_field("external"),
        make_plain_field("source_meta", "{}"),
        make_plain_field("unrendered_database"),
        make_plain_field("unrendered_schema")};
  }

  Fields make_unit_test_fields() const {
    return {
        make_plain_field("model", R"("")"),
        make_plain_field("given", "[]"),
        make_plain_field("expect", R"({"rows": null, "format": "dict", "fixture": null})"),
        make_plain_field("overrides"),
        depends_on_,
        {"checksum",
         [](Writer& out, const Node& node) { out.write_string(compute_unit_test_checksum(node)); }},
        {"schema", write_schema},
        make_plain_field("versions"),
        {"version", write_value_member<&Node::version>}};
  }

  Fields make_exposure_fields() const {
    return inputs_ + Fields{make_plain_field("type", R"("dashboard")"),
                            make_plain_field("owner", R"({"email": null, "name": null})"),
                            make_plain_field("label"),
                            make_plain_field("maturity"),
                            make_plain_field("url"),
                            meta_,
                            tags_};
  }

  Fields make_metric_fields() const {
    return inputs_ + Fields{make_semantic_field("label"),
                            make_semantic_field("type"),
                            make_semantic_field("type_params"),
                            make_semantic_field("filter"),
                            make_plain_field("metadata"),
                            make_plain_field("time_granularity"),
                            group_,
                            meta_,
                            tags_};
  }

  Fields make_semantic_model_fields() const {
    return {make_plain_field("model", R"("")"), make_plain_field("node_relation"),
            make_plain_field("label"),          make_plain_field("defaults"),
            make_semantic_field("entities"),    make_semantic_field("measures"),
            make_semantic_field("dimensions"),  make_plain_field("metadata"),
            make_plain_field("primary_entity"), group_};
  }

  Fields make_saved_query_fields() const {
    return {make_semantic_field("query_params"),
            make_semantic_field("exports"),
            make_plain_field("label"),
            make_plain_field("metadata"),
            group_,
            tags_};
  }

  NodeField meta_ = make_config_field("meta", "{}");
  NodeField group_ = make_config_field("group");
  NodeField tags_{"tags", [](Writer& out, const Node& node) { write_string_list(out, node.tags); }};
  NodeField depends_on_{"depends_on", write_depends_on};
  NodeField refs_{"refs", write_refs};
  NodeField unrendered_config_{"unrendered_config", [](Writer& out, const Node& node) {
                                 out.write_dict(node.unrendered_config);
                               }};
  Fields inputs_{{"sources", write_sources}, make_plain_field("metrics", "[]")};

  Fields identity_{
      {"name", write_string_member<&Node::name>},
      {"resource_type",
       [](Writer& out, const Node& node) { out.write_string(get_resource_type_name(node.type)); }},
      {"package_name", write_string_member<&Node::package>},
      {"path", write_string_member<&Node::path>},
      {"original_file_path", write_string_member<&Node::original_file_path>},
      {"unique_id", write_string_member<&Node::unique_id>},
      {"fqn", [](Writer& out, const Node& node) { write_string_list(out, node.fqn); }},
      {"description", write_description},
      {"config", [](Writer& out, const Node& node) { out.write_config(node.config); }},
      {.key = "created_at",
       .fallback = std::chrono::duration<double>(get_current_time().time_since_epoch()).count()}};

  /// The fields of every resource that has a database and a schema.
  Fields relation_fields_{{"database",
                           [](Writer& out, const Node& node) {
                             write_optional_string(out, std::string_view(node.relation.database));
                           }},
                          {"schema", write_schema},
                          {"relation_name", write_relation_name},
                          {"columns", write_columns},
                          {"patch_path",
                           [](Writer& out, const Node& node) {
                             write_optional_string(out, std::string_view(node.patch_path));
                           }},
                          tags_,
                          meta_,
                          unrendered_config_,
                          make_plain_field("doc_blocks", "[]")};

  Fields parsed_ = identity_ + relation_fields_ +
                   Fields{{"alias", write_identifier},
                          {"checksum", write_file_checksum},
                          group_,
                          make_config_field("docs", R"({"show": true, "node_color": null})"),
                          make_plain_field("build_path"),
                          {"raw_code", write_string_member<&Node::raw_code>}};

  Fields compiled_ = parsed_ + inputs_ +
                     Fields{{"language", write_string_member<&Node::language>},
                            refs_,
                            {"functions", write_functions},
                            depends_on_,
                            make_plain_field("compiled_path"),
                            {"contract", write_contract}};

  Fields dependent_ = identity_ + Fields{depends_on_, refs_, unrendered_config_};
  Fields generic_test_ = compiled_ + make_generic_test_fields();
  std::array<Fields, static_cast<std::size_t>(ResourceType::SavedQuery) + 1> by_type_;
};

}  // namespace

void NodeField::write_field(DocumentWriter& out, const Node& node) const {
  if (normalize != nullptr) {
    out.write_value(normalize(node, key));
  } else if (const Value& extra_value = node.extra.get_value(key); !extra_value.is_undefined()) {
    out.write_value(extra_value);
  } else if (compute != nullptr) {
    compute(out, node);
  } else if (mirrors_config && node.config.get_value(key).has_value()) {
    out.write_value(node.config.get_value(key));
  } else {
    out.write_value(fallback);
  }
}

std::span<const NodeField> get_node_fields(const Node& node) {
  static const FieldTables tables;
  return tables.get_fields(node);
}

}  // namespace drumlin
