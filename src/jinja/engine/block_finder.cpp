#include <fmt/format.h>

#include <algorithm>

#include "jinja/engine/source_text.h"
#include "jinja/template.h"

namespace drumlin {
namespace {

using namespace engine;

constexpr std::size_t npos = std::string_view::npos;

struct Tag {
  std::string_view keyword;
  std::string_view arguments;
  std::size_t begin = 0;  ///< `begin` and `end` include the whitespace that the tag trims.
  std::size_t end = 0;
};

/// Iterates over `{% %}` tags. Inside a tag it recognizes only string literals.
class TagScanner {
 public:
  explicit TagScanner(const Source& source) : source_(source), text_(source.text) {}

  std::optional<Tag> read_next_tag() {
    for (std::size_t opening = find_opening_delimiter(text_, offset_); opening != npos;
         opening = find_opening_delimiter(text_, offset_)) {
      const char kind = text_[opening + 1];
      if (kind == '#') {
        offset_ = require_delimiter(text_.find("#}", opening + 2), opening, "#}") + 2;
      } else if (kind == '{') {
        offset_ = find_closing_delimiter(opening, "}}") + 2;
      } else if (const auto raw = match_bare_tag(text_, opening, "raw")) {
        const auto closing = find_bare_tag(text_, raw->end, "endraw");
        offset_ = require_delimiter(closing ? closing->end : npos, opening, "{% endraw %}");
      } else if (auto tag = read_tag(opening)) {
        return tag;
      }
    }
    return std::nullopt;
  }

 private:
  std::size_t require_delimiter(std::size_t found, std::size_t opening,
                                std::string_view expected) const {
    if (found == npos) {
      throw make_located_error(
          source_, text_.data() + opening,
          fmt::format("Unexpected end of file: this has no closing {}", expected));
    }
    return found;
  }

  std::size_t find_closing_delimiter(std::size_t opening, std::string_view closing) const {
    const char* const data = text_.data();
    const char first = closing[0];
    const std::size_t size = text_.size();
    std::size_t offset = opening + 2;
    while (offset + 1 < size && (data[offset] != first || data[offset + 1] != '}')) {
      const bool quoted = data[offset] == '\'' || data[offset] == '"';
      offset = quoted ? require_delimiter(skip_string(text_, offset), offset, "quote") : offset + 1;
    }
    return require_delimiter(offset + 1 < size ? offset : npos, opening, closing);
  }

  std::optional<Tag> read_tag(std::size_t opening) {
    const std::string_view sign = text_.substr(opening + 2, 1);
    const std::size_t word = skip_space(text_, opening + (sign == "-" || sign == "+" ? 3 : 2));
    const std::size_t word_end = skip_name(text_, word);
    if (word_end == word) {
      offset_ = opening + 2;
      return std::nullopt;
    }
    const std::size_t closing = find_closing_delimiter(opening, "%}");
    const char last = text_[closing - 1];
    const std::size_t rest_end = closing - (last == '-' || last == '+' ? 1 : 0);
    const std::string_view before = text_.substr(offset_, opening - offset_);
    const Tag tag{
        .keyword = text_.substr(word, word_end - word),
        .arguments = text_.substr(word_end, rest_end - word_end),
        .begin = sign == "-" ? offset_ + strip_trailing_space(before).size() : opening,
        .end = last == '-' ? skip_space(text_, closing + 2) : closing + 2,
    };
    offset_ = tag.end;
    return tag;
  }

  const Source& source_;
  std::string_view text_;
  std::size_t offset_ = 0;
};

class BlockFinder {
 public:
  BlockFinder(const Source& source, std::span<const std::string_view> block_tags)
      : source_(source),
        block_tags_(block_tags),
        line_position_(source.text.data()),
        line_(source.first_line) {}

  std::vector<Block> collect_blocks() {
    TagScanner scanner(source_);
    while (const auto tag = scanner.read_next_tag()) {
      const std::string_view closed_keyword =
          tag->keyword.starts_with("end") ? tag->keyword.substr(3) : "";
      if (tag->keyword == "if" || tag->keyword == "for") {
        open_control_tags_.push_back(tag->keyword);
      } else if (closed_keyword == "if" || closed_keyword == "for") {
        close_control_tag(*tag, closed_keyword);
      } else if (open_block_tag_ && closed_keyword == open_block_tag_->keyword) {
        close_block(*tag);
      } else if (std::ranges::contains(block_tags_, tag->keyword)) {
        open_block(*tag);
      }
    }
    if (open_block_tag_) {
      throw_syntax_error(open_block_tag_->keyword,
                         fmt::format("Reached EOF without finding a close tag for {0}: add "
                                     "{{% end{0} %}}",
                                     open_block_tag_->keyword));
    }
    return std::move(blocks_);
  }

 private:
  [[noreturn]] void throw_syntax_error(std::string_view token_text, std::string message) const {
    throw make_located_error(source_, token_text.begin(), std::move(message));
  }

  std::string describe_tag(std::string_view word) const {
    return fmt::format("the '{}' on line {}", word,
                       get_source_location(source_, word.begin()).line);
  }

  void close_control_tag(const Tag& tag, std::string_view closed_keyword) {
    if (open_control_tags_.empty()) {
      throw_syntax_error(tag.keyword,
                         fmt::format("Got an unexpected control flow end tag: '{}' has no '{}'",
                                     tag.keyword, closed_keyword));
    }
    if (open_control_tags_.back() != closed_keyword) {
      throw_syntax_error(tag.keyword,
                         fmt::format("Got an unexpected control flow end tag: '{}' cannot close {}",
                                     tag.keyword, describe_tag(open_control_tags_.back())));
    }
    open_control_tags_.pop_back();
  }

  void open_block(const Tag& tag) {
    if (!open_control_tags_.empty()) {
      throw_syntax_error(tag.keyword,
                         fmt::format("Got a block definition inside control flow: {} is still open",
                                     describe_tag(open_control_tags_.back())));
    }
    if (open_block_tag_) {
      throw_syntax_error(
          tag.keyword, fmt::format("Got nested tags: {} has no 'end{}' before this '{}'",
                                   describe_tag(open_block_tag_->keyword), open_block_tag_->keyword,
                                   tag.keyword));
    }
    open_block_tag_ = tag;
  }

  void close_block(const Tag& closing) {
    const std::string_view text = source_.text;
    const std::size_t name = skip_space(open_block_tag_->arguments, 0);
    const std::size_t name_end = skip_name(open_block_tag_->arguments, name);
    if (name_end == name) {
      throw_syntax_error(open_block_tag_->keyword,
                         fmt::format("this '{}' block needs a name", open_block_tag_->keyword));
    }
    const std::string_view header = open_block_tag_->arguments.substr(name_end);
    line_ += static_cast<int>(std::count(line_position_, open_block_tag_->keyword.begin(), '\n'));
    line_position_ = open_block_tag_->keyword.begin();
    blocks_.push_back({
        .tag = open_block_tag_->keyword,
        .name = open_block_tag_->arguments.substr(name, name_end - name),
        .header = strip_trailing_space(header.substr(skip_space(header, 0))),
        .body = text.substr(open_block_tag_->end, closing.begin - open_block_tag_->end),
        .full_text = text.substr(open_block_tag_->begin, closing.end - open_block_tag_->begin),
        .line = line_,
    });
    open_block_tag_.reset();
  }

  const Source& source_;
  std::span<const std::string_view> block_tags_;
  const char* line_position_;  ///< The position up to which newlines have been counted; `line_` is
                               ///< its line number.
  int line_;
  std::optional<Tag> open_block_tag_;
  std::vector<std::string_view> open_control_tags_;
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> find_blocks(const Source& source, std::span<const std::string_view> tags) {
  return BlockFinder(source, tags).collect_blocks();
}

}  // namespace drumlin
