#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <limits>

#include "common/text.h"
#include "ingest/cell_kinds.h"
#include "ingest/text_rows.h"
#include "ingest/text_stream.h"

namespace drumlin {
namespace {

/// Numbers are passed on as text, so they keep every digit.
constexpr unsigned parse_flags =
    rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseValidateEncodingFlag |
    rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseTrailingCommasFlag |
    rapidjson::kParseCommentsFlag | rapidjson::kParseNanAndInfFlag;
constexpr int max_depth = 1000;

// RapidJSON dictates these names, and dispatches to them statically.
// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

/// Presents a StreamBuffer as RapidJSON's input stream, and counts its lines.
class JsonInput {
 public:
  using Ch = char;

  explicit JsonInput(StreamBuffer& buffer) : buffer_(buffer) {}

  bool is_at_end() { return buffer_.get_bytes().empty() && !buffer_.read_more(); }
  int get_line() const { return line_; }

  char Peek() { return is_at_end() ? '\0' : buffer_.get_bytes().front(); }
  char Take() {
    if (is_at_end()) {
      return '\0';
    }
    const char byte = buffer_.get_bytes().front();
    buffer_.consume_bytes(1);
    line_ += byte == '\n' ? 1 : 0;
    ++offset_;
    return byte;
  }
  std::size_t Tell() const { return offset_; }

  // These serve only parsing in place, which is not enabled.
  char* PutBegin() { std::unreachable(); }
  void Put(char /*byte*/) { std::unreachable(); }
  std::size_t PutEnd(char* /*begin*/) { std::unreachable(); }

 private:
  StreamBuffer& buffer_;
  std::size_t offset_ = 0;
  int line_ = 1;
};

/// Turns the events of objects, alone or in an array, into rows.
class RowBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RowBuilder> {
 public:
  RowBuilder(const DataFile& file, const JsonInput& input, std::vector<TextColumn>& columns,
             const TextRows::RowVisitor& visit_row)
      : file_(file),
        input_(input),
        columns_(columns),
        visit_row_(visit_row),
        values_(columns.size()) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      indexes_[to_lower(columns[i].name)] = i;
    }
  }

  bool Null() { return is_nested() ? writer_.Null() : require_row(); }
  bool Bool(bool value) {
    return is_nested() ? writer_.Bool(value) : set_value(value ? "true" : "false");
  }

  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    require_row();
    TextColumn& column = columns_[index_];
    if (!is_nested()) {
      column.has_json_numbers = true;
      return set_value({text, size});
    }
    survey_nested_number(column, {text, size});
    return column.quotes_nested_numbers ? writer_.String(text, size)
                                        : writer_.RawValue(text, size, rapidjson::kNumberType);
  }

  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    require_row();
    if (is_nested()) {
      return writer_.String(text, size);
    }
    if (CellForm& form = columns_[index_].form; form != CellForm::Json) {
      form = CellForm::String;
      return set_value({text, size});
    }
    begin_json_value();
    return writer_.String(text, size) && end_json_value();
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (is_nested()) {
      nested_keys_.back().assign(text, size);
      return writer_.Key(text, size);
    }
    select_column({text, size});
    return true;
  }

  bool StartObject() {
    if (depth_ == 0) {
      ++depth_;
      index_ = std::string::npos;
      return true;
    }
    enter_container();
    nested_keys_.emplace_back();
    return writer_.StartObject();
  }

  bool EndObject(rapidjson::SizeType /*member_count*/) {
    if (--depth_ > 0) {
      nested_keys_.pop_back();
      return writer_.EndObject() && end_json_value();
    }
    end_row();
    return true;
  }

  bool StartArray() {
    if (depth_ == 0 && !is_in_outer_array_) {
      is_in_outer_array_ = true;
      return true;
    }
    enter_container();
    return writer_.StartArray();
  }

  bool EndArray(rapidjson::SizeType /*element_count*/) {
    if (depth_ == 0) {
      is_in_outer_array_ = false;
      return true;
    }
    --depth_;
    return writer_.EndArray() && end_json_value();
  }

  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

 private:
  struct RowValue {
    std::string text;
    bool has_key = false;
    bool is_null = true;
  };

  [[noreturn]] void reject_line(std::string_view problem) const {
    throw make_file_error(file_, input_.get_line(),
                          fmt::format("line {} of {} {}", input_.get_line(), file_.name, problem));
  }

  bool is_nested() const { return depth_ > 1; }

  bool require_row() const {
    if (depth_ == 0) {
      reject_line("is not a whole JSON object");
    }
    return true;
  }

  bool set_value(std::string_view text) {
    require_row();
    values_[index_].text = text;
    values_[index_].is_null = false;
    return true;
  }

  void survey_nested_number(TextColumn& column, std::string_view number) const {
    const CellFacts facts = classify_cell(number);
    column.nested_scale = std::max(column.nested_scale, facts.scale);
    if (facts.whole_digits + facts.scale > std::numeric_limits<double>::digits10 &&
        get_double_fidelity(number) == DoubleFidelity::Changed) {
      std::string path;
      for (const std::string& key : nested_keys_) {
        path += "." + to_lower(key);
      }
      column.nested_inexact_numbers.try_emplace(std::move(path), number);
    }
  }

  void begin_json_value() {
    json_.Clear();
    writer_.Reset(json_);
  }

  bool end_json_value() { return is_nested() || set_value({json_.GetString(), json_.GetSize()}); }

  void enter_container() {
    require_row();
    if (depth_ == 1) {
      columns_[index_].form = CellForm::Json;
      begin_json_value();
    }
    if (++depth_ > max_depth) {
      reject_line(fmt::format("nests values deeper than the limit of {}", max_depth));
    }
  }

  void select_column(std::string_view key) {
    // Keys usually come in the order of the columns.
    if (++index_ >= columns_.size() || columns_[index_].name != key) {
      const auto [entry, is_new] = indexes_.try_emplace(to_lower(key), columns_.size());
      index_ = entry->second;
      if (key.empty()) {
        reject_line("has a key with no name");
      }
      if (is_new) {
        columns_.push_back({.name = std::string(key)});
        values_.emplace_back();
      } else if (columns_[index_].name != key) {
        reject_line(
            fmt::format("has the key '{}', and the file also has '{}', which names the same column",
                        key, columns_[index_].name));
      }
    }
    if (std::exchange(values_[index_].has_key, true)) {
      reject_line(fmt::format("has the key '{}' twice in one object", key));
    }
  }

  void end_row() {
    cells_.clear();
    for (RowValue& value : values_) {
      value.has_key = false;
      cells_.push_back(std::exchange(value.is_null, true) ? Cell() : Cell(value.text));
    }
    visit_row_(cells_);
  }

  const DataFile& file_;
  const JsonInput& input_;
  std::vector<TextColumn>& columns_;
  const TextRows::RowVisitor& visit_row_;
  StringMap<std::size_t> indexes_;  ///< By the name in lower case.
  std::vector<RowValue> values_;
  std::vector<Cell> cells_;
  std::vector<std::string> nested_keys_;  ///< The current key of each open object in a value.
  std::size_t index_ = 0;                 ///< Of the column whose value is being read.
  int depth_ = 0;                         ///< 1 inside a row's object.
  bool is_in_outer_array_ = false;
  rapidjson::StringBuffer json_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_;
};

class JsonRows final : public TextRows {
 public:
  JsonRows(DataFile file, ReadSettings settings)
      : file_(std::move(file)), settings_(std::move(settings)) {
    is_json = true;
  }

  void scan_rows(const RowVisitor& visit_row) override {
    TextStream text = open_text(file_, settings_);
    const std::string_view start = text.buffer.get_bytes().substr(0, 4);
    if (start.contains('\0')) {
      throw make_encoding_error(file_, 1, settings_);
    }
    JsonInput input(text.buffer);
    while (input.get_line() <= settings_.skip_rows.value_or(0) && !input.is_at_end()) {
      input.Take();
    }
    RowBuilder builder(file_, input, columns, visit_row);
    rapidjson::Reader reader;
    for (rapidjson::SkipWhitespace(input); !input.is_at_end(); rapidjson::SkipWhitespace(input)) {
      if (input.Peek() == ',' && input.Tell() > 0) {
        input.Take();
        continue;
      }
      const int first_line = input.get_line();
      const bool is_array = input.Peek() == '[';
      const rapidjson::ParseResult result = reader.Parse<parse_flags>(input, builder);
      if (result.IsError() &&
          !(result.Code() == rapidjson::kParseErrorDocumentEmpty && input.is_at_end())) {
        reject_syntax(result.Code(), is_array ? input.get_line() : first_line, input.Peek());
      }
    }
  }

 private:
  [[noreturn]] void reject_syntax(rapidjson::ParseErrorCode code, int line, char next_byte) const {
    if (code == rapidjson::kParseErrorStringInvalidEncoding) {
      throw make_encoding_error(file_, line, settings_);
    }
    throw make_file_error(
        file_, line,
        fmt::format(
            "line {} of {} is not a whole JSON object: {}", line, file_.name,
            next_byte == '`' ? "It is a Markdown code fence." : rapidjson::GetParseError_En(code)))
        .with_hint("the file must hold one object on each line, or an array of objects");
  }

  DataFile file_;
  ReadSettings settings_;
};

}  // namespace

std::unique_ptr<TextRows> open_json_rows(const DataFile& file, const ReadSettings& settings) {
  return std::make_unique<JsonRows>(file, settings);
}

}  // namespace drumlin
