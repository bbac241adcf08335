#include "adapter/write_protocol.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/session.h"
#include "adapter/write_tracker.h"
#include "common/log.h"
#include "sql/statement.h"

namespace drumlin {

bool WriteProtocol::may_end_transaction(std::string_view sql) const {
  const LexicalRules rules = session_.get_dialect().get_lexical_rules();
  return std::ranges::any_of(split_statements(sql, rules), [&](std::string_view statement) {
    return classify_statement(statement, rules).ends_transaction() ||
           may_commit_implicitly(statement);
  });
}

void WriteProtocol::begin_transaction() {
  if (!session_.is_in_transaction()) {
    session_.execute_sql("begin", 0);
  }
}

void WriteProtocol::commit_transaction(const std::function<void()>& before_commit) {
  if (!session_.is_in_transaction()) {
    return;
  }
  session_.get_transaction().call_commit_guard();
  if (before_commit) {
    before_commit();
  }
  // An interrupted commit could be reported as failed although it took effect.
  session_.execute_uninterruptibly("commit");
}

void WriteProtocol::rollback_transaction() noexcept {
  if (!session_.is_in_transaction()) {
    return;
  }
  session_.get_transaction().mark_closed();
  try {
    session_.send_sql("rollback", 0);
  } catch (const std::exception& error) {
    // A failed commit or a lost connection has ended the transaction already.
    emit_event({.level = Level::Debug, .name = "RollbackFailed", .message = error.what()});
  }
  session_.get_writes().end_writes();
}

void WriteProtocol::drop_table_unconditionally(const Relation& table) noexcept {
  try {
    const std::string sql = session_.get_dialect().render_step(DropRelation{.relation = table});
    if (session_.get_connection().is_disconnected()) {
      Session(session_.get_warehouse()).execute_sql(sql, 0);
    } else {
      session_.send_sql(sql, 0);
    }
  } catch (const std::exception& error) {
    emit_event({.level = Level::Warn,
                .message = fmt::format("could not drop {}: {}", table.get_label(), error.what())});
  }
}

}  // namespace drumlin
