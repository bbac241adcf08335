#include <yaml.h>

#include <algorithm>
#include <ranges>

#include "common/text.h"
#include "value/operations.h"
#include "value/python/errors.h"
#include "value/python/python_library.h"
#include "value/yaml.h"
#include "value/yaml_scalars.h"

namespace drumlin {
namespace {

constexpr int max_yaml_depth = 200;
/// The limit on the total expanded size of a document's aliases. A value counts 1, plus 1 per 100
/// bytes.
constexpr std::size_t max_yaml_alias_values = 5'000'000;

std::string_view to_string_view(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

constexpr std::string_view no_break_space = "\u00a0";

/// Reads the libyaml events of a text, one at a time.
class EventStream {
 public:
  EventStream(std::string_view text, std::string_view path) : text_(text), path_(path) {
    yaml_parser_initialize(&parser_);
    const char* bytes = text.empty() ? "" : text.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(bytes),
                                 text.size());
  }
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  ~EventStream() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  const yaml_event_t& get_current_event() const { return event_; }

  yaml_event_type_t read_next_event() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      throw_parser_error();
    }
    return event_.type;
  }

  [[noreturn]] void throw_yaml_error(const yaml_mark_t& mark, std::string_view cause,
                                     std::string hint = "") const {
    Error error({.file = std::string(path_),
                 .line = static_cast<int>(mark.line) + 1,
                 .column = static_cast<int>(mark.column) + 1},
                fmt::format("Invalid YAML: {}", cause));
    error.excerpt = get_line(mark.line);
    error.hint = std::move(hint);
    throw std::move(error);
  }

  /// Throws if line `index` has a no-break space as indentation, or after a dash or a key's colon.
  void reject_structural_no_break_space(std::size_t index) const {
    const std::string_view line = get_line(index);
    const std::size_t position = line.find(no_break_space);
    const std::string_view before = line.substr(0, position);
    const std::string_view key =
        before.substr(std::min(before.find_first_not_of(" -"), before.size()));
    const bool follows_key =
        key.find_first_not_of("+abcdefghijklmnopqrstuvwxyz0123456789_-") + 1 == key.size() &&
        key.ends_with(':');
    const bool is_indentation =
        key.empty() && (before.contains('-') || line.contains(':') || line.contains("- "));
    if (position != std::string_view::npos && (follows_key || is_indentation)) {
      throw_yaml_error(
          {.line = index, .column = position},
          "a no-break space (U+00A0) stands where an ordinary space is needed",
          "replace it with a space; text that is copied from a web page often has them");
    }
  }

 private:
  std::string_view get_line(std::size_t line) const {
    std::string_view rest = text_;
    for (; line > 0 && !rest.empty(); --line) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    }
    return rest.substr(0, rest.find_first_of("\r\n"));
  }

  [[noreturn]] void throw_parser_error() const {
    yaml_mark_t mark = parser_.problem_mark;
    if (parser_.error == YAML_READER_ERROR) {
      mark.line = std::ranges::count(text_.substr(0, parser_.problem_offset), '\n');
    }
    std::string cause = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.context != nullptr) {
      cause +=
          fmt::format(" {} that starts on line {}", parser_.context, parser_.context_mark.line + 1);
    }
    // libyaml reports a key with no ordinary space after its colon one line late.
    for (const std::size_t index :
         {mark.line, parser_.context_mark.line, mark.line - std::min<std::size_t>(mark.line, 1)}) {
      reject_structural_no_break_space(index);
    }
    const std::string_view line = get_line(mark.line);
    throw_yaml_error(mark, cause,
                     line.contains('\t')   ? "indent with spaces, not tabs"
                     : line.contains("{{") ? "put a value that holds {{ ... }} in quotes"
                                           : "");
  }

  std::string_view text_;
  std::string_view path_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

class Composer {
 public:
  using LocationCallback = std::function<void(const Value&, const yaml_mark_t&)>;

  Composer(std::string_view text, std::string_view path, LocationCallback record_location)
      : events_(text, path), record_location_(std::move(record_location)) {}

  Value read_document() {
    events_.read_next_event();
    if (events_.read_next_event() == YAML_STREAM_END_EVENT) {
      return Value::make_none();
    }
    events_.read_next_event();
    Value root = read_node(0);
    events_.read_next_event();
    if (events_.read_next_event() != YAML_STREAM_END_EVENT) {
      events_.throw_yaml_error(events_.get_current_event().start_mark,
                               "expected a single document, but found another",
                               "remove this '---' or move what follows it to a file of its own");
    }
    return root;
  }

 private:
  struct AnchoredValue {
    Value value;
    std::size_t expanded_size = 0;
    int height = 0;
  };

  /// Calls `step`, and rethrows any Error from it with the location of `mark`.
  template <class Step>
  auto run_with_error_location(const yaml_mark_t& mark, Step step) {
    try {
      return step();
    } catch (const Error& error) {
      events_.throw_yaml_error(mark, error.message);
    }
  }

  void record_depth(int depth) {
    max_depth_ = std::max(max_depth_, depth);
    if (depth > max_yaml_depth) {
      events_.throw_yaml_error(
          events_.get_current_event().start_mark,
          fmt::format("it is nested deeper than the limit of {} levels", max_yaml_depth));
    }
  }

  Value read_node(int depth) {
    const yaml_event_t& event = events_.get_current_event();
    if (event.type == YAML_ALIAS_EVENT) {
      return read_alias(depth);
    }
    const bool is_scalar = event.type == YAML_SCALAR_EVENT;
    const bool is_sequence = event.type == YAML_SEQUENCE_START_EVENT;
    std::string anchor(to_string_view(is_scalar     ? event.data.scalar.anchor
                                      : is_sequence ? event.data.sequence_start.anchor
                                                    : event.data.mapping_start.anchor));
    const yaml_mark_t start = event.start_mark;
    const std::size_t expanded_size_before = expanded_size_++;
    const int max_depth_before = std::exchange(max_depth_, 0);
    record_depth(depth);
    Value value = is_scalar     ? read_scalar()
                  : is_sequence ? read_sequence(depth)
                                : read_mapping(depth);
    if (value.get_identity() != nullptr) {
      record_location_(value, start);
    }
    if (!anchor.empty()) {
      anchors_[std::move(anchor)] = {value, expanded_size_ - expanded_size_before,
                                     max_depth_ - depth};
    }
    max_depth_ = std::max(max_depth_, max_depth_before);
    return value;
  }

  Value read_alias(int depth) {
    const yaml_event_t& event = events_.get_current_event();
    const std::string_view name = to_string_view(event.data.alias.anchor);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      events_.throw_yaml_error(
          event.start_mark, fmt::format("found undefined alias '{}'", name),
          fmt::format("the value marked &{} must end before this point", name));
    }
    expanded_size_ += found->second.expanded_size;
    aliased_size_ += found->second.expanded_size;
    if (aliased_size_ > max_yaml_alias_values) {
      events_.throw_yaml_error(
          event.start_mark,
          fmt::format("its aliases expand past the limit of {} values", max_yaml_alias_values));
    }
    record_depth(depth + found->second.height);
    return found->second.value;
  }

  Value read_scalar() {
    const yaml_event_t& event = events_.get_current_event();
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    expanded_size_ += text.size() / 100;
    if (scalar.plain_implicit != 0 && text.contains(no_break_space)) {
      events_.reject_structural_no_break_space(event.start_mark.line);
    }
    return run_with_error_location(event.start_mark, [&]() -> Value {
      if (scalar.plain_implicit != 0) {
        std::optional<Value> resolved = resolve_plain_scalar(text);
        return resolved ? std::move(*resolved) : text;
      }
      return scalar.tag == nullptr ? text : resolve_tagged_scalar(to_string_view(scalar.tag), text);
    });
  }

  void require_tag(std::string_view tag, std::string_view type) const {
    if (!tag.empty() && tag != "!" && tag != fmt::format("tag:yaml.org,2002:{}", type)) {
      events_.throw_yaml_error(events_.get_current_event().start_mark,
                               fmt::format("the tag '{}' is not supported", tag));
    }
  }

  Value read_sequence(int depth) {
    require_tag(to_string_view(events_.get_current_event().data.sequence_start.tag), "seq");
    List items;
    while (events_.read_next_event() != YAML_SEQUENCE_END_EVENT) {
      items.push_back(read_node(depth + 1));
    }
    return items;
  }

  Value read_mapping(int depth) {
    const yaml_event_t& event = events_.get_current_event();
    const bool is_set = to_string_view(event.data.mapping_start.tag).ends_with(":set");
    require_tag(to_string_view(event.data.mapping_start.tag), is_set ? "set" : "map");
    Dict entries;
    Dict inherited;
    while (events_.read_next_event() != YAML_MAPPING_END_EVENT) {
      const yaml_mark_t start = event.start_mark;
      const bool is_merge_key = event.type == YAML_SCALAR_EVENT &&
                                event.data.scalar.plain_implicit != 0 &&
                                to_string_view(event.data.scalar.value) == "<<";
      Value key = read_node(depth + 1);
      if (key.is_list() || key.is_dict() || key.get_type_name() == "set") {
        events_.throw_yaml_error(start, "found unhashable key",
                                 "put a value that starts with {{ in quotes");
      }
      events_.read_next_event();
      Value value = read_node(depth + 1);
      if (is_merge_key) {
        run_with_error_location(start, [&] { merge_mappings(inherited, value); });
      } else {
        entries.set_value(std::move(key), std::move(value));
      }
    }
    if (!inherited.empty()) {
      inherited.update_entries(entries);
      entries = std::move(inherited);
    }
    return is_set ? make_set(to_list(std::move(entries))) : std::move(entries);
  }

  /// Merges `sources` into `target`. If `sources` is a list of mappings, earlier ones take
  /// precedence.
  static void merge_mappings(Dict& target, const Value& sources) {
    const List mappings = sources.is_list() ? sources.as_list() : List{sources};
    for (const Value& mapping : std::views::reverse(mappings)) {
      if (!mapping.is_dict()) {
        throw_error("'<<' expects a mapping or a list of mappings, but found {}",
                    mapping.get_type_name());
      }
      target.update_entries(mapping.as_dict());
    }
  }

  EventStream events_;
  LocationCallback record_location_;
  StringMap<AnchoredValue> anchors_;
  std::size_t expanded_size_ = 0;
  std::size_t aliased_size_ = 0;
  int max_depth_ = 0;
};

constexpr auto get_node_identity = [](const auto& mark) { return mark.node.get_identity(); };

}  // namespace

YamlDocument::YamlDocument(std::string_view text, std::string path) : path_(std::move(path)) {
  root_ = Composer(text, path_, [this](const Value& node, const yaml_mark_t& start) {
            node_locations_.push_back(
                {node, static_cast<int>(start.line) + 1, static_cast<int>(start.column) + 1});
          }).read_document();
  std::ranges::sort(node_locations_, {}, get_node_identity);
}

Location YamlDocument::locate_value(const Value& node) const {
  const auto mark =
      std::ranges::lower_bound(node_locations_, node.get_identity(), {}, get_node_identity);
  if (mark == node_locations_.end() || !mark->node.is_identical_to(node)) {
    return {.file = path_};
  }
  return {.file = path_, .line = mark->line, .column = mark->column};
}

}  // namespace drumlin
