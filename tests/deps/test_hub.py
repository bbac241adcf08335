"""Packages from the hub: versions, the lock file and failures."""

import pytest
import yaml


def make_requirement(name, version, **extra_keys):
    return {"package": f"acme/{name}", "version": version} | extra_keys


@pytest.mark.parametrize(
    ("entry", "flags", "expected_version"),
    [
        (make_requirement("a", [">=1.0.0", "<2.0.0"]), "", "1.10.0"),
        (make_requirement("a", "1.2.0"), "", "1.2.0"),
        (make_requirement("a", ">=1.0.0"), "", "1.10.0"),
        (make_requirement("a", ">=1.0.0", install_prerelease=True), "", "2.0.0-b1"),
        (make_requirement("a", "2.0.0-b1"), "", "2.0.0-b1"),
        (make_requirement("a", ">=1.0.0"), "--no-version-check", "3.0.0"),
    ],
)
def test_the_newest_allowed_version_is_chosen(hub, deps, installed, entry, flags, expected_version):
    hub.publish_package("a", "1.10.0", "1.2.0", "2.0.0-b1")
    hub.publish_package("a", "3.0.0", require_dbt_version=[">=9.0.0"])
    deps(entry, flags=flags)
    assert installed() == {"a": expected_version}


def test_transitive_dependencies_are_installed_and_constrain_versions(
    hub, deps, installed, project
):
    hub.publish_package(
        "a", "1.0.0", packages=[make_requirement("b", "<2.0.0"), make_requirement("c", "1.0.0")]
    )
    hub.publish_package("b", "1.0.0", "1.5.0", "2.0.0")
    hub.publish_package("c", "1.0.0", packages=[make_requirement("a", ">=1.0.0")])
    deps(make_requirement("b", ">=1.0.0"), make_requirement("a", "1.0.0"))
    assert installed() == {"a": "1.0.0", "b": "1.5.0", "c": "1.0.0"}
    assert project.run_command("ls").contains("c.café.c_model")


def test_the_lock_pins_versions_until_an_upgrade_or_a_change(hub, deps, installed):
    hub.publish_package("a", "1.0.0")
    deps(make_requirement("a", ">=1.0.0"), flags="--lock")
    assert installed() == {}
    hub.publish_package("a", "1.1.0")
    assert deps().contains("Updated version available: 1.1.0")
    assert installed() == {"a": "1.0.0"}
    deps(flags="--upgrade")
    assert installed() == {"a": "1.1.0"}
    hub.publish_package("b", "1.0.0")
    deps(make_requirement("b", "1.0.0"))
    assert installed() == {"b": "1.0.0"}


def test_the_lock_file_is_the_one_that_dbt_writes(hub, deps, project):
    hub.publish_package("tools", "1.0.0")
    deps(make_requirement("tools", [">=1.0.0", "<2.0.0"]))
    assert project.read_file("package-lock.yml") == (
        "packages:\n  - name: tools\n    package: acme/tools\n    version: 1.0.0\n"
        "sha1_hash: 10e9024ad59f10075eedabafce8d7ca4eb872bbf\n"
    )


@pytest.mark.parametrize(
    ("entry", "phrase"),
    [
        (make_requirement("missing", "1.0.0"), "was not found"),
        (make_requirement("a", ">=5.0.0"), "1.1.0, 1.0.0"),
        (make_requirement("a", "1.0"), "not a valid semantic version"),
        ({"package": "acme/a"}, "missing the version"),
        (make_requirement("broken", "1.0.0"), "cannot unpack"),
        (make_requirement("climber", "1.0.0"), "cannot be the name of a package"),
        (make_requirement("shop", "1.0.0"), "duplicate project"),
        ({"private": "acme/a"}, "not supported"),
    ],
)
def test_a_failure_changes_nothing(hub, deps, installed, project, entry, phrase):
    for name in ["a", "b", "broken", "climber", "shop"]:
        hub.publish_package(name, "1.0.0", "1.1.0")
    hub.files["/store/broken-1.0.0"] = hub.files["/store/broken-1.0.0"][:100]
    hub.pages["/api/v1/acme/climber.json"]["versions"]["1.0.0"]["name"] = "../models"
    deps(make_requirement("b", "1.0.0"))
    lock = project.read_file("package-lock.yml")
    result = deps(make_requirement("b", "1.1.0"), entry, exit_code=2)
    assert result.contains(phrase) and result.contains("packages.yml:4")
    assert installed() == {"b": "1.0.0"}
    assert project.read_file("package-lock.yml") == lock


def test_a_transient_error_is_retried_and_a_redirect_is_reported(hub, deps, installed):
    hub.publish_package("a", "1.0.0")
    hub.pages["/api/v1/acme/a.json"]["redirectnamespace"] = "other"
    hub.outages = 1
    assert deps(make_requirement("a", "1.0.0")).contains("other/a")
    assert installed() == {"a": "1.0.0"}


def test_add_package_keeps_comments_and_replaces_its_own_entry(hub, deps, installed, project):
    hub.publish_package("a", "1.0.0")
    hub.publish_package("b", "1.0.0", "1.5.0", "2.0.0")
    deps(flags="--add-package acme/a@1.0.0")
    project.write_files({"packages.yml": "# Ours\n" + project.read_file("packages.yml")})
    deps(flags="--add-package acme/b@2.0.0")
    before = project.read_file("packages.yml")
    assert before.startswith("# Ours\n")
    deps(flags="--add-package acme/b@9.0.0", exit_code=2)
    assert project.read_file("packages.yml") == before
    deps(flags="--add-package acme/b@>=1.0.0,<2.0.0")
    assert installed() == {"a": "1.0.0", "b": "1.5.0"}
    assert len(yaml.safe_load(project.read_file("packages.yml"))["packages"]) == 2


def test_dependencies_yml_serves_unless_both_files_list_packages(hub, deps, installed, project):
    hub.publish_package("a", "1.0.0")
    entry = make_requirement("a", "{{ var('required') }}")
    project.write_files({"dependencies.yml": yaml.safe_dump({"packages": [entry]})})
    deps(flags="--vars 'required: 1.0.0'")
    assert installed() == {"a": "1.0.0"}
    assert deps(entry, exit_code=2).contains("both packages.yml and dependencies.yml")
