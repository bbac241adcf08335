"""Dagster definitions that need the dbt-core package, and drumlin under the name `dbt`."""

import os
import site

site.addsitedir(os.environ["DBT_CORE_PACKAGES"])

from dagster import AssetExecutionContext, Definitions  # noqa: E402
from dagster_dbt import DbtCliResource, DbtProject, dbt_assets  # noqa: E402

PROJECT = DbtProject(os.environ["SHOP_PROJECT"])
PROJECT.preparer.prepare(PROJECT)


@dbt_assets(manifest=PROJECT.manifest_path, select="+tag:daily")
def daily(context: AssetExecutionContext, dbt: DbtCliResource):
    yield from (
        dbt.cli(["build"], context=context).stream().fetch_row_counts().fetch_column_metadata()
    )


defs = Definitions(assets=[daily], resources={"dbt": DbtCliResource(PROJECT)})
