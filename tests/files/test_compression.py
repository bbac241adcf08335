"""A compressed file loads whole or not at all."""

import gzip
import random

import duckdb
import pytest

from support.files import FileImporter, Sample

ROW_COUNT = 40_000


def compress_zstd(text, directory):
    (directory / "plain.txt").write_text(text)
    duckdb.execute(
        f"copy (from read_csv('{directory}/plain.txt', header=false, all_varchar=true)) "
        f"to '{directory}/packed.zst' (format csv, header false, compression zstd)"
    )
    return (directory / "packed.zst").read_bytes()


@pytest.mark.parametrize("extension", ["gz", "zst"])
def test_only_complete_files_load(project, tmp_path_factory, extension):
    def compress_text(text):
        if extension == "gz":
            return gzip.compress(text.encode())
        return compress_zstd(text, tmp_path_factory.mktemp("zstd"))

    generator = random.Random(0)
    lines = [f"{index},{generator.random()}\n" for index in range(ROW_COUNT)]
    first, second = (
        compress_text("".join(["id,value\n", *lines[:10]])),
        compress_text("".join(lines[10:])),
    )
    complete = first + second
    damaged = {
        "without_last_byte": complete[:-1],
        "half": complete[: len(complete) // 2],
        "second_header_only": first + second[:3],
        "damaged_second_header": first + b"??" + second[2:],
    }
    if extension == "gz":
        damaged["wrong_checksum"] = complete[:-8] + bytes([complete[-8] ^ 1]) + complete[-7:]
    samples = {
        name: Sample(content, extension=f"csv.{extension}")
        for name, content in (damaged | {"whole": complete}).items()
    }
    messages = FileImporter(project, "load").import_samples(samples, exit_code=1)
    assert project.fetch_value("select count(*) from whole") == ROW_COUNT
    for name in damaged:
        assert f"{name}.csv.{extension} is truncated or corrupt" in messages[name]
