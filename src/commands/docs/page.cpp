#include "commands/docs/page.h"

#include <fmt/format.h>

#include "artifacts/artifact.h"
#include "common/hash.h"
#include "common/text.h"

namespace drumlin {
namespace {

// Byte arrays, so that they need no initialization at startup.
// NOLINTBEGIN(modernize-avoid-c-arrays): only the compiler knows their lengths
// clang-format off
constexpr unsigned char frame[] = {
#embed "page/frame.html"
};

constexpr unsigned char styles[] = {
#embed "page/theme.css" suffix(,)
#embed "page/frame.css" suffix(,)
#embed "page/content.css" suffix(,)
#embed "page/figures.css"
};

constexpr unsigned char layout_library[] = {
#embed <dagre.min.js>
};

constexpr unsigned char text_libraries[] = {
#embed <markdown-it.umd.min.js> suffix(, '\n', ';',)
#embed <prism-core.min.js> suffix(, '\n', ';',)
#embed <prism-sql.min.js>
};

// One script, in which a file may use at load time only those before it.
constexpr unsigned char scripts[] = {
#embed "page/dom.js" suffix(,)
#embed "page/format.js" suffix(,)
#embed "page/project.js" suffix(,)
#embed "page/columns.js" suffix(,)
#embed "page/navigation.js" suffix(,)
#embed "page/widgets.js" suffix(,)
#embed "page/tables.js" suffix(,)
#embed "page/results.js" suffix(,)
#embed "page/text.js" suffix(,)
#embed "page/search.js" suffix(,)
#embed "page/tree.js" suffix(,)
#embed "page/subgraphs.js" suffix(,)
#embed "page/viewport.js" suffix(,)
#embed "page/graph.js" suffix(,)
#embed "page/column_lineage.js" suffix(,)
#embed "page/lineage.js" suffix(,)
#embed "page/history.js" suffix(,)
#embed "page/timeline.js" suffix(,)
#embed "page/runs.js" suffix(,)
#embed "page/node.js" suffix(,)
#embed "page/overview.js" suffix(,)
#embed "page/main.js"
};
// clang-format on
// NOLINTEND(modernize-avoid-c-arrays)

std::string decode_embedded_bytes(std::span<const unsigned char> bytes) {
  return {bytes.begin(), bytes.end()};
}

/// Escapes `<!--`, which HTML parses specially inside a script. The libraries contain it only in
/// strings and regular expressions.
std::string escape_library_script(std::span<const unsigned char> bytes) {
  const std::string text = replace_substrings(decode_embedded_bytes(bytes), "<!--", "\\x3C!--");
  return replace_substrings(text, "//# sourceMappingURL=", "// ");
}

}  // namespace

std::string render_site_page(const Value& data) {
  // Escaping `<` prevents the data from closing its script element.
  const std::string json = replace_substrings(to_masked_json(data), "<", "\\u003c");
  return fmt::format(fmt::runtime(decode_embedded_bytes(frame)),
                     fmt::arg("nonce", compute_md5_hex(generate_uuid())),
                     fmt::arg("styles", decode_embedded_bytes(styles)), fmt::arg("data", json),
                     fmt::arg("layout_library", escape_library_script(layout_library)),
                     fmt::arg("text_libraries", escape_library_script(text_libraries)),
                     fmt::arg("scripts", decode_embedded_bytes(scripts)));
}

}  // namespace drumlin
