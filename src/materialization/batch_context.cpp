#include "materialization/batch_context.h"

#include <fmt/format.h>

#include <functional>
#include <map>

#include "compiler/compile_node.h"
#include "compiler/translated_settings.h"
#include "planner/key.h"
#include "sql/time_window.h"
#include "testing/test_support.h"
#include "value/python/python_library.h"

namespace drumlin {

const std::string& require_event_time(const ModelConfig& config) {
  if (!config.event_time) {
    throw Error("a microbatch model must set 'event_time'");
  }
  return *config.event_time;
}

std::string EventTime::render_in_window(const Syntax& syntax, TimeWindow window) const {
  return render_time_in_window(syntax, expression, type, window);
}

EventTime resolve_event_time(Session& session, const ModelConfig& config, const std::string& rows,
                             const Columns& columns) {
  const std::string& setting = require_event_time(config);
  if (as_identifier(setting)) {
    const Column& column = require_column("event_time", setting, columns);
    if (!is_translating(session) || column.type.category != TypeCategory::Struct) {
      return {.expression = column.get_quoted_name(), .type = column.type};
    }
  }
  const std::string expression =
      translate_time_setting(session, "event_time", setting, rows, columns);
  const std::string query = fmt::format("select {} from {} as batch", expression, rows);
  return {.expression = fmt::format("({})", expression),
          .type = session.describe_query(query).at(0).type};
}

/// The parents that a window has filtered, with the type of each one's event time.
class BatchContext::FilteredParents {
 public:
  struct Parent {
    const Node* node = nullptr;
    std::string rows;
    std::string column;
    DataType type;          ///< Empty if the warehouse cannot describe the column.
    std::string condition;  ///< As last rendered.
  };

  explicit FilteredParents(NodeRun& run) : run_(run) {}

  std::string render_condition(const Node& node, const std::string& rows, const std::string& column,
                               TimeWindow window) {
    const auto [entry, is_new] =
        parents_.try_emplace(node.unique_id, Parent{.node = &node, .rows = rows, .column = column});
    Parent& parent = entry->second;
    if (is_new) {
      parent.type = find_type(parent);
    }
    parent.condition = render_time_in_window(get_source_dialect(run_.session.get_dialect()), column,
                                             parent.type, window);
    return parent.condition;
  }

  /// The query `select_list from parent filter`, with any ephemeral models that it needs.
  std::string render_query(const Parent& parent, std::string_view select_list,
                           std::string_view filter) const {
    const std::string query = fmt::format("select {} from {}{}", select_list, parent.rows, filter);
    return parent.node->is_ephemeral()
               ? inline_ephemeral_models(run_.scope, run_.session, query, {&parent.node, 1})
               : query;
  }

  const std::map<std::string, Parent>& get_parents() const { return parents_; }

 private:
  DataType find_type(const Parent& parent) const {
    try {
      return describe_source_query(run_.session, render_query(parent, parent.column, ""))
          .at(0)
          .type;
    } catch (const Error& error) {
      // A pre-hook may create the parent. Otherwise the model's own query reports the error.
      if (error.kind != ErrorKind::Database || !recover_from_query_error(run_.session)) {
        throw;
      }
      return {};
    }
  }

  NodeRun& run_;
  std::map<std::string, Parent> parents_;  ///< By unique id.
};

BatchContext::BatchContext(NodeRun& run, BatchSize size)
    : run_(run), size_(size), parents_(std::make_shared<FilteredParents>(run)) {}

void BatchContext::enter_batch(TimeWindow window) {
  run_.context.set_input_filter(
      {.batch = window,
       .render_window_condition = std::bind_front(&FilteredParents::render_condition, parents_)});
  run_.context.set_model_field(
      "batch", Dict{{"id", replace_substrings(format_batch_label(window.start, size_), "-", "")},
                    {"event_time_start", make_datetime(window.start, true)},
                    {"event_time_end", make_datetime(window.end, true)}});
}

Notes BatchContext::find_unreachable_rows(const std::string& query) const {
  Notes warnings;
  for (const auto& [unique_id, parent] : parents_->get_parents()) {
    // A reference that is followed by `.render()` leaves no condition in the query.
    if (parent.type.name.empty() || !query.contains(parent.rows + " where " + parent.condition)) {
      continue;
    }
    const std::string count_query =
        parents_->render_query(parent, "count(*)", fmt::format(" where {} is null", parent.column));
    const auto row_count = static_cast<std::int64_t>(
        execute_source_sql(run_.session, count_query).get_scalar().as_float());
    if (row_count > 0) {
      warnings.push_back(make_warning(
          "NullEventTime",
          fmt::format("no batch reads {} of {} whose event_time {} is null",
                      format_count(row_count, "row"), parent.node->name, parent.column)));
    }
  }
  return warnings;
}

}  // namespace drumlin
