#include "maintenance/slice_queries.h"

#include <fmt/format.h>

#include "common/text.h"
#include "sql/helper_names.h"

namespace drumlin::maintenance {

std::string render_row_condition(const Syntax& syntax, const KeyFilter& filter,
                                 std::span<const Column> columns, std::string_view alias) {
  std::vector<KeyValue> values;
  values.reserve(filter.outputs.size());
  for (std::size_t index = 0; index < filter.outputs.size(); ++index) {
    values.push_back(
        {.key_index = index,
         .sql = fmt::format("{}.{}", alias, columns[filter.outputs[index]].get_quoted_name())});
  }
  return filter.render_condition(syntax, values).value();
}

std::string render_slice_query(const Syntax& syntax, std::span<const KeyFilter> filters,
                               std::span<const Column> columns, std::string_view select_list,
                               const std::function<std::string(const KeyFilter&)>& get_rows) {
  std::vector<std::string> branches;
  std::string exclusions;
  for (const KeyFilter& filter : filters) {
    const std::string condition = render_row_condition(syntax, filter, columns, "_drumlin_rows");
    branches.push_back(fmt::format("select {} from {} as _drumlin_rows\nwhere {}{}", select_list,
                                   get_rows(filter), condition, exclusions));
    exclusions += " and not " + condition;
  }
  return join_strings(branches, "\nunion all\n");
}

std::string get_stored_flag_name(std::span<const Column> columns) {
  return HelperNames(columns).get_name("is_stored");
}

std::string render_difference_query(std::span<const Column> columns, std::string_view row_hash,
                                    std::string_view stored_rows,
                                    std::string_view recomputed_rows) {
  const std::string both_sides =
      fmt::format("(select *, 1 as {} from {} union all select *, 0 from {}) as _drumlin_both",
                  get_stored_flag_name(columns), stored_rows, recomputed_rows);
  return fmt::format(
      "select * from {0}\nwhere {1} in (select {1} from {0} group by 1 having sum(2 * {2} - 1) <> "
      "0)",
      both_sides, row_hash, get_stored_flag_name(columns));
}

}  // namespace drumlin::maintenance
