#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace drumlin {

/// A 64-bit hash of a sequence of numbers and texts. It is stored, so it must never change.
class StableHash {
 public:
  template <typename Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  StableHash& add_value(Number number) {
    // The finalizer of SplitMix64.
    state_ = (state_ ^ static_cast<std::uint64_t>(number)) + 0x9e3779b97f4a7c15U;
    state_ = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
    state_ = (state_ ^ (state_ >> 27U)) * 0x94d049bb133111ebU;
    state_ ^= state_ >> 31U;
    return *this;
  }

  StableHash& add_value(std::string_view text) {
    for (const char character : text) {
      state_ = (state_ ^ static_cast<unsigned char>(character)) * 0x100000001b3U;  // FNV-1a
    }
    return add_value(text.size());
  }

  std::uint64_t get_digest() const { return state_; }

 private:
  std::uint64_t state_ = 0xcbf29ce484222325U;
};

template <typename... Values>
std::uint64_t hash_values(const Values&... values) {
  StableHash hash;
  (hash.add_value(values), ...);
  return hash.get_digest();
}

}  // namespace drumlin
