#include "adapters/postgres/cascade.h"
#include "adapters/postgres/change_detector.h"
#include "adapters/postgres/connection.h"
#include "adapters/postgres/dependents.h"
#include "adapters/postgres/postgres.h"

namespace drumlin {
namespace {

class PostgresWarehouse final : public Warehouse {
 public:
  explicit PostgresWarehouse(Dict profile) : profile_(std::move(profile)) {}

  const Dialect& get_dialect() const override { return get_postgres_dialect(); }

  std::unique_ptr<Connection> open_connection() override { return connect_to_postgres(profile_); }

  void preserve_dependents(Session& session, const Relation& relation,
                           const std::function<void()>& change) override {
    preserve_dependent_views(session, relation, change);
  }

  void check_dependents(Session& session, const RelationChange& change) override {
    check_cascade(session, change);
  }

  ChangeDetector* get_change_detector() override { return change_detector_.get(); }

 private:
  Dict profile_;
  std::unique_ptr<ChangeDetector> change_detector_ = make_postgres_change_detector();
};

}  // namespace

std::unique_ptr<Warehouse> make_postgres_warehouse(const Target& target) {
  return std::make_unique<PostgresWarehouse>(target.settings);
}

}  // namespace drumlin
