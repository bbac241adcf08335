#include "context/values/relation_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/error.h"
#include "common/text.h"
#include "value/operations.h"

namespace drumlin {
namespace {

struct NamePartDescriptor {
  std::string_view name;
  std::string Relation::* text;
  bool NameParts::* flag;
};

constexpr std::array<NamePartDescriptor, 3> parts = {{
    {"database", &Relation::database, &NameParts::database},
    {"schema", &Relation::schema, &NameParts::schema},
    {"identifier", &Relation::identifier, &NameParts::identifier},
}};

struct KindNames {
  RelationKind kind;
  std::string_view constant;
  std::string_view test;
};

constexpr std::array<KindNames, 7> kinds = {{
    {RelationKind::Table, "Table", "is_table"},
    {RelationKind::View, "View", "is_view"},
    {RelationKind::Cte, "CTE", "is_cte"},
    {RelationKind::MaterializedView, "MaterializedView", "is_materialized_view"},
    {RelationKind::DynamicTable, "DynamicTable", "is_dynamic_table"},
    {RelationKind::External, "External", "is_external"},
    {RelationKind::Function, "Function", "is_function"},
}};

RelationKind to_kind(const Value& type) {
  if (!type.has_value()) {
    return RelationKind::Unknown;
  }
  if (const auto kind = parse_relation_kind(type.to_str())) {
    return *kind;
  }
  throw Error(fmt::format("'{}' is not a type of relation", type.to_str()));
}

Value collect_named_arguments(const Arguments& arguments) {
  Dict entries;
  for (const auto& [name, value] : arguments.named) {
    entries.set_value(name, value);
  }
  return entries;
}

/// Binds the `database`, `schema` and `identifier` arguments of `method` and returns them as a
/// dict.
Value bind_name_part_arguments(std::string_view method, const Arguments& arguments) {
  const auto [database, schema, identifier] =
      arguments.bind_parameters(method, {"database", "schema", "identifier"}, 0);
  return Dict{{"database", database}, {"schema", schema}, {"identifier", identifier}};
}

void apply_name_part_policy(NameParts& flags, const Value& policy) {
  if (!policy.has_value()) {
    return;
  }
  for (const NamePartDescriptor& part : parts) {
    if (const Value flag = resolve_attribute(policy, part.name); flag.has_value()) {
      flags.*part.flag = flag.is_truthy();
    }
  }
}

void apply_relation_path(Relation& relation, const Value& path) {
  if (!path.has_value()) {
    return;
  }
  for (const NamePartDescriptor& part : parts) {
    if (const Value text = resolve_attribute(path, part.name); !text.is_undefined()) {
      relation.*part.text = to_text_or_empty(text);
    }
  }
}

/// Applies the keyword arguments that `create`, `incorporate` and `replace` have in common.
void apply_relation_changes(Relation& relation, const Value& changes) {
  apply_relation_path(relation, changes["path"]);
  apply_name_part_policy(relation.quoted, changes["quote_policy"]);
  apply_name_part_policy(relation.included, changes["include_policy"]);
  if (!changes["type"].is_undefined()) {
    relation.kind = to_kind(changes["type"]);
  }
}

Value call_create_method(Quoting quoting, const Arguments& arguments) {
  constexpr std::array<std::string_view, 4> order = {"database", "schema", "identifier", "type"};
  if (arguments.positional.size() > order.size()) {
    throw Error("Relation.create() takes a database, a schema, an identifier and a type");
  }
  const Value fields = collect_named_arguments(arguments);
  for (std::size_t index = 0; index < arguments.positional.size(); ++index) {
    fields.as_dict().set_value(order.at(index), arguments.positional[index]);
  }
  Relation relation{.quoted = quoting};
  apply_relation_path(relation, fields);
  apply_relation_changes(relation, fields);
  return make_relation_value(std::move(relation));
}

Value call_create_from_method(Quoting quoting, const Arguments& arguments) {
  const auto [settings, node] =
      arguments.bind_parameters("create_from", {"quoting", "relation_config"});
  Relation relation{.identifier = to_text_or_empty(resolve_attribute(node, "alias")),
                    .quoted = quoting};
  apply_relation_path(relation, node);
  apply_name_part_policy(relation.quoted, resolve_attribute(node, "quoting"));
  return make_relation_value(std::move(relation));
}

Value call_scd_args_method(const Arguments& arguments) {
  const auto [key, updated_at] =
      arguments.bind_parameters("scd_args", {"primary_key", "updated_at"});
  List expressions = key.is_list() ? key.as_list() : List{key};
  expressions.push_back(updated_at);
  return expressions;
}

/// Returns the attribute `name` that `api.Relation` shares with its instances, or undefined.
Value get_relation_class_attribute(Quoting quoting, std::string_view name) {
  if (const auto* kind = std::ranges::find(kinds, name, &KindNames::constant);
      kind != kinds.end()) {
    return get_relation_kind_name(kind->kind);
  }
  if (name == "create" || name == "create_from") {
    return make_function(
        std::bind_front(name == "create" ? call_create_method : call_create_from_method, quoting));
  }
  if (name == "scd_args") {
    return make_function(call_scd_args_method);
  }
  if (name == "add_ephemeral_prefix") {
    return make_function([](const Arguments& arguments) {
      return Value("__dbt__cte__" +
                   arguments.bind_parameters("add_ephemeral_prefix", {"name"})[0].to_str());
    });
  }
  return {};
}

class RelationClass final : public Object {
 public:
  explicit RelationClass(Quoting quoting) : quoting_(quoting) {}

  std::string_view get_type_name() const override { return "RelationProxy"; }
  Value get_attribute(std::string_view name) override {
    return get_relation_class_attribute(quoting_, name);
  }

 private:
  Quoting quoting_;
};

/// Builds a relation's `path`, `quote_policy` or `include_policy` record.
Value make_name_parts_record(std::string_view type_name,
                             const std::function<Value(const NamePartDescriptor&)>& read_part) {
  Dict entries;
  for (const NamePartDescriptor& part : parts) {
    entries.set_value(part.name, read_part(part));
  }
  const Value plain = entries;
  entries.set_value("get_part", make_function([plain](const Arguments& arguments) {
                      return plain[arguments.bind_parameters("get_part", {"key"})[0].to_str()];
                    }));
  entries.set_value("to_dict",
                    make_function([plain](const Arguments&) { return plain.make_deep_copy(); }));
  return make_record(type_name, std::move(entries));
}

std::string render_reference(const Reference& reference) {
  return reference.substitute_sql.empty() ? reference.relation.render_name()
                                          : reference.substitute_sql;
}

std::string render_limited_reference(const Reference& reference) {
  return reference.has_zero_limit
             ? fmt::format("(select * from {} where false limit 0)", render_reference(reference))
             : render_reference(reference);
}

Value call_include_method(Reference self, const Arguments& arguments) {
  apply_name_part_policy(self.relation.included, bind_name_part_arguments("include", arguments));
  return make_reference_value(std::move(self));
}

Value call_quote_method(Reference self, const Arguments& arguments) {
  apply_name_part_policy(self.relation.quoted, bind_name_part_arguments("quote", arguments));
  return make_reference_value(std::move(self));
}

Value replace_path(Reference self, const Arguments& arguments) {
  apply_relation_path(self.relation, bind_name_part_arguments("replace_path", arguments));
  return make_reference_value(std::move(self));
}

Value call_incorporate_method(Reference self, const Arguments& arguments) {
  const Value changes = collect_named_arguments(arguments);
  apply_relation_changes(self.relation, changes);
  if (changes["limit"].is_none()) {
    self.has_zero_limit = false;
  }
  if (changes["event_time_filter"].is_none()) {
    self.condition.clear();
  }
  return make_reference_value(std::move(self));
}

Value call_without_identifier_method(Reference self, const Arguments& /*arguments*/) {
  self.relation.identifier.clear();
  self.relation.included.identifier = false;
  return make_reference_value(std::move(self));
}

Value call_information_schema_method(Reference self, const Arguments& arguments) {
  const auto [view] = arguments.bind_parameters("information_schema", {"view_name"}, 0);
  Relation& relation = self.relation;
  relation.schema.clear();
  relation.identifier = "INFORMATION_SCHEMA";
  relation.kind = RelationKind::View;
  relation.quoted.identifier = false;
  relation.included = {};
  std::string name = view.is_string() ? relation.render_name() + '.' + view.as_string() : "";
  return make_reference_value({.relation = std::move(relation), .substitute_sql = std::move(name)});
}

Value call_matches_method(Reference self, const Arguments& arguments) {
  const Value expected = bind_name_part_arguments("matches", arguments);
  return std::ranges::all_of(parts, [&](const NamePartDescriptor& part) {
    const Value& text = expected[part.name];
    return !text.has_value() || equals_ignoring_case(text.to_str(), self.relation.*part.text);
  });
}

Value call_get_method(Reference self, const Arguments& arguments) {
  const auto [key, fallback] = arguments.bind_parameters("get", {"key", "default"}, 1);
  const Value relation = make_reference_value(std::move(self));
  if (key.to_str() == "metadata") {
    return Dict{{"type", relation.get_type_name()}};
  }
  Value value = relation.as_object().get_attribute(key.to_str());
  if (!value.is_undefined()) {
    return value;
  }
  return fallback.is_undefined() ? Value::make_none() : fallback;
}

struct Method {
  std::string_view name;
  Value (*body)(Reference, const Arguments&);
};

constexpr auto methods = std::to_array<Method>({
    {"include", call_include_method},
    {"quote", call_quote_method},
    {"incorporate", call_incorporate_method},
    {"replace", call_incorporate_method},
    {"replace_path", replace_path},
    {"without_identifier", call_without_identifier_method},
    {"information_schema", call_information_schema_method},
    {"information_schema_only", call_information_schema_method},
    {"matches", call_matches_method},
    {"get", call_get_method},
});

class RelationValue final : public Object {
 public:
  explicit RelationValue(Reference reference) : reference_(std::move(reference)) {}

  const Reference& get_reference() const { return reference_; }

  std::string_view get_type_name() const override { return "Relation"; }
  bool is_mapping() const override { return true; }
  std::string to_repr() override {
    return fmt::format("<Relation {}>", render_reference(reference_));
  }
  std::size_t compute_hash() override {
    return std::hash<std::string>()(render_reference(reference_));
  }
  Value get_item(const Value& key) override { return get_attribute(key.to_str()); }
  bool contains(const Value& key) override { return !get_item(key).is_undefined(); }

  Cursor make_cursor() override {
    return drumlin::make_cursor(List{"path", "type", "quote_character", "include_policy",
                                     "quote_policy", "dbt_created", "limit"});
  }

  std::string to_str() override {
    std::string rows = render_limited_reference(reference_);
    return reference_.condition.empty()
               ? rows
               : fmt::format("(select * from {} where {})", rows, reference_.condition);
  }

  bool is_equal_to(const Value& other) override {
    auto* relation = other.get_if<RelationValue>();
    return relation != nullptr && relation->to_str() == to_str() &&
           relation->reference_.relation.kind == reference_.relation.kind;
  }

  Value get_attribute(std::string_view name) override {
    if (Value value = get_relation_field(name); !value.is_undefined()) {
      return value;
    }
    if (const auto* found = std::ranges::find(methods, name, &Method::name);
        found != methods.end()) {
      return make_bound_method(
          [this, found](const Arguments& arguments) { return found->body(reference_, arguments); });
    }
    if (name == "render" || name == "render_limited") {
      return make_bound_method(
          [this, body = name == "render" ? render_reference : render_limited_reference](
              const Arguments&) { return Value(body(reference_)); });
    }
    if (name == "quoted") {
      return make_function([quote = reference_.relation.quoted.quote](const Arguments& arguments) {
        return Value(quote.quote_identifier(
            arguments.bind_parameters("quoted", {"identifier"})[0].to_str()));
      });
    }
    return get_relation_class_attribute({}, name);
  }

 private:
  Value get_relation_field(std::string_view name) const {
    const Relation& relation = reference_.relation;
    if (name == "name" || name == "table") {
      name = "identifier";
    }
    if (const auto* part = std::ranges::find(parts, name, &NamePartDescriptor::name);
        part != parts.end()) {
      return to_text_or_none(relation.*part->text);
    }
    if (const auto* kind = std::ranges::find(kinds, name, &KindNames::test); kind != kinds.end()) {
      return relation.kind == kind->kind;
    }
    if (name == "type") {
      return to_text_or_none(get_relation_kind_name(relation.kind));
    }
    if (name == "path") {
      return make_name_parts_record("Path", [&](const NamePartDescriptor& part) {
        return to_text_or_none(relation.*part.text);
      });
    }
    if (name == "quote_policy" || name == "include_policy") {
      const NameParts& flags = name == "quote_policy" ? relation.quoted : relation.included;
      return make_name_parts_record(
          "Policy", [&](const NamePartDescriptor& part) { return Value(flags.*part.flag); });
    }
    return get_secondary_field(name);
  }

  Value get_secondary_field(std::string_view name) const {
    if (name == "limit") {
      return reference_.has_zero_limit ? Value(0) : Value::make_none();
    }
    if (name == "external") {
      return to_text_or_none(reference_.substitute_sql);
    }
    if (name == "quote_character") {
      return "\"";
    }
    constexpr std::array<std::string_view, 5> false_attributes = {
        "dbt_created", "is_pointer", "can_be_renamed", "can_be_replaced", "require_alias"};
    return std::ranges::contains(false_attributes, name) ? Value(false) : Value();
  }

  Reference reference_;
};

}  // namespace

Value make_reference_value(Reference reference) {
  return make_object<RelationValue>(std::move(reference));
}

const Reference& to_reference(const Value& value) {
  const auto* relation = value.get_if<RelationValue>();
  if (relation == nullptr) {
    throw Error(fmt::format("Expected a relation, but got the {} {}", value.get_type_name(),
                            value.to_repr()))
        .with_hint("pass `this`, or the result of ref(), source() or api.Relation.create()");
  }
  return relation->get_reference();
}

Value make_relation_value(Relation relation) {
  return make_reference_value({.relation = std::move(relation)});
}

Relation to_relation(const Value& value) { return to_reference(value).relation; }

Value make_relation_class(Quoting quoting) { return make_object<RelationClass>(quoting); }

Value to_text_or_none(std::string_view text) {
  return text.empty() ? Value::make_none() : Value(text);
}

std::string to_text_or_empty(const Value& value) { return value.has_value() ? value.to_str() : ""; }

}  // namespace drumlin
