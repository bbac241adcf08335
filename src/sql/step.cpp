#include "sql/step.h"

#include <fmt/format.h>

namespace drumlin {

std::string render_assignments(const std::vector<Assignment>& assignments) {
  std::string list;
  for (const Assignment& assignment : assignments) {
    list += fmt::format("{}{} = {}", list.empty() ? "" : ", ", assignment.column.get_quoted_name(),
                        assignment.value);
  }
  return list;
}

const Relation* get_written_table(const Step& step) {
  return std::visit(
      []<class Kind>(const Kind& change) -> const Relation* {
        if constexpr (std::same_as<Kind, InsertRows> || requires { change.condition; }) {
          return &change.table;
        }
        return nullptr;
      },
      step);
}

}  // namespace drumlin
