"""The documentation site's queries."""

from support.site import build_two_days, check_histories


def test_the_site_has_table_histories(project):
    build_two_days(project)
    project.run_command("docs generate")
    check_histories(project)
