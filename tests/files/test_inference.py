"""A cell gives its column the same type among the first rows as after thousands of others."""

from support import Project

# A typical cell, an atypical one, the type of a column with both, and the atypical one as stored.
CELLS = [
    ("7", "2147483647", "INTEGER", "2147483647"),
    ("7", "-2147483649", "BIGINT", "-2147483649"),
    ("7", "9223372036854775808", "HUGEINT", "9223372036854775808"),
    ("7", "9" * 39, "VARCHAR", "9" * 39),
    ("7", " +5.0 ", "INTEGER", "5"),
    ("7", ".0", "INTEGER", "0"),
    ("7", "1.5e3", "INTEGER", "1500"),
    ("7", "15e-1", "DOUBLE", "1.5"),
    ("7", "1e999", "VARCHAR", "1e999"),
    ("7", "1_000", "VARCHAR", "1_000"),
    ("7", "0x1F", "VARCHAR", "0x1F"),
    ("7", "-07", "VARCHAR", "-07"),
    ("7", "+14155550123", "VARCHAR", "+14155550123"),
    ("7", "Null", "INTEGER", None),
    ("7", "  ", "INTEGER", None),
    ("7", "true", "VARCHAR", "true"),
    ("0.5", "00.5", "VARCHAR", "00.5"),
    ("0.5", "-Infinity", "DOUBLE", "-inf"),
    ("NaN", "5.", "DOUBLE", "5.0"),
    ("", "x", "VARCHAR", "x"),
    ("true", " FALSE", "BOOLEAN", "false"),
    ("true", "t", "VARCHAR", "t"),
    ("2024-02-29", "2024-3-1", "DATE", "2024-03-01"),
    ("2024-02-29", "2023-02-29", "VARCHAR", "2023-02-29"),
    ("2024-02-29", "2024-03-01 10:00:00", "VARCHAR", "2024-03-01 10:00:00"),
    ("2024-03-01 10:00:00", "2024-03-01 4:05:06", "TIMESTAMP", "2024-03-01 04:05:06"),
    ("2024-03-01 10:00:00", "2024-03-01 24:00:00", "VARCHAR", "2024-03-01 24:00:00"),
    ("2024-03-01T10:00:00", "2024-03-01T10:00Z", "TIMESTAMP", "2024-03-01 10:00:00"),
    ("2024-03-01T10:00:00", "2024-03-01T10:00-0130", "TIMESTAMP", "2024-03-01 11:30:00"),
    ("2024-03-01T10:00:00Z", "2024-03-01T01:00:00.5+02", "TIMESTAMP", "2024-02-29 23:00:00.5"),
    (
        "2024-03-01T10:00:00Z",
        "2024-03-01T10:00:00.1234567Z",
        "TIMESTAMP_NS",
        "2024-03-01 10:00:00.1234567",
    ),
]


def test_types_do_not_depend_on_cell_position(project: Project) -> None:
    header = ",".join(["id", *(f"c{i}" for i in range(len(CELLS)))]) + "\n"
    typical_line = ",".join(["0", *(cells[0] for cells in CELLS)]) + "\n"
    atypical_line = ",".join(["1", *(cells[1] for cells in CELLS)]) + "\n"
    project.write_files(
        {
            "seeds/small.csv": header + typical_line + atypical_line,
            "seeds/large.csv": header + typical_line * 3000 + atypical_line,
        }
    )
    project.run_command("seed", env={"TZ": "Asia/Tokyo"})
    for table in ["small", "large"]:
        types = [row[1] for row in project.fetch_rows(f"describe {table}")]
        [stored] = project.fetch_rows(f"select columns(*)::varchar from {table} where id = 1")
        assert list(zip(types, stored, strict=True))[1:] == [cells[2:] for cells in CELLS]
