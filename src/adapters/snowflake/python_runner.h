#pragma once

#include <string>

#include "adapter/python_runner.h"

namespace drumlin {

/// Returns a runner that sends each model to Snowflake as a Snowpark procedure.
PythonRunner& get_snowpark_runner();

/// Returns the statement that defines and calls an anonymous procedure, which saves the result of
/// `model` as the temporary table `result`.
std::string render_snowpark_call(const PythonModel& model, const Relation& result);

}  // namespace drumlin
