#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace drumlin {

/// Describes something that a node did beyond what dbt would do, such as widening a column.
struct Note {
  Note(std::string message) : text(std::move(message)) {}
  Note(const char* message) : text(message) {}

  bool is_warning() const { return !warning_event.empty(); }
  bool operator==(const Note&) const = default;

  std::string text;
  /// The event name that `warn_error_options` matches. Empty unless the note is a warning.
  std::string_view warning_event;
  /// True if the note describes DDL that a warehouse without transactional DDL cannot roll back.
  bool describes_ddl = false;
};

using Notes = std::vector<Note>;

/// Returns a note that is also reported as a warning named `event_name`, or a plain note if that
/// event is silenced. Throws if `--warn-error` applies, so call it before changing anything.
Note make_warning(std::string_view event_name, std::string message);

std::vector<std::string> get_note_texts(std::span<const Note> notes);

}  // namespace drumlin
