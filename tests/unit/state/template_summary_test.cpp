#include "state/logic/template_summary.h"

#include <gtest/gtest.h>

namespace drumlin {
namespace {

std::string get_summary_text(std::string code) {
  const Source source{.text = std::move(code)};
  return summarize_template(source, source.text, {}).text;
}

TEST(TemplateSummary, LeavesOutWhatARebuildCannotReach) {
  const std::string plain = get_summary_text("select a from t");
  for (const char* code : {
           "{{ config(tags=['x']) }} select a {# note #} from t -- note",
           "select a from t {% if is_incremental() %} {% if x %} y {% else %} z {% endif %} {% "
           "endif %}",
           "select a from t {% if execute and dbt.is_incremental() %} where b {% endif %}",
           "select a from {% if is_incremental() %} u {% else %} t {% endif %}",
           "select a from {% if not is_incremental() %} t {% elif x %} u {% else %} v {% endif %}",
           "{% set n = var('n') %} select a from t {% if is_incremental() %} limit {{ n }} {% "
           "endif %}",
       }) {
    EXPECT_EQ(get_summary_text(code), plain) << code;
  }
}

TEST(TemplateSummary, KeepsBranchesThatARebuildMayTake) {
  for (const std::string prefix :
       {"{% if is_incremental() or x %}", "{% if not is_incremental() and x %}",
        "{% if is_incremental() %} {% elif x %}",
        "{% if x %} {% for i in y %} {% else %} {% endfor %}"}) {
    EXPECT_NE(get_summary_text(prefix + " a {% endif %}"),
              get_summary_text(prefix + " b {% endif %}"))
        << prefix;
  }
}

}  // namespace
}  // namespace drumlin
