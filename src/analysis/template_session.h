#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "adapter/session.h"
#include "adapter/substitute_warehouse.h"
#include "analysis/stored_schemas.h"
#include "project/manifest.h"

namespace drumlin {

/// The state that a relation will have when a node is built.
struct PredictedRelation {
  enum class Existence : std::uint8_t { Unknown, Present, Absent };

  const Node* node = nullptr;  ///< The node that builds or declares it, if any.
  SchemaPointer schema;        ///< Null if it is unknown.
  Existence existence = Existence::Unknown;
};

/// The session with which a node is rendered before its parents are built. A template's catalog
/// lookups get the predicted relations, and other requests go to the warehouse.
class TemplateSession {
 public:
  using Predictor = std::function<PredictedRelation(const Relation&)>;

  /// `dialect` is the one in which the project is written. `warehouse_session` is null if the
  /// command is offline. A query then throws.
  TemplateSession(const Dialect& dialect, Session* warehouse_session, Predictor predict_relation);

  Session& get_session() { return session_; }

  /// Whether a template has made any request.
  bool is_used() const { return is_used_; }
  /// Whether the templates of `node` got the answers that they will get in a build. That is not so
  /// if columns were unknown, or if a query read a relation that the build may change.
  bool has_exact_answers(const Project& project, const Manifest& manifest, const Node& node) const;

 private:
  class PredictedConnection;

  const Dialect& dialect_;
  Session* warehouse_session_;
  Predictor predict_relation_;
  SubstituteWarehouse warehouse_;
  Session session_;
  bool is_used_ = false;
  bool has_guessed_ = false;
  bool has_guessed_types_ = false;
  std::vector<std::string> queries_;
};

/// Returns the nodes whose relations `node` reads, directly or through ephemeral models, and those
/// ephemeral models.
std::vector<const Node*> get_read_parents(const Manifest& manifest, const Node& node);

}  // namespace drumlin
