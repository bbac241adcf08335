# Every setting of dbt Core 1.12, dbt-duckdb, dbt-postgres and dbt-snowflake. Each entry is one of:
#   implemented: the case, file or test function under tests/ that exercises it
#   irrelevant:  why no value of it changes what drumlin builds
#   rejected:    a value that must give an error which names the setting. `warehouse` (duckdb),
#                `command` (build), `config` and `files` describe the project that it is added to.
# test_inventory.py checks the entries, and peers/test_dbt_settings.py that none is missing.

config:
  access: {implemented: 'selection/test_methods.py::test_methods'}
  alias: {implemented: cases/project/schema_and_alias_naming_macros.yml}
  alias_types: {implemented: 'postgres/test_settings.py::test_alias_types_translates_a_contracts_types'}
  auto_refresh: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  automatic_clustering: {implemented: 'snowflake/test_models.py::test_settings_reach_their_statements'}
  base_location_root: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  base_location_subpath: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  batch_size: {implemented: cases/incremental/microbatch_begin_and_lookback.yml}
  begin: {implemented: cases/incremental/microbatch_begin_and_lookback.yml}
  catalog: {rejected: lake, warehouse: snowflake}
  catalog_name: {rejected: lake, warehouse: snowflake}
  change_tracking: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  check_cols: {implemented: cases/duckdb/check_cols_star_exclude.yml}
  cluster_by: {implemented: cases/incremental/cluster_by_orders_the_rows.yml}
  column_types: {implemented: cases/seeds/column_types_delimiter_and_quoted_names.yml}
  concurrent_batches: {irrelevant: 'Batches run in order, which gives the same rows.'}
  contract: {implemented: cases/incremental/contract_holds_on_later_runs.yml}
  copy_grants: {implemented: 'snowflake/test_models.py::test_grants_follow_the_config_and_are_copied_if_asked'}
  copy_tags: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  csv_read_options: {implemented: 'settings/test_effects.py::test_read_options_reach_an_external_models_view'}
  data_retention_time_in_days: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  database: {implemented: 'embedded/test_profile.py::test_an_attached_database_is_read_and_written'}
  dbt_valid_to_current: {implemented: cases/snapshots/changed_valid_to_current_is_rejected.yml}
  delimiter: {implemented: cases/seeds/column_types_delimiter_and_quoted_names.yml}
  docs: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  enabled: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  enforced: {implemented: cases/incremental/contract_holds_on_later_runs.yml}
  entry_point: {irrelevant: 'It applies only to functions in other languages than SQL, which are rejected.'}
  error_if: {implemented: cases/project/test_severity_thresholds_and_stored_failures.yml}
  event_time: {implemented: cases/incremental/microbatch_begin_and_lookback.yml}
  expected_rows: {irrelevant: 'dbt derives it from other settings, and a project does not set it.'}
  expected_sql: {irrelevant: 'dbt derives it from other settings, and a project does not set it.'}
  external_volume: {rejected: lake, warehouse: snowflake}
  fail_calc: {implemented: cases/project/test_severity_thresholds_and_stored_failures.yml}
  fast: {irrelevant: It chooses how dbt loads a seed; drumlin has one loader.}
  format: {implemented: cases/context/external_models_and_table_functions.yml}
  freshness: {implemented: cases/project/source_freshness_by_field_query_and_filter.yml}
  full_refresh: {implemented: cases/incremental/full_refresh_config_beats_the_flag.yml}
  glue_database: {irrelevant: 'It applies only to plugins, which are rejected.'}
  glue_register: {rejected: true, config: {materialized: external}}
  grants: {implemented: cases/context/docs_indexes_and_grants.yml}
  group: {implemented: 'selection/test_methods.py::test_methods'}
  hard_deletes: {implemented: cases/snapshots/hard_deletes_ignore_and_invalidate.yml}
  iceberg_version: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  immutable_where: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  incremental_predicates: {implemented: cases/incremental/predicates_with_composite_key.yml}
  incremental_strategy: {implemented: cases/incremental/custom_strategy_macro.yml}
  indexes: {implemented: cases/context/docs_indexes_and_grants.yml}
  initialize: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  invalidate_hard_deletes: {implemented: cases/snapshots/hard_deletes_ignore_and_invalidate.yml}
  json_read_options: {implemented: 'settings/test_effects.py::test_read_options_reach_an_external_models_view'}
  latest_version_pointer: {implemented: cases/project/latest_version_pointer.yml}
  limit: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  loaded_at_field: {implemented: cases/project/source_freshness_by_field_query_and_filter.yml}
  loaded_at_query: {implemented: cases/project/source_freshness_by_field_query_and_filter.yml}
  location: {implemented: cases/context/external_models_and_table_functions.yml}
  lookback: {implemented: cases/incremental/microbatch_begin_and_lookback.yml}
  materialized: {implemented: cases/incremental/microbatch_begin_and_lookback.yml}
  max_data_extension_time_in_days: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  merge_clauses: {implemented: cases/incremental/merge_options_of_dbt_duckdb.yml}
  merge_exclude_columns: {implemented: cases/incremental/merge_update_and_exclude_columns.yml}
  merge_insert_condition: {implemented: cases/incremental/merge_options_of_dbt_duckdb.yml}
  merge_on_using_columns: {implemented: 'settings/test_effects.py::test_an_incremental_config_has_an_effect'}
  merge_returning_columns: {irrelevant: dbt discards the returned rows.}
  merge_update_columns: {implemented: cases/incremental/merge_update_and_exclude_columns.yml}
  merge_update_condition: {implemented: cases/incremental/merge_options_of_dbt_duckdb.yml}
  merge_update_set_expressions: {implemented: cases/incremental/merge_options_of_dbt_duckdb.yml}
  meta: {implemented: cases/load/each_file_once.yml}
  on_configuration_change: {implemented: 'snowflake/test_models.py::test_a_dynamic_table_is_created_altered_and_replaced'}
  on_error: {implemented: 'commands/test_output.py::test_children_of_a_model_that_may_fail_still_run'}
  on_schema_change: {implemented: cases/incremental/on_schema_change_fail_stops_the_run.yml}
  options: {implemented: cases/context/external_models_and_table_functions.yml}
  overwrite_columns: {implemented: 'settings/test_effects.py::test_an_incremental_config_has_an_effect'}
  packages: {implemented: unit/adapters/snowflake/python_runner_test.cpp}
  parameters: {implemented: cases/context/external_models_and_table_functions.yml}
  parquet_read_options: {implemented: 'settings/test_effects.py::test_read_options_reach_an_external_models_view'}
  partition_by: {implemented: 'snowflake/test_models.py::test_insert_overwrite_with_partition_by_requires_an_explicit_mode'}
  partition_columns: {irrelevant: 'It applies only to plugins, which are rejected.'}
  partitioned_by: {irrelevant: It sets the file layout of a DuckLake table and changes no row; dbt ignores it on other tables.}
  persist_docs: {implemented: cases/context/docs_indexes_and_grants.yml}
  plugin: {rejected: excel, config: {materialized: external}}
  post_hook: {implemented: cases/project/hooks_add_up_and_run_in_order.yml}
  pre_hook: {implemented: cases/project/hooks_add_up_and_run_in_order.yml}
  predicates: {implemented: 'settings/test_effects.py::test_an_incremental_config_has_an_effect'}
  query_tag: {implemented: 'snowflake/test_models.py::test_a_projects_own_query_tag_macro_is_called'}
  quote_columns: {implemented: cases/seeds/column_types_delimiter_and_quoted_names.yml}
  quoting: {implemented: 'settings/test_effects.py::test_quoting_of_a_source_applies_to_its_tables'}
  refresh_mode: {implemented: 'snowflake/test_models.py::test_a_dynamic_table_is_created_altered_and_replaced'}
  refresh_warehouse: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  row_access_policy: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  runtime_version: {irrelevant: 'It applies only to functions in other languages than SQL, which are rejected.'}
  scheduler: {implemented: 'snowflake/test_models.py::test_a_target_lag_and_the_scheduler_change_together'}
  schema: {implemented: cases/project/schema_and_alias_naming_macros.yml}
  secure: {implemented: 'snowflake/test_models.py::test_settings_reach_their_statements'}
  severity: {implemented: cases/project/test_severity_thresholds_and_stored_failures.yml}
  snapshot_meta_column_names: {implemented: cases/snapshots/valid_to_current_and_renamed_meta_columns.yml}
  snapshot_table_column_names: {irrelevant: 'dbt derives it from other settings, and a project does not set it.'}
  snowflake: {irrelevant: 'It applies only to functions in other languages than SQL, which are rejected.'}
  snowflake_initialization_warehouse: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  snowflake_warehouse: {implemented: 'snowflake/test_models.py::test_settings_reach_their_statements'}
  sort_by: {irrelevant: It sets the file layout of a DuckLake table and changes no row; dbt ignores it on other tables.}
  sorted_by: {irrelevant: It sets the file layout of a DuckLake table and changes no row; dbt ignores it on other tables.}
  sql_header: {implemented: cases/project/nodes_do_not_share_session_state.yml}
  static_analysis: {irrelevant: Only dbt v2 analyses SQL.}
  storage_serialization_policy: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  store_failures: {implemented: cases/project/test_severity_thresholds_and_stored_failures.yml}
  store_failures_as: {implemented: cases/project/test_severity_thresholds_and_stored_failures.yml}
  strategy: {implemented: cases/snapshots/custom_strategy_macro.yml}
  submission_method: {irrelevant: 'It applies only to warehouses that drumlin does not support.'}
  table_format: {rejected: iceberg, warehouse: snowflake}
  table_properties: {rejected: with (type = 'iceberg')}
  table_tag: {implemented: 'snowflake/test_settings.py::test_a_config_reaches_the_create_statement'}
  tags: {implemented: cases/commands/named_selectors.yml}
  target_database: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  target_file_size: {irrelevant: 'It applies only to Iceberg tables, which are rejected.'}
  target_lag: {implemented: 'snowflake/test_models.py::test_a_target_lag_and_the_scheduler_change_together'}
  target_schema: {implemented: cases/snapshots/schema_follows_naming_macro_and_target_schema_does_not.yml}
  tmp_relation_type: {irrelevant: A batch is always staged in a temporary table.}
  transient: {implemented: 'snowflake/test_models.py::test_only_models_are_transient_by_default'}
  type: {implemented: 'postgres/test_settings.py::test_volatility_marks_a_function'}
  unique_key: {implemented: cases/incremental/merge_update_and_exclude_columns.yml}
  unlogged: {implemented: 'postgres/test_adapter.py::test_indexes_unlogged_grants_and_docs_come_with_every_build'}
  updated_at: {implemented: cases/snapshots/snapshot_query_has_updated_at_column.yml}
  volatility: {implemented: 'postgres/test_settings.py::test_volatility_marks_a_function'}
  warn_if: {implemented: cases/project/test_severity_thresholds_and_stored_failures.yml}
  where: {implemented: cases/project/test_severity_thresholds_and_stored_failures.yml}

flag:
  allow_jinja_file_extensions: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  builtin_macros_prefer_overrides: {irrelevant: drumlin always behaves as if it were true.}
  cache_selected_only: {irrelevant: 'It tunes dbt''s relation cache, which drumlin does not have.'}
  debug: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  duckdb_float_as_double: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  enable_grouped_warn_error_parser_logs: {irrelevant: It concerns only the form of dbt's own messages.}
  enable_truthy_nulls_equals_macro: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  fail_fast: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  hints_enabled: {irrelevant: It concerns only the form of dbt's own messages.}
  indirect_selection: {implemented: 'commands/test_flags.py::test_a_flag_overrides_its_variables_which_override_the_project'}
  latest_version_pointer_enabled_by_default: {implemented: cases/incremental/latest_version_pointer_follows_the_version.yml}
  log_format: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  log_format_file: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  log_level: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  log_level_file: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  maximum_seed_size_mib: {rejected: 5}
  partial_parse: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  populate_cache: {irrelevant: 'It tunes dbt''s relation cache, which drumlin does not have.'}
  postgres_skip_autocommit_transaction_statements: {irrelevant: drumlin always behaves as if it were true.}
  printer_width: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_all_warnings_handled_by_warn_error: {irrelevant: drumlin always behaves as if it were true.}
  require_batched_execution_for_custom_microbatch_strategy: {rejected: false, config: {materialized: incremental, incremental_strategy: microbatch, event_time: day, batch_size: year, begin: '2026-01-01'}, files: {macros/own.sql: '{% macro get_incremental_microbatch_sql(arguments) %}select 1{% endmacro %}'}}
  require_corrected_analysis_fqns: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_event_names_in_deprecations: {irrelevant: It concerns only the form of dbt's own messages.}
  require_explicit_package_overrides_for_builtin_materializations: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_generic_test_arguments_property: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_nested_cumulative_type_params: {irrelevant: 'Semantic models, metrics and saved queries are not validated or run.'}
  require_ref_searches_node_package_before_root: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_resource_names_without_spaces: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_source_and_semantic_model_names_without_spaces: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_sql_header_in_test_configs: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_unique_project_resource_names: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  require_valid_schema_from_generate_schema_name: {irrelevant: drumlin always behaves as if it were true.}
  require_yaml_configuration_for_mf_time_spines: {irrelevant: 'Semantic models, metrics and saved queries are not validated or run.'}
  send_anonymous_usage_stats: {irrelevant: drumlin sends no usage statistics.}
  skip_nodes_if_on_run_start_fails: {implemented: 'commands/test_output.py::test_a_start_hook_that_raises_ends_the_command'}
  snowflake_default_transient_dynamic_tables: {implemented: 'snowflake/test_settings.py::test_a_flag_makes_dynamic_tables_transient'}
  snowflake_projects_otel: {rejected: true}
  source_freshness_run_project_hooks: {implemented: cases/context/hooks_read_dbts_own_objects.yml}
  state_modified_compare_more_unrendered_values: {irrelevant: drumlin always behaves as if it were true.}
  state_modified_compare_vars: {irrelevant: dbt Core defines it and never reads it.}
  static_parser: {implemented: cases/project/static_config_string_keeps_backslash.yml}
  support_custom_ref_kwargs: {implemented: 'settings/test_effects.py::test_a_test_may_pass_custom_arguments_to_ref'}
  use_catalogs_v2: {irrelevant: 'It applies only to Iceberg catalogs, which are rejected.'}
  use_colors: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  use_colors_file: {irrelevant: It concerns only the form of dbt's own messages.}
  use_experimental_parser: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  use_v2_parser: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  v2_parser: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  validate_macro_args: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  version_check: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  warn_error: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  warn_error_options: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}
  write_json: {implemented: 'settings/test_effects.py::test_a_project_flag_has_an_effect'}

project:
  analyses: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  analysis-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  asset-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  check-paths: {irrelevant: 'It belongs to dbt v2, and dbt Core ignores it.'}
  checks: {irrelevant: 'It belongs to dbt v2, and dbt Core ignores it.'}
  clean-targets: {implemented: 'commands/test_other_commands.py::test_clean_deletes_nothing_if_a_target_is_unsafe'}
  config-version: {irrelevant: There is only one version of the format.}
  data-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  data-tests: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  dbt-cloud: {irrelevant: It configures dbt's hosted service.}
  dispatch: {implemented: cases/project/packages_and_dispatch_search_order.yml}
  docs-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  exposures: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  flags: {implemented: 'commands/test_flags.py::test_a_flag_overrides_its_variables_which_override_the_project'}
  function-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  functions: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  info_schema: {irrelevant: 'It belongs to dbt v2, and dbt Core ignores it.'}
  log-path: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  macro-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  metrics: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  model-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  models: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  name: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  on-run-end: {implemented: cases/project/hooks_add_up_and_run_in_order.yml}
  on-run-start: {implemented: cases/project/hooks_add_up_and_run_in_order.yml}
  osi-paths: {irrelevant: 'It locates semantic models in the OSI format, which change nothing in the warehouse.'}
  packages: {implemented: cases/project/packages_and_dispatch_search_order.yml}
  packages-install-path: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  profile: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  project-root: {irrelevant: 'dbt derives it from other settings, and a project does not set it.'}
  query-comment: {implemented: 'commands/test_output.py::test_statements_carry_the_query_comment'}
  quoting: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  require-dbt-version: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  restrict-access: {implemented: 'settings/test_effects.py::test_restrict_access_hides_protected_models'}
  saved-queries: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  seed-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  seeds: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  semantic-models: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  snapshot-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  snapshots: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  source-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  sources: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  target-path: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  test-paths: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  tests: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  unit-tests: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}
  vars: {implemented: cases/project/vars_scope_and_precedence.yml}
  version: {implemented: 'settings/test_effects.py::test_a_project_key_has_an_effect'}

command_line:
  --add-package: {implemented: 'deps/test_hub.py::test_add_package_keeps_comments_and_replaces_its_own_entry'}
  --args: {implemented: cases/commands/run_operation_with_arguments.yml}
  --browser: {implemented: 'commands/test_docs_serve.py::test_it_accepts_only_its_host_names'}
  --cache-selected-only: {irrelevant: 'It tunes dbt''s relation cache, which drumlin does not have.'}
  --clean-project-files-only: {rejected: --no-clean-project-files-only, command: clean}
  --compile: {implemented: 'commands/test_site.py::test_a_site_can_be_made_without_the_warehouse_or_compiling'}
  --config-dir: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --connection: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --debug: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --defer: {implemented: cases/commands/state_modified_with_defer.yml}
  --defer-state: {implemented: 'settings/test_effects.py::test_favor_state_defers_to_a_parent_that_is_built_here'}
  --deprecated-defer: {implemented: 'settings/test_effects.py::test_favor_state_defers_to_a_parent_that_is_built_here'}
  --deprecated-favor-state: {implemented: 'settings/test_effects.py::test_favor_state_defers_to_a_parent_that_is_built_here'}
  --deprecated-print: {implemented: 'settings/test_effects.py::test_print_can_be_turned_off_by_its_old_name'}
  --deprecated-state: {implemented: 'settings/test_effects.py::test_favor_state_defers_to_a_parent_that_is_built_here'}
  --empty: {implemented: cases/context/empty_and_sample_narrow_inputs.yml}
  --empty-catalog: {implemented: 'commands/test_docs_serve.py::test_a_new_site_is_served_without_a_restart'}
  --event-time-end: {implemented: cases/incremental/microbatch_null_event_time_is_reported.yml}
  --event-time-start: {implemented: cases/incremental/microbatch_null_event_time_is_reported.yml}
  --exclude: {implemented: cases/commands/ls_json_and_manifest.yml}
  --exclude-resource-types: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --export-saved-queries: {irrelevant: 'Semantic models, metrics and saved queries are not validated or run.'}
  --fail-fast: {implemented: cases/commands/fail_fast_leaves_other_branches_unbuilt.yml}
  --favor-state: {implemented: 'settings/test_effects.py::test_favor_state_defers_to_a_parent_that_is_built_here'}
  --full-refresh: {implemented: cases/snapshots/full_refresh_keeps_history.yml}
  --hints-enabled: {irrelevant: It concerns only the form of dbt's own messages.}
  --host: {implemented: 'settings/test_effects.py::test_docs_serve_binds_to_the_given_host'}
  --include-saved-query: {irrelevant: 'Semantic models, metrics and saved queries are not validated or run.'}
  --indirect-selection: {implemented: 'commands/test_flags.py::test_a_flag_overrides_its_variables_which_override_the_project'}
  --inject-ephemeral-ctes: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --inline: {implemented: cases/commands/compile_writes_files_and_builds_nothing.yml}
  --inline-direct: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --introspect: {implemented: 'commands/test_other_commands.py::test_compile_connects_only_for_a_template_that_asks'}
  --limit: {implemented: 'commands/test_other_commands.py::test_show_limits_any_query'}
  --lock: {implemented: 'deps/test_hub.py::test_the_lock_pins_versions_until_an_upgrade_or_a_change'}
  --log-cache-events: {irrelevant: 'It tunes dbt''s relation cache, which drumlin does not have.'}
  --log-file-max-bytes: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --log-format: {implemented: 'commands/test_output.py::test_every_line_of_a_json_log_is_an_event'}
  --log-format-file: {implemented: 'backups/test_exact_values.py::test_row_values_reach_the_console_and_not_the_log_file'}
  --log-level: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --log-level-file: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --log-path: {implemented: 'snowflake/test_concurrency.py::test_four_concurrent_runs_duplicate_no_row'}
  --macro-debugging: {rejected: --macro-debugging}
  --maximum-seed-size-mib: {rejected: --maximum-seed-size-mib 5}
  --models: {implemented: 'commands/test_flags.py::test_equivalent_selection_syntaxes'}
  --output: {implemented: 'terminal/test_control_characters.py::test_json_output_keeps_its_values'}
  --output-keys: {implemented: 'selection/test_methods.py::test_json_shows_nested_keys_and_omits_absent_ones'}
  --partial-parse: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --partial-parse-file-diff: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --partial-parse-file-path: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --populate-cache: {irrelevant: 'It tunes dbt''s relation cache, which drumlin does not have.'}
  --port: {implemented: 'commands/test_docs_serve.py::test_startup_errors_are_reported'}
  --print: {implemented: 'commands/test_output.py::test_quiet_shows_only_failures_and_prints'}
  --printer-width: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --profile: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --profiles-dir: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --project-dir: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --quiet: {implemented: cases/commands/ls_json_and_manifest.yml}
  --record-timing-info: {rejected: --record-timing-info timing.out}
  --resource-types: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --sample: {implemented: cases/context/empty_and_sample_narrow_inputs.yml}
  --select: {implemented: 'selection/test_methods.py::test_methods'}
  --selector: {implemented: cases/commands/named_selectors.yml}
  --send-anonymous-usage-stats: {irrelevant: drumlin sends no usage statistics.}
  --show: {implemented: 'commands/test_other_commands.py::test_seed_can_show_its_rows'}
  --show-all-deprecations: {irrelevant: It concerns only the form of dbt's own messages.}
  --show-resource-report: {irrelevant: It concerns only the form of dbt's own messages.}
  --single-threaded: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --skip-debug: {irrelevant: init never connects to the warehouse.}
  --skip-profile-setup: {implemented: 'settings/test_effects.py::test_init_can_skip_the_profile'}
  --snowflake-projects-otel: {rejected: --snowflake-projects-otel}
  --source: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --sql: {implemented: 'commands/test_other_commands.py::test_run_operation_runs_typed_sql'}
  --sqlparse: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --state: {implemented: cases/commands/state_modified_with_defer.yml}
  --static: {implemented: 'commands/test_site.py::test_the_site_has_table_histories_and_no_row_data'}
  --static-parser: {implemented: cases/project/static_config_string_keeps_backslash.yml}
  --store-failures: {implemented: 'postgres/test_dependents.py::test_a_view_of_stored_failures_is_kept'}
  --target: {implemented: cases/snapshots/schema_follows_naming_macro_and_target_schema_does_not.yml}
  --target-path: {implemented: cases/commands/compile_writes_files_and_builds_nothing.yml}
  --threads: {implemented: 'snowflake/test_concurrency.py::test_many_threads_do_not_exceed_the_limit_on_lock_waiters'}
  --upgrade: {implemented: 'deps/test_hub.py::test_the_lock_pins_versions_until_an_upgrade_or_a_change'}
  --upload-to-artifacts-ingest-api: {rejected: --upload-to-artifacts-ingest-api}
  --use-colors: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}
  --use-colors-file: {irrelevant: It concerns only the form of dbt's own messages.}
  --use-experimental-parser: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --use-fast-test-edges: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --use-v2-parser: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --v2-parser: {irrelevant: It tunes dbt's parser or graph; drumlin parses the whole project on each run.}
  --vars: {implemented: cases/project/vars_scope_and_precedence.yml}
  --version: {implemented: 'commands/test_flags.py::test_the_first_version_shown_is_dbts'}
  --version-check: {implemented: 'deps/test_hub.py::test_the_newest_allowed_version_is_chosen'}
  --warn-error: {implemented: cases/load/unmatched_pattern_is_a_warning.yml}
  --warn-error-options: {implemented: cases/incremental/discarded_columns_are_warnings.yml}
  --write-json: {implemented: 'settings/test_effects.py::test_a_command_line_flag_has_an_effect'}

duckdb_profile:
  attach: {implemented: 'embedded/test_profile.py::test_an_attached_database_is_read_and_written'}
  capabilities: {irrelevant: 'Each node is built in one transaction, whatever the catalog; one that cannot do that gives an error.'}
  config_options: {implemented: 'embedded/test_profile.py::test_a_rejected_secret_is_not_shown'}
  database: {implemented: 'embedded/test_profile.py::test_an_attached_database_is_read_and_written'}
  disable_transactions: {irrelevant: 'Each node is built in one transaction, whatever the catalog; one that cannot do that gives an error.'}
  extension_repositories: {rejected: [local]}
  extensions: {implemented: 'embedded/test_profile.py::test_built_in_extensions_need_no_download'}
  external_root: {implemented: 'embedded/test_profile.py::test_external_models_are_found_again_in_memory'}
  filesystems: {rejected: [{fs: memory}]}
  flights: {irrelevant: 'It applies only to Python models that MotherDuck runs, which drumlin runs locally.'}
  is_ducklake: {irrelevant: 'Each node is built in one transaction, whatever the catalog; one that cannot do that gives an error.'}
  keep_open: {irrelevant: The database stays open for the whole command.}
  module_paths: {implemented: 'python_models/test_models.py::test_module_paths_can_be_imported'}
  motherduck_token: {rejected: placeholder}
  path: {implemented: 'embedded/test_profile.py::test_an_attached_database_is_read_and_written'}
  plugins: {implemented: cases/python/profile_plugins_blocks_project.yml}
  retries: {implemented: 'settings/test_effects.py::test_retries_warns_that_no_statement_is_repeated'}
  schema: {implemented: 'embedded/test_profile.py::test_an_attached_database_is_read_and_written'}
  secrets: {implemented: 'embedded/test_profile.py::test_secrets_are_created_and_never_shown'}
  settings: {implemented: 'embedded/test_profile.py::test_settings_reach_every_connection'}
  threads: {implemented: 'embedded/test_profile.py::test_a_database_in_memory_is_shared_by_the_threads_and_leaves_no_file'}
  use_credential_provider: {rejected: other}

postgres_profile:
  application_name: {implemented: 'postgres/test_settings.py::test_application_name_reaches_the_server'}
  autocommit: {implemented: 'postgres/test_adapter.py::test_a_hook_can_run_outside_the_transaction'}
  connect_timeout: {implemented: 'postgres/test_settings.py::test_a_connection_setting_is_validated'}
  database: {implemented: support/postgres.py}
  host: {implemented: 'postgres/test_settings.py::test_a_tls_file_is_read_from_the_configured_path'}
  keepalives_idle: {implemented: 'postgres/test_settings.py::test_a_connection_setting_is_validated'}
  password: {implemented: 'postgres/test_adapter.py::test_a_wrong_password_gives_one_line_without_it'}
  port: {implemented: 'postgres/test_settings.py::test_a_tls_file_is_read_from_the_configured_path'}
  retries: {implemented: 'postgres/test_settings.py::test_a_connection_setting_is_validated'}
  role: {implemented: 'postgres/test_adapter.py::test_the_profile_shapes_every_nodes_session_whatever_a_hook_set'}
  schema: {implemented: support/postgres.py}
  search_path: {implemented: 'postgres/test_adapter.py::test_the_profile_shapes_every_nodes_session_whatever_a_hook_set'}
  sslcert: {implemented: 'postgres/test_settings.py::test_a_tls_file_is_read_from_the_configured_path'}
  sslkey: {implemented: 'postgres/test_settings.py::test_a_tls_file_is_read_from_the_configured_path'}
  sslmode: {implemented: 'postgres/test_settings.py::test_a_connection_setting_is_validated'}
  sslrootcert: {implemented: 'postgres/test_settings.py::test_a_tls_file_is_read_from_the_configured_path'}
  threads: {implemented: 'postgres/test_adapter.py::test_the_profile_shapes_every_nodes_session_whatever_a_hook_set'}
  user: {implemented: 'postgres/test_adapter.py::test_the_profile_shapes_every_nodes_session_whatever_a_hook_set'}

snowflake_profile:
  account: {implemented: unit/adapters/snowflake/profile_test.cpp}
  authenticator: {implemented: 'snowflake/test_login.py::test_a_token_logs_in'}
  client_session_keep_alive: {implemented: unit/adapters/snowflake/profile_test.cpp}
  connect_retries: {implemented: 'snowflake/test_settings.py::test_a_failed_login_is_retried'}
  connect_timeout: {implemented: 'snowflake/test_settings.py::test_a_failed_login_is_retried'}
  database: {implemented: 'snowflake/test_login.py::test_an_operation_can_create_the_target_database'}
  host: {implemented: unit/adapters/snowflake/profile_test.cpp}
  insecure_mode: {implemented: unit/adapters/snowflake/profile_test.cpp}
  oauth_client_id: {implemented: 'snowflake/test_login.py::test_a_token_logs_in'}
  oauth_client_secret: {implemented: 'snowflake/test_login.py::test_a_token_logs_in'}
  password: {implemented: 'snowflake/test_login.py::test_a_wrong_password_gives_one_line_without_it'}
  platform_detection_timeout_seconds: {irrelevant: drumlin turns the driver's platform detection off.}
  port: {implemented: unit/adapters/snowflake/profile_test.cpp}
  private_key: {implemented: 'snowflake/test_login.py::test_an_unusable_private_key_is_rejected_before_the_login'}
  private_key_passphrase: {implemented: 'snowflake/test_login.py::test_a_key_pair_logs_in'}
  private_key_path: {implemented: 'snowflake/test_login.py::test_a_key_pair_logs_in'}
  protocol: {implemented: unit/adapters/snowflake/profile_test.cpp}
  proxy_host: {rejected: 127.0.0.1, warehouse: snowflake}
  proxy_port: {irrelevant: 'It applies only with proxy_host, which is rejected.'}
  query_tag: {implemented: 'snowflake/test_login.py::test_the_profile_reaches_the_login_and_nothing_else_is_posted'}
  retry_all: {implemented: 'snowflake/test_settings.py::test_a_failed_login_is_retried'}
  retry_on_database_errors: {implemented: 'snowflake/test_settings.py::test_a_failed_login_is_retried'}
  reuse_connections: {implemented: 'snowflake/test_parameters.py::test_each_node_logs_in_unless_connections_are_reused'}
  role: {implemented: unit/adapters/snowflake/profile_test.cpp}
  s3_stage_vpce_dns_name: {implemented: unit/adapters/snowflake/profile_test.cpp}
  schema: {implemented: 'snowflake/test_login.py::test_a_new_target_schema_is_created_and_becomes_the_current_one'}
  threads: {implemented: 'snowflake/test_models.py::test_settings_reach_their_statements'}
  token: {implemented: 'snowflake/test_login.py::test_a_token_logs_in'}
  user: {implemented: unit/adapters/snowflake/profile_test.cpp}
  warehouse: {implemented: unit/adapters/snowflake/profile_test.cpp}
  workload_identity_entra_resource: {rejected: placeholder, warehouse: snowflake}
  workload_identity_provider: {implemented: unit/adapters/snowflake/profile_test.cpp}
