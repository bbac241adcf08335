#pragma once

#include <map>
#include <string>
#include <vector>

#include "adapter/session.h"
#include "translation/translate.h"

namespace drumlin {

/// The `create function` statements of a project, which the translator inlines at each call. Those
/// of one function are the rows of a view in its schema, so they share the schema's lifetime and
/// the transaction that creates them. Those of temporary functions are in this object.
class StoredFunctions {
 public:
  std::vector<std::string> find_statements(Session& session,
                                           const translation::ObjectName& function) const;

  /// `definition` is the translation of `statement`.
  void create_function(Session& session, const translation::Translation& definition,
                       std::string_view statement);
  void drop_function(Session& session, const translation::Translation& removal);

 private:
  using Overloads = std::map<std::string, std::string>;  ///< Statements by signature.

  std::map<std::string, Overloads> temporary_functions_;  ///< By the name of the view.
};

}  // namespace drumlin
