#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "ingest/column_survey.h"
#include "ingest/csv_layout.h"

namespace drumlin {
namespace {

/// Detects the layout of `text`, and surveys all of its cells as one column.
void survey_text(std::string_view text, bool has_backslash_escapes) {
  const ReadSettings settings;
  CsvLayout layout;
  try {
    layout = detect_csv_layout({.name = "input.csv"}, text, true, settings, has_backslash_escapes);
  } catch (const Error&) {
    return;
  }
  if (layout.data_offset > text.size()) {
    std::abort();
  }
  text.remove_prefix(layout.data_offset);
  ColumnSurvey survey;
  parse_csv(text, true, layout.dialect, [&](const CsvRecord& record) {
    for (const std::string_view cell : record.cells) {
      survey.add_cell(cell, settings);
    }
    return true;
  });
  survey.explain_type({.name = "column"}, survey.infer_type(CellForm::Bare).value_or(""));
}

}  // namespace
}  // namespace drumlin

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer dictates the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  drumlin::survey_text({reinterpret_cast<const char*>(data), size}, size % 2 == 0);
  return 0;
}
