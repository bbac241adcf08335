#pragma once

#include "commands/docs/value_masking.h"
#include "common/text.h"
#include "sql/lexer.h"
#include "value/value.h"

namespace drumlin {

/// Converts the failure messages of run results to the page's format, without their row values.
class FailureDocumentBuilder {
 public:
  /// `nodes` are the page's node and macro documents, and must outlive this object.
  FailureDocumentBuilder(const List& nodes, LexicalRules rules) : nodes_(nodes), rules_(rules) {}

  /// Returns a `{kind, message, location, excerpt}` for each error in `message`, which is in the
  /// format of `describe_failure`. Other text becomes one error that has only a `message`.
  /// `compiled_code` is the SQL that failed, which may differ from the node's current SQL.
  List build_error_documents(std::string_view unique_id, const std::string& message,
                             const std::string& compiled_code);

 private:
  /// Builds the indexes of `nodes_` on the first call.
  void index_nodes();

  const List& nodes_;
  LexicalRules rules_;
  WordSet project_names_;
  StringMap<Value> nodes_by_id_;
  StringMap<std::string> macro_code_by_path_;
};

}  // namespace drumlin
