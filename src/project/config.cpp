#include "project/config.h"

#include <memory>

#include "project/model_config.h"

namespace drumlin {

Config::ParsedCache::~ParsedCache() { std::default_delete<const ModelConfig>()(parsed_); }

const ModelConfig& Config::ParsedCache::get_or_parse(const Config& config) {
  const ModelConfig* cached = parsed_;
  if (cached != nullptr) {
    return *cached;
  }
  auto parsed = std::make_unique<const ModelConfig>(parse_model_config(config));
  // If another thread stored its result first, the exchange loads that into `cached`.
  return parsed_.compare_exchange_strong(cached, parsed.get()) ? *parsed.release() : *cached;
}

const ModelConfig& Config::get_parsed() const { return cache_.get_or_parse(*this); }

void Config::set_value(std::string_view key, Value value) {
  settings_.set_value(key, std::move(value));
  cache_ = {};
}

const Value& Config::get_value(std::string_view key) const {
  const Value& setting = settings_.get_value(key);
  return setting.is_undefined() && defaults_ != nullptr ? defaults_->get_value(key) : setting;
}

std::optional<std::string> Config::get_string(std::string_view key) const {
  const Value& value = get_value(key);
  return value.has_value() ? std::optional(value.to_str()) : std::nullopt;
}

Dict Config::merge_with_defaults() const {
  Dict result = defaults_ != nullptr ? *defaults_ : Dict{};
  result.update_entries(settings_);
  return result;
}

}  // namespace drumlin
