#include <fmt/ranges.h>

#include "common/text.h"
#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/methods.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

/// Converts between text and bytes in UTF-8, ASCII or Latin-1.
class Codec {
 public:
  Codec(std::string_view function, const Arguments& arguments) {
    const auto [encoding, errors] = arguments.bind_parameters(function, {"encoding", "errors"}, 0);
    name_ = encoding.has_value() ? to_lower(encoding.as_string()) : "utf-8";
    errors_ = errors.has_value() ? errors.as_string() : "strict";
    const std::string normalized_name =
        replace_substrings(replace_substrings(name_, "-", ""), "_", "");
    if (normalized_name == "ascii" || normalized_name == "usascii") {
      max_code_point_ = 0x7F;
    } else if (normalized_name == "latin1" || normalized_name == "iso88591") {
      max_code_point_ = 0xFF;
    } else if (normalized_name != "utf8") {
      throw_error("the encoding '{}' is not supported; use utf-8, ascii or latin-1", name_);
    }
  }

  std::string encode_string(const std::string& text) const {
    if (!max_code_point_) {
      return text;
    }
    std::string bytes;
    for (std::size_t offset = 0; offset < text.size();) {
      const char32_t character = read_code_point(text, offset);
      bytes += character <= *max_code_point_ ? std::string(1, static_cast<char>(character))
                                             : get_replacement("?");
    }
    return bytes;
  }

  std::string decode_bytes(std::string_view bytes) const {
    std::string text;
    if (max_code_point_) {
      for (const unsigned char byte : bytes) {
        byte <= *max_code_point_ ? append_code_point(text, byte)
                                 : void(text += get_replacement("\uFFFD"));
      }
      return text;
    }
    while (const auto invalid = find_invalid_utf8(bytes)) {
      text.append(bytes.substr(0, *invalid)).append(get_replacement("\uFFFD"));
      bytes.remove_prefix(*invalid + 1);
    }
    return text.append(bytes);
  }

 private:
  std::string get_replacement(std::string_view replacement) const {
    if (errors_ != "ignore" && errors_ != "replace") {
      throw_error("the '{}' codec cannot convert a character (errors='{}')", name_, errors_);
    }
    return std::string(errors_ == "replace" ? replacement : "");
  }

  std::string name_;
  std::string errors_;
  std::optional<char32_t> max_code_point_;  ///< Unset for UTF-8.
};

class Bytes final : public Object {
 public:
  explicit Bytes(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string_view get_type_name() const override { return "bytes"; }
  std::optional<std::size_t> get_length() override { return bytes_.size(); }
  std::size_t compute_hash() override { return std::hash<std::string>{}(bytes_); }
  Cursor make_cursor() override {
    return drumlin::make_cursor(List(get_byte_values().begin(), get_byte_values().end()));
  }

  Value get_item(const Value& key) override {
    const auto position = key.is_int() ? resolve_index(key.as_int(), bytes_.size()) : std::nullopt;
    return position ? get_byte_values()[*position] : Value();
  }
  bool is_equal_to(const Value& other) override {
    return other.get_if<Bytes>() != nullptr && other.get_if<Bytes>()->bytes_ == bytes_;
  }
  std::string to_repr() override {
    const std::string latin = Codec("repr", {.positional = {"latin-1"}}).decode_bytes(bytes_);
    return 'b' + escape_non_ascii(quote_text(latin));
  }
  Value get_attribute(std::string_view name) override {
    if (name == "decode") {
      return make_bound_method([this](const Arguments& arguments) {
        return Codec("decode", arguments).decode_bytes(bytes_);
      });
    }
    if (name == "hex") {
      return make_bound_method([this](const Arguments&) {
        return fmt::format("{:02x}", fmt::join(get_byte_values(), ""));
      });
    }
    return {};
  }

 private:
  std::span<const unsigned char> get_byte_values() const {
    return {reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size()};
  }

  std::string bytes_;
};

}  // namespace

Value make_bytes(std::string bytes) { return make_object<Bytes>(std::move(bytes)); }

Value call_encode_method(const Value& text, const Arguments& arguments) {
  return make_bytes(Codec("encode", arguments).encode_string(text.as_string()));
}

}  // namespace drumlin
