"""Numbers and dates keep their exact values, in any notation that has one reading."""

from support.files import Sample

AMOUNT = {"value": "decimal(12,3)"}
DAY = {"value": "date"}


def make_sample(values, types=None, settings=None, other="x"):
    lines = [f"{index};{value};{other}" for index, value in enumerate(values)]
    return Sample("\n".join(["id;value;other", *lines]), settings or {}, types or {})


# Each with its stored values.
ACCEPTED = {
    "long_fraction": (
        make_sample(["1234567890123456.78", "1.25"]),
        ["1234567890123456.78", "1.25"],
    ),
    "long_integer": (make_sample(["9007199254740993", "0.5"]), ["9007199254740993.0", "0.5"]),
    "shortest_double": (make_sample(["0.30000000000000004"]), ["0.30000000000000004"]),
    "too_long_for_a_decimal": (make_sample(["0." + "3" * 40]), ["0." + "3" * 40]),
    "printed_double": (
        make_sample(["0.10000000000000001"], {"value": "double precision"}),
        ["0.1"],
    ),
    "decimal_comma": (
        make_sample(["3,5", "1.250", "-0,25"], AMOUNT),
        ["3.500", "1250.000", "-0.250"],
    ),
    "comma_in_other_column": (make_sample(["1.250"], AMOUNT, other="3,50"), ["1250.000"]),
    "comma_beside_a_unit": (make_sample(["1.250"], AMOUNT, other="3,50 €"), ["1250.000"]),
    "full_width": (make_sample(["１２．５"], AMOUNT), ["12.500"]),
    "point_in_other_column": (make_sample(["1,250"], AMOUNT, other="3.5"), ["1250.000"]),
    "plain_point": (make_sample(["1.250"], AMOUNT), ["1.250"]),
    "undeclared_thousands": (make_sample(["1.250", "950"], other="3,50"), ["1.250", "950"]),
    "configured_comma": (
        make_sample(["1.250", "950"], None, {"decimal_separator": ","}),
        ["1250", "950"],
    ),
    "separators_and_signs": (
        make_sample(["1,234.5", "(2.5)", "3.5-", "\u22124", "1\u00a0000"], AMOUNT),
        ["1234.500", "-2.500", "-3.500", "-4.000", "1000.000"],
    ),
    "day_first": (make_sample(["31.01.2026", "1.2.2026"], DAY), ["2026-01-31", "2026-02-01"]),
    "order_in_other_column": (make_sample(["1/2/2026"], DAY, other="1/31/2026"), ["2026-01-02"]),
    "named_months": (
        make_sample(["1 Feb 2026", "March 3, 2026", "2026/04/05", "20260607"], DAY),
        ["2026-02-01", "2026-03-03", "2026-04-05", "2026-06-07"],
    ),
    "afternoon": (
        make_sample(["1/31/2026 2:05 PM"], {"value": "timestamp"}),
        ["2026-01-31 14:05:00"],
    ),
    "configured_format": (
        make_sample(["01/02/26"], None, {"date_format": "%d/%m/%y"}),
        ["2026-02-01"],
    ),
}

# Each with the phrases that its error must contain.
REJECTED = {
    "thousands_or_fraction": (make_sample(["1,250"], AMOUNT), "`decimal_separator`"),
    "integer_with_point": (make_sample(["12.000"], {"value": "integer"}), "`decimal_separator`"),
    "both_notations": (make_sample(["1,5", "2.5"], AMOUNT), "does not fit"),
    "contradicted_setting": (
        make_sample(["2.5"], AMOUNT, {"decimal_separator": ","}),
        "decimal point",
    ),
    "point_beside_leading_zero": (
        make_sample(["1.250", "007"], AMOUNT, other="3,50"),
        "decimal comma",
    ),
    "too_many_places": (make_sample(["1,2345"], AMOUNT), "does not fit"),
    "changed_by_a_double": (
        make_sample(["1234567890123456.78"], {"value": "double precision"}),
        "does not fit",
    ),
    "day_or_month": (make_sample(["01/02/2026"], DAY), "`date_format`"),
    "both_orders": (make_sample(["31/01/2026", "01/31/2026"], DAY), "`date_format`"),
    "unknown_century": (make_sample(["31/01/26"], DAY), "`date_format`"),
    "time_in_a_date": (make_sample(["31/01/2026 10:00"], DAY), "does not fit"),
    "spreadsheet_serial": (make_sample(["45000"], DAY), "does not fit"),
}


def test_unambiguous_values_are_stored_exactly(importer):
    importer.import_samples({name: sample for name, (sample, _) in ACCEPTED.items()})
    for name, (_, expected) in ACCEPTED.items():
        assert [row[1] for row in importer.read_rows(name)] == expected, name


def test_ambiguous_and_inexact_values_are_rejected(importer):
    messages = importer.import_samples(
        {name: sample for name, (sample, _) in REJECTED.items()}, exit_code=1
    )
    for name, (_, expected) in REJECTED.items():
        assert "Error" in messages[name] and expected in messages[name], name
