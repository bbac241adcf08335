#include "adapter/staging_name.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdint>

#include "common/error.h"
#include "common/hash.h"
#include "common/platform/process.h"
#include "common/text.h"
#include "common/utf8.h"

namespace drumlin {
namespace {

constexpr std::string_view marker = "__dbt_tmp_";
/// Exceeds Snowflake's default statement timeout of two days.
constexpr std::chrono::days max_build_duration{3};

/// The fields that follow `marker`. Each is eight hexadecimal digits.
enum Field : std::uint8_t { Minute, Machine, Process, Nonce, Checksum, FieldCount };
constexpr std::size_t field_size = 8;
constexpr std::size_t suffix_size = marker.size() + (FieldCount * field_size);

/// The checksum prevents a user's table, even a renamed staging table, from being mistaken for a
/// staging table.
std::string compute_name_checksum(std::string_view text) {
  return compute_md5_hex(to_lower(text)).substr(0, field_size);
}

/// Returns an id that is equal for processes in the same PID namespace, or a random id if the
/// namespace cannot be determined.
std::string compute_machine_id() {
  const std::optional<std::string> pid_namespace = identify_pid_namespace();
  return compute_name_checksum(pid_namespace ? *pid_namespace : generate_uuid());
}

const std::string& get_machine_id() {
  static const std::string machine_id = compute_machine_id();
  return machine_id;
}

}  // namespace

std::string make_staging_table_name(std::string_view table, std::size_t max_bytes,
                                    Instant current_time) {
  std::size_t prefix_length = std::min(table.size(), max_bytes - suffix_size);
  while (prefix_length < table.size() && is_continuation_byte(table[prefix_length])) {
    --prefix_length;
  }
  const std::string name =
      fmt::format("{}{}{:08x}{}{:08x}{}", table.substr(0, prefix_length), marker,
                  std::chrono::floor<std::chrono::minutes>(current_time).time_since_epoch().count(),
                  get_machine_id(), getpid(), generate_uuid().substr(0, field_size));
  return name + compute_name_checksum(name);
}

bool is_abandoned_staging_table(std::string_view name, Instant current_time) {
  if (name.size() < suffix_size) {
    return false;
  }
  const std::string suffix = to_lower(name.substr(name.size() - suffix_size));
  const auto get_field_text = [&](Field field) {
    return suffix.substr(marker.size() + (field * field_size), field_size);
  };
  if (!suffix.starts_with(marker) ||
      get_field_text(Checksum) != compute_name_checksum(name.substr(0, name.size() - field_size))) {
    return false;
  }
  const auto parse_field = [&](Field field) {
    const std::string digits = get_field_text(field);
    int value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
    return value;
  };
  return current_time - Instant(std::chrono::minutes(parse_field(Minute))) > max_build_duration ||
         (get_field_text(Machine) == get_machine_id() && kill(parse_field(Process), 0) != 0 &&
          errno == ESRCH);
}

}  // namespace drumlin
