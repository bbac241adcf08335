#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sql/step.h"
#include "sql/syntax.h"

namespace drumlin {

class Session;
class SqlTranslator;
class WriteProtocol;

/// The features of a warehouse. Each states one behaviour, and none stands for a warehouse's name.
struct Capabilities {
  /// Queries can read and write the files of this machine, so the warehouse is its own file reader.
  bool accesses_local_files = false;
  /// A source's `external_location` replaces its table name.
  bool reads_external_locations = false;
  /// The `indexes` config applies, through the `create_indexes` macro.
  bool creates_indexes = true;
  /// `cluster_by` is implemented by sorting the rows as they are written.
  bool sorts_by_cluster_keys = false;
  /// A query's repeated column name is made unique, instead of being an error in a new relation.
  bool renames_duplicate_columns = false;
  /// A foreign key can name the database of the table that it references.
  bool foreign_keys_name_database = true;
  /// `hash` accepts any values and its results can be summed, so checksums can compare tables.
  bool compares_by_checksum = false;
  /// A rollback may drop the temporary tables that its transaction created.
  bool rollback_drops_temporary_tables = true;
  /// Successive nodes replace the same internal temporary tables, so a node does not drop them.
  bool reuses_temporary_tables = false;
  /// A seed whose columns are unchanged is reloaded into its table, as in dbt's adapter.
  bool reuses_seed_tables = true;
  /// dbt's adapter replaces a relation by renaming an intermediate and a backup relation.
  bool dbt_replaces_by_renaming = true;
  /// dbt's adapter lists the columns that a merge updates even if no setting restricts them.
  bool dbt_lists_merge_columns = true;
  /// The project flag, if any, that makes a seed column declared as `float` a double.
  std::string_view float_as_double_flag{};
  /// A table model without `refresh_mode` is maintained incrementally when that is cheaper.
  bool maintains_tables_by_default = true;
  bool grants = true;
  /// Constraints other than `not null` are enforced.
  bool enforces_keys = true;
  /// A contract's primary, unique and foreign keys are part of its table's definition.
  bool declares_keys = true;
  /// Quoted identifiers are case-sensitive.
  bool case_sensitive_names = true;
  /// A table or view can be replaced by one statement, which may read it.
  bool replaces_in_place = true;
  /// A table that a foreign key references cannot be replaced, and creating or dropping a foreign
  /// key conflicts with other transactions on that table.
  bool foreign_keys_block_ddl = false;
  /// A merge's QueryResult has `rows_inserted`.
  bool reports_merge_counts = false;
  /// Every node locks its relation, not only the nodes that modify stored rows.
  bool locks_every_node = false;
  /// A microbatch also replaces the stored rows that match its `unique_key`, as in dbt's adapter.
  bool keyed_microbatches = false;
  /// Applies to the names of relations and schemas.
  std::size_t max_relation_name_bytes = std::string::npos;
  /// The length to which a longer column name is silently truncated.
  std::size_t max_column_name_bytes = std::string::npos;
  bool check_constraints = true;
  bool clones_tables = false;
  /// dbt's insert_overwrite replaces every row, regardless of `partition_by`.
  bool overwrites_whole_table = false;
  /// The default of `quote_columns`.
  bool quotes_seed_columns = true;
  bool keeps_leading_comments = true;
  /// Comments can be set on the columns of an existing view.
  bool alters_view_columns = true;
  /// Creating a table from a query usually reports its row count, so that needs no second query.
  bool counts_created_rows = true;
  /// A query can change stored rows, through a function, a trigger or a data-modifying CTE.
  bool queries_can_write = false;
  /// The cost per statement is high enough that a table's simple tests should share one query.
  bool shares_test_queries = false;
  /// Executed in a transaction before queries that may fail, so that the transaction can survive a
  /// failure.
  std::string_view error_recovery_setup_sql{};
  /// With `queries_can_write`: a query for the name of a stored relation that the open transaction
  /// has written.
  std::string_view written_relation_query{};
  /// Executed after such a query has failed. If it also fails, the transaction is aborted.
  std::string_view error_recovery_sql = "select 1";
};

/// The name prefix of drumlin's internal tables.
inline constexpr std::string_view internal_table_prefix = "_drumlin";

/// Whether `table` is a record table, or a temporary table that successive nodes reuse.
bool is_internal_table(const Relation& table);

/// Returns the parenthesized list of a table's columns and constraints.
std::string render_table_definition(const TableDefinition& definition);

/// One warehouse's SQL. The base class renders what the warehouses have in common.
class Dialect : public Syntax {
 public:
  virtual Capabilities get_capabilities() const = 0;

  /// Returns the translator of the project's SQL, or null if the project is written in this
  /// dialect.
  virtual const SqlTranslator* get_translator() const { return nullptr; }

  /// Returns the protocol by which `session` writes. The default is the transactional one.
  virtual std::unique_ptr<WriteProtocol> make_write_protocol(Session& session) const;

  /// Returns the SQL for `step`, which may be several statements.
  virtual std::string render_step(const Step& step) const;

  /// Returns the name of a temporary table, derived from `target` and `suffix`. Only the connection
  /// that creates the table can see it.
  virtual Relation make_temporary_relation(const Relation& target, std::string_view suffix) const;

  /// Returns the identifier of `target` plus `suffix`, shortened to `max_relation_name_bytes` if
  /// necessary.
  std::string make_suffixed_name(const Relation& target, std::string_view suffix) const;

  /// Returns a cheap query whose result changes by the same amount as the row count of `table`
  /// within a transaction. The result need not equal the row count.
  virtual std::string build_row_count_query(const Relation& table) const;

  /// A query that returns a row if any of these columns of `table` may have a collation. Empty if
  /// their types already show that.
  virtual std::string render_collation_probe(const Relation& /*table*/,
                                             std::span<const Column> /*columns*/) const {
    return "";
  }

  /// Returns a condition, constant once it is bound, that equal values of `expression` have equal
  /// hashes. The default proves nothing.
  virtual std::string render_is_hashable(std::string_view /*expression*/) const { return "false"; }

  /// Returns the warehouse's type name, as its catalog reports it, for a `type` that DuckDB read
  /// from a file.
  virtual std::string map_file_type(std::string_view type) const { return std::string(type); }

  /// Returns the class by which a contract compares `type`. dbt's driver does not distinguish all
  /// types.
  virtual std::string get_contract_type_class(const DataType& type) const { return type.name; }

  /// Whether RetypeColumn can change `from_type` to `to_type`. Otherwise the table must be copied.
  virtual bool can_alter_column_type(const DataType& /*from_type*/,
                                     const DataType& /*to_type*/) const {
    return true;
  }

  /// Returns the strategy of an incremental model that does not configure one.
  virtual std::string_view get_default_strategy(bool has_key) const = 0;

  /// The warehouse's type for one of dbt's aliases, such as `string`; any other type unchanged.
  virtual std::string translate_type(std::string_view type) const;
};

}  // namespace drumlin
