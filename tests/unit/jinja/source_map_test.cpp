#include "jinja/source_map.h"

#include "template_support.h"

namespace drumlin {
namespace {

/// Renders `text`, and returns the location of the last `word` of the output.
std::string locate_word(const std::string& text, std::string_view word) {
  TestGlobals globals("{% macro wrap(x) %}(\n{{ x }}\n){% endmacro %}");
  SourceMap map;
  const std::string output = Template(make_source(text)).render_text(globals, &map);
  EXPECT_EQ(output, globals.render_text(text));
  return map.locate_offset(output.rfind(word)).location.to_string();
}

TEST(SourceMap, LocatesLiteralTextExactly) {
  EXPECT_EQ(locate_word("{# a\nb #}  {{- 1 -}}\n\n  x word", "word"), "model.sql:4:5");
  EXPECT_EQ(locate_word("{{ 1 }}\r\na\r\nb word", "word"), "model.sql:3:3");
  EXPECT_EQ(locate_word("{% for i in range(3) %}\n{{ i }} word\n{% endfor %}", "word"),
            "model.sql:2:9");
  EXPECT_EQ(locate_word("{% raw %}\n{{ word }}{% endraw %}", "word"), "model.sql:2:4");
}

TEST(SourceMap, LocatesGeneratedTextAtItsCallSite) {
  EXPECT_EQ(locate_word("a\n{{ wrap('word') }}\nb", "word"), "model.sql:2");
  EXPECT_EQ(locate_word("a\n{% filter upper %}word{% endfilter %}", "WORD"), "model.sql:2");
}

TEST(SourceMap, FollowsCapturedText) {
  const std::string block = "{% set q %}\n select word from t\n{% endset %}\n";
  EXPECT_EQ(locate_word(block + "{{ q }}", "word"), "model.sql:2:9");
  EXPECT_EQ(locate_word(block + "{{ wrap(q | trim) }}", "word"), "model.sql:2:9");
  EXPECT_EQ(locate_word(block + "{{ wrap(q) }}", ")"), "model.sql:4");
  EXPECT_EQ(locate_word(block + "last word", "word"), "model.sql:4:6");
}

TEST(SourceMap, ComposesRangesOfOtherMaps) {
  const SourcePtr source = make_source("one\ntwo\nthree");
  SourceMap inner;
  inner.add_copied_text(0, source, source->text);
  SourceMap outer;
  outer.add_mapped_text(10, inner, 4, 13);
  EXPECT_EQ(outer.locate_offset(9).location.line, 0);
  EXPECT_EQ(outer.locate_offset(15).location.to_string(), "model.sql:3:2");
  EXPECT_EQ(outer.locate_offset(15).excerpt, "three");
}

}  // namespace
}  // namespace drumlin
