#include "template_support.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 2> tags{"macro", "materialization"};

TEST(Blocks, SkipsCommentsStringsAndRawText) {
  const Source source{
      "macros.sql",
      "{# {% macro no() %} #} it's {{ '{% macro no() %}' }}\n"
      "{% raw %}{% macro no() %}{% endraw %}\n"
      "{%- macro a(x='%}') -%}\n {{ '{% endmacro %}' }} \n{%- endmacro %}\n"
      "{% materialization b, adapter='x' %} {{ broken syntax }}{% endmaterialization %}"};
  const std::vector<Block> blocks = find_blocks(source, tags);
  ASSERT_EQ(blocks.size(), 2U);
  EXPECT_EQ(blocks[0].name, "a");
  EXPECT_EQ(blocks[0].header, "(x='%}')");
  EXPECT_EQ(blocks[0].body, "{{ '{% endmacro %}' }}");
  EXPECT_EQ(blocks[0].full_text,
            "\n{%- macro a(x='%}') -%}\n {{ '{% endmacro %}' }} \n{%- endmacro %}");
  EXPECT_EQ(blocks[0].line, 3);
  EXPECT_EQ(blocks[1].tag, "materialization");
  EXPECT_EQ(blocks[1].header, ", adapter='x'");
  EXPECT_EQ(blocks[1].body, " {{ broken syntax }}");
  EXPECT_EQ(blocks[1].line, 6);
}

TEST(Blocks, PreservesTrailingNewlineOfMacroBody) {
  TestGlobals globals("{% macro m() %}a\r\n{% endmacro %}{% macro empty() -%} {%- endmacro %}");
  EXPECT_EQ(globals.render_text("{{ m() }}{{ empty() }}b\n"), "a\nb");
}

TEST(Blocks, RejectsMalformedBlocks) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"\n{% macro a() %}", "close tag for macro"},
           {"{% macro a() %}\n{% macro b() %}", "the 'macro' on line 1 has no 'endmacro'"},
           {"{% if x %}\n{% macro a() %}{% endmacro %}{% endif %}", "inside control flow"},
           {"{% if x %}\n{% endfor %}", "cannot close the 'if' on line 1"},
           {"\n{% macro %}{% endmacro %}", "needs a name"},
           {"\n{{ 'a }}", "closing quote"},
           {"\n{# a", "closing #}"},
           {"\n{% raw %}", "endraw"},
       }) {
    const Error error = capture_thrown_error([&] { find_blocks({"macros.sql", text}, tags); });
    EXPECT_TRUE(contains_message(error, cause));
    EXPECT_EQ(error.location.line, 2) << text;
  }
}

}  // namespace
}  // namespace drumlin
