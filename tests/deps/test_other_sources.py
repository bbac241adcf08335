"""Packages from git, tarballs and local directories."""

import tarfile

import pytest

PACKAGE = [("top/dbt_project.yml", "name: inner\nversion: '1.0'\n"), ("top/VERSION", "tar")]


def test_git_takes_a_tag_a_branch_or_a_commit(repository, deps, installed, project):
    first = repository.create_commit("one")
    tagged = repository.create_commit("two")
    repository.run_git("tag", "-a", "v2", "-m", "two")
    repository.create_commit("three")
    for revision, version in [(first, "one"), ("trunk", "three"), ("v2", "two")]:
        deps({"git": repository.path.as_uri(), "revision": revision})
        assert installed() == {"tools": version}
    assert f"revision: {tagged}" in project.read_file("package-lock.yml")


def test_the_lock_pins_a_moving_branch_and_a_subdirectory(repository, deps, installed):
    repository.create_commit("one", "inner")
    entry = {"git": str(repository.path), "subdirectory": "inner"}
    assert deps(entry).contains("warn-unpinned")
    repository.create_commit("two", "inner")
    deps()
    assert installed() == {"tools": "one"}
    assert not deps(entry | {"warn-unpinned": False}).contains("warn-unpinned")
    assert installed() == {"tools": "two"}
    assert deps(entry | {"subdirectory": "../../.."}, exit_code=2).contains(
        "outside the repository"
    )


@pytest.mark.parametrize("key", ["git", "revision"])
def test_text_that_looks_like_an_option_stays_data(repository, deps, project, key):
    repository.create_commit("one")
    marker = project.root / "marker"
    entry = {"git": str(repository.path), "revision": "trunk"}
    assert deps(entry | {key: f"--upload-pack=touch {marker}"}, exit_code=2).contains("git failed")
    assert not marker.exists()


def test_a_secret_in_an_address_is_used_and_never_written(hub, deps, installed, project):
    hub.add_tarball("/s3cr3t-token/a.tar.gz", PACKAGE)
    address = hub.url + "/{{ env_var('DBT_ENV_SECRET_TOKEN') }}/"
    env = {"DBT_ENV_SECRET_TOKEN": "s3cr3t-token"}
    output = deps({"tarball": address + "a.tar.gz", "name": "given"}, env=env).output
    output += deps(env=env).output
    output += deps(
        {"tarball": address + "gone.tar.gz", "name": "given"}, env=env, exit_code=2
    ).output
    assert installed() == {"given": "tar"}
    assert "s3cr3t" not in output
    files = [path for path in project.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cr3t" in path.read_bytes()]


@pytest.mark.parametrize("escape_method", ["parent", "absolute", "symbolic link", "hard link"])
def test_an_archive_cannot_write_outside_its_directory(
    hub, deps, installed, project, escape_method
):
    project.write_files({"kept": "mine"})
    kept = str(project.root / "kept")
    entries = {
        "parent": [("top/../../../../kept", "theirs")],
        "absolute": [(kept, "theirs")],
        "symbolic link": [
            ("top/out", {"type": tarfile.SYMTYPE, "linkname": str(project.root)}),
            ("top/out/kept", "theirs"),
        ],
        "hard link": [
            ("top/same", {"type": tarfile.LNKTYPE, "linkname": kept}),
            ("top/same", "theirs"),
        ],
    }[escape_method]
    deps({"tarball": hub.add_tarball("/a", PACKAGE + entries), "name": "a"}, exit_code=2)
    assert project.read_file("kept") == "mine"
    assert installed() == {}


def test_a_local_package_is_linked_with_its_dependencies(hub, deps, installed, project):
    hub.publish_package("a", "1.0.0")
    project.write_files(
        {
            "own/dbt_project.yml": "name: mine\nversion: '1.0'\n",
            "own/packages.yml": "packages: [{package: acme/a, version: 1.0.0}]",
        }
    )
    deps({"local": "own"})
    project.write_files({"own/VERSION": "edited"})
    assert installed() == {"mine": "edited", "a": "1.0.0"}
    deps({"package": "acme/a", "version": "1.0.0"})
    assert installed() == {"a": "1.0.0"}
    assert project.read_file("own/VERSION") == "edited"


@pytest.mark.parametrize("directory", [".", "models", "own"])
def test_a_packages_directory_that_contains_user_files_is_rejected(deps, project, directory):
    files = {
        "dbt_project.yml": f"name: shop\nprofile: shop\npackages-install-path: {directory}\n",
        "models/one.sql": "select 1",
        "own/inner/dbt_project.yml": "name: mine\n",
    }
    project.write_files(files)
    assert deps({"local": "own/inner"}, exit_code=2).contains("packages-install-path")
    assert {name: project.read_file(name) for name in files} == files
