#include "common/logger.h"

#include <gtest/gtest.h>

#include <vector>

#include "common/error.h"
#include "common/row_values.h"

namespace drumlin {
namespace {

using Messages = std::vector<std::string>;

struct RecordingLogger final : Logger {
  void write_event(const Event& event) override { messages.push_back(event.message); }

  Messages messages;
};

TEST(Logger, MasksOverlappingAndJsonEscapedSecrets) {
  RecordingLogger logger;
  add_secret("hunter");
  add_secret("hunter\"2");
  emit_event({.message = R"(hunter"2 hunter\"2 hunter)"});
  EXPECT_EQ(logger.messages, Messages{"***** ***** *****"});
}

TEST(Logger, RedactsEachLineOfRegisteredRowValues) {
  RecordingLogger logger;
  register_row_values("  first row\n\nsecond row");
  EXPECT_EQ(logger.get_row_values().redact_text("got first row."),
            "got [shown on the console only].");
}

TEST(Logger, StateEndsWithItsLogger) {
  RecordingLogger outer;
  {
    RecordingLogger inner;
    add_secret("hunter");
    inner.set_warning_policy([](std::string_view) { return WarningAction::Fail; });
    EXPECT_THROW(emit_warning("Note", "hunter"), Error);
  }
  emit_warning("Note", "hunter");
  EXPECT_EQ(outer.messages, Messages{"hunter"});
}

TEST(Logger, FirstWarningIsShownOncePerLoggerButAlwaysFails) {
  for (int command = 0; command < 2; ++command) {
    RecordingLogger logger;
    emit_first_warning("Deprecation", "first");
    emit_first_warning("Deprecation", "second");
    EXPECT_EQ(logger.messages, Messages{"first"});
    logger.set_warning_policy([](std::string_view) { return WarningAction::Fail; });
    EXPECT_THROW(emit_first_warning("Deprecation", "third"), Error);
  }
}

}  // namespace
}  // namespace drumlin
