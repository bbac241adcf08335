#pragma once

#include <filesystem>
#include <string>

#include "project/config.h"
#include "sql/relation.h"

namespace drumlin {

class Session;

struct PythonModel {
  /// A module that defines `model(dbt, session)`, and `_DbtObject`, the class of its `dbt`.
  std::string code;
  std::filesystem::path path;  ///< Of the file whose text, without leading space, starts `code`.
  Relation relation;
  const Config& config;
};

/// Runs the Python models of one warehouse.
class PythonRunner {
 public:
  virtual ~PythonRunner() = default;

  /// Whether no other node may use the warehouse while a Python model runs.
  virtual bool needs_exclusive_access() const = 0;

  /// Runs `model` without changing its relation. Returns a query for the resulting rows, which is
  /// valid in `session` until the node ends.
  virtual std::string run_model(Session& session, const PythonModel& model) = 0;
};

}  // namespace drumlin
