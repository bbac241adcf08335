#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "value/object.h"

namespace drumlin {

namespace engine {
struct Program;
}

class SourceMap;

/// The text of a file, or of one setting in a file.
struct Source {
  std::string path;
  std::string text;
  int first_line = 1;
};
using SourcePtr = std::shared_ptr<const Source>;

/// The global variables that the host provides to one render and to every macro that it calls.
class Globals {
 public:
  virtual ~Globals() = default;

  /// Returns undefined if `name` is absent, in which case Jinja's built-in globals (`range`,
  /// `dict`, `namespace`...) are searched.
  virtual Value lookup_name(std::string_view name) = 0;

  /// If true, an attribute access, subscript or call on an undefined value yields undefined instead
  /// of throwing an Error.
  virtual bool allows_undefined() const { return false; }

  /// The maximum number of loop iterations and macro calls in one render; 0 means unlimited.
  virtual std::size_t get_step_limit() const { return 0; }
};

/// Whether `text` contains any template syntax. If not, it needs no rendering.
bool has_template_syntax(std::string_view text);

/// A parsed template. Immutable, cheap to copy, and safe to render on many threads at once.
/// Errors include the location, the source line and the macro call stack.
class Template {
 public:
  /// Parses `part`, a view into `source->text`; by default, the entire text.
  explicit Template(const SourcePtr& source);
  Template(SourcePtr source, std::string_view part);

  /// If `source_map` is not null, adds the origin of each part of the text to it.
  std::string render_text(Globals& globals, SourceMap* source_map = nullptr) const;

  /// Returns the same text as `render_text`, unless the entire output is one non-constant
  /// expression, in which case it returns that expression's value. After an `as_bool`,
  /// `parse_version_number` or `as_native` filter, it parses the text as a Python literal.
  Value render_native_value(Globals& globals) const;

 private:
  std::shared_ptr<const engine::Program> program_;
};

/// Evaluates a `source` that contains one expression and no delimiters, such as `ref('orders')`.
Value evaluate_expression(const SourcePtr& source, Globals& globals);

/// Returns the location of the call that the innermost template on this thread is executing.
Location get_current_call_location();

/// A top-level `{% TAG NAME HEADER %}BODY{% endTAG %}`. The views point into the source's text.
struct Block {
  std::string_view tag;
  std::string_view name;
  std::string_view header;  ///< The text after the name inside the opening tag.
  std::string_view body;    ///< With whitespace control applied.
  std::string_view
      full_text;  ///< Includes both tags and the surrounding whitespace that they trim.
  int line = 0;
};

/// Finds the blocks whose tag is in `tags`, without parsing their bodies. Skips comments, raw
/// blocks and other text.
std::vector<Block> find_blocks(const Source& source, std::span<const std::string_view> tags);

/// A call in a macro's source: `name(...)` or `owner.name(...)`.
struct CallSite {
  std::string owner;
  std::string name;
  Arguments constants;  ///< The call's arguments; each that is not a literal is undefined.
};

/// A block that is called as a macro, whatever its tag; it has parameters if its header starts
/// with `(`. Parsed on first use. Immutable, cheap to copy and thread-safe.
class Macro {
 public:
  Macro(SourcePtr source, const Block& block, std::string name);

  /// Returns the value passed to `return(...)`, or otherwise the rendered text of the body.
  Value call_macro(Globals& globals, const Arguments& arguments) const;

  /// Each of these throws the macro's syntax error, if it has one.
  const std::vector<std::string>& get_parameters() const;
  const std::vector<CallSite>& get_call_sites() const;

  struct Definition;

 private:
  std::shared_ptr<Definition> definition_;
};

}  // namespace drumlin
