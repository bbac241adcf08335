#include "adapter/warehouse.h"

#include "adapter/write_tracker.h"
#include "common/error.h"

namespace drumlin {

Warehouse::Warehouse() : write_tracker_(std::make_unique<WriteTracker>()) {}
Warehouse::~Warehouse() = default;

void Warehouse::preserve_dependents(Session& /*session*/, const Relation& /*relation*/,
                                    const std::function<void()>& change) {
  change();
}

std::vector<std::string> Warehouse::run_without_indexes(Session& /*session*/,
                                                        const Relation& /*table*/,
                                                        const std::function<void()>& change) {
  change();
  return {};
}

Warehouse& Warehouse::get_file_reader() {
  if (reader_adapter_ == nullptr) {
    throw Error("cannot read files: this warehouse has no file reader");
  }
  std::call_once(reader_once_flag_, [&] { reader_ = reader_adapter_->make_file_reader(); });
  return *reader_;
}

std::unique_ptr<Warehouse> make_warehouse(const Target& target) {
  std::unique_ptr<Warehouse> warehouse = target.adapter->make_warehouse(target);
  warehouse->reader_adapter_ = target.registry->find_file_reader_adapter();
  return warehouse;
}

}  // namespace drumlin
