#pragma once

#include <string>
#include <vector>

namespace drumlin {

/// Adds the variables of the nearest `.env` file, in the working directory or an ancestor, to the
/// process's environment. A variable that is already set keeps its value. The syntax is
/// python-dotenv's. Returns a warning for each skipped entry; no warning contains a value.
/// Call it before any thread starts.
std::vector<std::string> load_dotenv();

}  // namespace drumlin
