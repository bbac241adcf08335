#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace drumlin {

struct ModelConfig;

/// A node's settings after precedence and merging, over the defaults of its resource type.
/// Keys have the manifest's names, so hooks are `pre-hook` and `post-hook`: lists of `{sql,
/// transaction, index}`. Unknown keys are preserved.
class Config {
 public:
  Config() = default;
  /// `defaults` is static and shared by every node of a type.
  Config(Dict settings, const Dict* defaults)
      : settings_(std::move(settings)), defaults_(defaults) {}

  /// Returns the setting for `key`, its default, or undefined. The value is shared between threads
  /// and must not be modified.
  const Value& get_value(std::string_view key) const;
  /// Returns the setting converted to a string, or nullopt if it is undefined or none.
  std::optional<std::string> get_string(std::string_view key) const;
  bool get_flag(std::string_view key) const { return get_value(key).is_truthy(); }

  /// Returns the typed settings, which are parsed on the first call. Thread-safe. `set_value`
  /// invalidates the reference.
  const ModelConfig& get_parsed() const;

  /// Returns only the settings that the project specified.
  const Dict& get_settings() const { return settings_; }
  const Dict* get_defaults() const { return defaults_; }
  /// Returns the defaults overridden by the settings, as the config appears in the manifest.
  Dict merge_with_defaults() const;

  void set_value(std::string_view key, Value value);

 private:
  /// Owns the result of `get_parsed`. A copy starts empty.
  class ParsedCache {
   public:
    ParsedCache() = default;
    ParsedCache(const ParsedCache& /*other*/) {}
    ParsedCache(ParsedCache&& other) noexcept : parsed_(other.parsed_.exchange(nullptr)) {}
    ParsedCache& operator=(ParsedCache other) noexcept {
      other.parsed_ = parsed_.exchange(other.parsed_);
      return *this;
    }
    ~ParsedCache();

    const ModelConfig& get_or_parse(const Config& config);

   private:
    std::atomic<const ModelConfig*> parsed_ = nullptr;
  };

  Dict settings_;
  const Dict* defaults_ = nullptr;
  mutable ParsedCache cache_;
};

}  // namespace drumlin
