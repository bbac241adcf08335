#include "analysis/template_session.h"

#include <algorithm>

#include "adapter/translation.h"
#include "analysis/relation_schemas.h"
#include "compiler/template_words.h"

namespace drumlin {
namespace {

using Existence = PredictedRelation::Existence;

RelationKind predict_relation_kind(const Node* node) {
  return node == nullptr
             ? RelationKind::Table
             : parse_relation_kind(node->get_materialization()).value_or(RelationKind::Table);
}

/// Whether `word`, in lower case, is part of a query of the warehouse's catalog.
bool is_catalog_word(std::string_view word) {
  return word == "information_schema" || word == "show" || word.starts_with("pg_") ||
         word.starts_with("duckdb_");
}

}  // namespace

class TemplateSession::PredictedConnection final : public Connection, public Catalog {
 public:
  explicit PredictedConnection(TemplateSession& owner) : owner_(owner) { owner_.is_used_ = true; }

  QueryResult execute_sql(std::string_view sql, std::size_t max_rows) override {
    owner_.queries_.emplace_back(sql);
    return execute_source_sql(require_warehouse(), sql, max_rows);
  }
  Columns describe_query(std::string_view query) override {
    owner_.queries_.emplace_back(query);
    return describe_source_query(require_warehouse(), query);
  }
  void cancel_statement() override {}
  Catalog& get_catalog() override { return *this; }

  std::vector<Relation> list_relations(const Relation& schema) override {
    owner_.has_guessed_ = true;  // The build may create others.
    return require_warehouse().get_catalog().list_relations(schema);
  }
  std::vector<std::string> list_schemas(const Relation& database) override {
    owner_.has_guessed_ = true;
    return require_warehouse().get_catalog().list_schemas(database);
  }

  std::optional<Relation> find_relation(const Relation& relation) override {
    const PredictedRelation predicted = owner_.predict_relation_(relation);
    const Relation present = relation.with_kind(predict_relation_kind(predicted.node));
    if (predicted.existence != Existence::Unknown) {
      return predicted.existence == Existence::Present ? std::optional(present) : std::nullopt;
    }
    std::optional<Relation> stored;
    if (owner_.warehouse_session_ != nullptr) {
      stored = owner_.warehouse_session_->find_relation(relation);
    } else if (predicted.schema != nullptr) {
      stored = present;
    }
    owner_.has_guessed_ = owner_.has_guessed_ || !stored;  // A hook or a loader may create it.
    return stored;
  }

  Columns get_columns(const Relation& relation) override {
    const PredictedRelation predicted = owner_.predict_relation_(relation);
    if (predicted.existence == Existence::Absent) {
      return {};
    }
    TableSchema schema = predicted.schema != nullptr ? *predicted.schema : TableSchema();
    if ((predicted.schema == nullptr || schema.is_open) && owner_.warehouse_session_ != nullptr) {
      Session& warehouse = *owner_.warehouse_session_;
      merge_schema(schema, {.columns = get_source_columns(warehouse.get_dialect(),
                                                          warehouse.get_columns(relation))});
    }
    Columns columns = std::move(schema.columns);
    owner_.has_guessed_ = owner_.has_guessed_ || columns.empty() || schema.is_open;
    for (Column& column : columns) {
      if (column.type.name.empty()) {
        column.type = owner_.dialect_.get_text_type();
        owner_.has_guessed_types_ = true;
      }
    }
    return columns;
  }

 private:
  Session& require_warehouse() const {
    if (owner_.warehouse_session_ == nullptr) {
      throw Error("the template queries the warehouse, and the command is offline");
    }
    return *owner_.warehouse_session_;
  }

  TemplateSession& owner_;
};

TemplateSession::TemplateSession(const Dialect& dialect, Session* warehouse_session,
                                 Predictor predict_relation)
    : dialect_(dialect),
      warehouse_session_(warehouse_session),
      predict_relation_(std::move(predict_relation)),
      warehouse_(dialect, [this] { return std::make_unique<PredictedConnection>(*this); }),
      session_(warehouse_) {}

bool TemplateSession::has_exact_answers(const Project& project, const Manifest& manifest,
                                        const Node& node) const {
  if (has_guessed_ || (!has_guessed_types_ && queries_.empty())) {
    return !has_guessed_;
  }
  std::vector<std::string> templates{node.raw_code};
  std::vector<std::string> built_names;
  for (const Node* parent : get_read_parents(manifest, node)) {
    if (parent->is_ephemeral()) {
      templates.push_back(parent->raw_code);
    } else if (parent->type != ResourceType::Source) {
      built_names.push_back(to_lower(parent->relation.identifier));
    }
  }
  for (const std::string& query : queries_) {
    const std::string text = to_lower(query);
    if (std::ranges::any_of(split_words(text), is_catalog_word) ||
        std::ranges::any_of(built_names,
                            [&](const std::string& name) { return text.contains(name); })) {
      return false;
    }
  }
  return !has_guessed_types_ ||
         !TemplateWords(project.macros, std::move(templates))
              .contains_any({"data_type", "dtype", "is_string", "is_number", "is_numeric",
                             "is_integer", "is_float", "string_size", "char_size",
                             "numeric_precision", "numeric_scale"});
}

std::vector<const Node*> get_read_parents(const Manifest& manifest, const Node& node) {
  std::vector<const Node*> parents;
  const auto add_parents = [&](const Node& child) {
    for (const std::string& id : child.depends_on_nodes) {
      const Node* parent = manifest.find_node(id);
      if (parent != nullptr && !std::ranges::contains(parents, parent)) {
        parents.push_back(parent);
      }
    }
  };
  add_parents(node);
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the vector.
  for (std::size_t next = 0; next < parents.size(); ++next) {
    if (parents[next]->is_ephemeral()) {
      add_parents(*parents[next]);
    }
  }
  return parents;
}

}  // namespace drumlin
