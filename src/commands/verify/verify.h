#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "compiler/node_run.h"

namespace drumlin {

class LineageCache;

struct VerifyRequest {
  std::string where;  ///< A condition on the table's columns, or empty.
  bool should_repair = false;
  bool should_delete = false;
};

/// An incremental model or a snapshot.
bool is_verifiable(const Node& node);

/// Verifies, and optionally repairs, the tables of one command. Thread-safe.
class Verifier {
 public:
  /// Throws if `request` has a malformed condition, or requests deletion without repair.
  Verifier(VerifyRequest request, LexicalRules rules);
  ~Verifier();

  /// Fails the node if errors remain in its table. Its templates must be rendered as for a full
  /// refresh.
  void verify_node(NodeRun& run);

 private:
  /// Clears the table's stale status, because no row built by its old logic remains.
  void record_as_rebuilt(NodeRun& run);

  VerifyRequest request_;
  std::unique_ptr<LineageCache> lineage_cache_;
  std::once_flag load_fingerprints_once_;
};

}  // namespace drumlin
