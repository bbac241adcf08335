#include "common/note.h"

#include <fmt/format.h>

#include <ranges>

#include "common/error.h"
#include "common/log.h"

namespace drumlin {

Note make_warning(std::string_view event_name, std::string message) {
  const WarningAction action = get_warning_action(event_name);
  if (action == WarningAction::Fail) {
    throw Error(fmt::format("warning {} is treated as an error: {}", event_name, message))
        .with_hint(fmt::format(
            "run without --warn-error, or list {} under `warn` in warn_error_options", event_name));
  }
  Note note(std::move(message));
  if (action == WarningAction::Show) {
    note.warning_event = event_name;
  }
  return note;
}

std::vector<std::string> get_note_texts(std::span<const Note> notes) {
  return notes | std::views::transform(&Note::text) | std::ranges::to<std::vector>();
}

}  // namespace drumlin
