"""A CSV file as people save it gives the clean file's table, or is rejected with the setting that
decides."""

import csv
import io
import random

import pytest

from support.files import Sample

CLEAN = 'id,name,fee\n1,Quay,2.5\n2,"Mill, ""Old""",3.25\n3,Zürich,4.5\n'
CLEAN_ROWS = [("1", "Quay", "2.5"), ("2", 'Mill, "Old"', "3.25"), ("3", "Zürich", "4.5")]
SEMICOLONS = 'id;name;fee\n1;Quay;2.5\n2;"Mill, ""Old""";3.25\n3;Zürich;4.5\n'

ORDINARY_FORMS = {
    "crlf": Sample(CLEAN.replace("\n", "\r\n")),
    "cr": Sample(CLEAN.replace("\n", "\r")),
    "mixed_line_ends": Sample(CLEAN.replace("\n", "\r\n", 1).replace("3.25\n", "3.25\r")),
    "no_final_line_end": Sample(CLEAN.rstrip()),
    "dos_end_of_file": Sample(CLEAN + "\x1a"),
    "byte_order_mark": Sample("\ufeff" + CLEAN),
    "blank_lines": Sample("\n \n" + CLEAN.replace("\n", "\n\n  \n,,\n")),
    "semicolons": Sample(SEMICOLONS),
    "tabs": Sample(SEMICOLONS.replace(";", "\t")),
    "sep_line": Sample("\ufeffsep=;\r\n" + SEMICOLONS),
    "title": Sample("Stops of line 4\n" + CLEAN),
    "title_with_comma": Sample("Stops, March 2026\n\n" + SEMICOLONS),
    "padded_title": Sample("Stops,,\n,,\n" + CLEAN),
    "export_details": Sample("Exported:,2026-03-01\nBy:,ops\nRows:,3\n\n" + CLEAN),
    "title_with_quote": Sample('"Q1" stops\n\n' + CLEAN),
    "backslash_quotes": Sample(CLEAN.replace('""Old""', r"\"Old\"")),
    "trailing_delimiters": Sample(CLEAN.replace("\n", ",\n")),
    "trailing_delimiters_in_rows": Sample(CLEAN.replace("5\n", "5,\n")),
    "line_break_in_header": Sample(CLEAN.replace("\n", "\r\n").replace("fee", '"fee\nEUR"')),
    "skipped_lines": Sample("a,b,c\n1,2,3\n" + CLEAN, {"skip_rows": 2}),
    "long_delimiter": Sample(SEMICOLONS.replace(";", "|~|"), {"delimiter": "|~|"}),
    "windows_1252": Sample(CLEAN.encode("cp1252"), {"encoding": "windows-1252"}),
    "utf_16": Sample(CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    "decimal_commas": Sample(SEMICOLONS.replace(".", ","), {"decimal_separator": ","}),
}

# Each with the phrases that its error must contain.
REJECTED_FORMS = {
    "two_delimiters": (Sample("name;fee, EUR\nbox;3,50\nbag;4,25\n"), "`delimiter`"),
    "title_or_header": (Sample("Orders, March\nid,amount\n1,10\n2,20\n"), "`skip_rows`"),
    "title_above_text": (Sample("Orders, March\n\nname,city\nBo,Oslo\nAl,Rome\n"), "`skip_rows`"),
    "title_above_one_column": (Sample("Orders\n\nid\n1\n2\n"), "`skip_rows`"),
    "units_row": (Sample("height,weight\ncm,kg\n170,70\n180,80\n"), "`skip_rows`"),
    "title_or_one_column": (Sample("tags\na;b;c\nd;e;f\n"), "`skip_rows`"),
    "unquoted_decimal_commas": (Sample("id,fee\n1,3,50\n2,4,25\n3,5,75\n"), "line 2"),
    "short_row": (Sample("a,b,c\nx,y,z\nx,y\nk,l,m\no,p,q\n"), "line 3"),
    "long_row_with_empty_cell": (Sample("a,b\n1,2\n3,4,\n"), "line 3"),
    "unclosed_quote": (Sample('a,b\n1,"x\n2,y\n'), "line 2"),
    "code_fence": (Sample(f"```csv\n{CLEAN}```\n"), "code fence"),
    "undeclared_encoding": (Sample(CLEAN.encode("cp1252")), "`encoding`"),
    "undeclared_utf_16": (Sample(CLEAN.encode("utf-16-le")), "`encoding`"),
    "unknown_encoding": (Sample(CLEAN, {"encoding": "klingon"}), "klingon"),
    "wrong_encoding": (Sample(CLEAN.encode(), {"encoding": "ascii"}), "not ascii"),
    "legacy_workbook": (Sample(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "workbook"),
    "negative_skip_rows": (Sample(CLEAN, {"skip_rows": -1}), "skip_rows"),
    "all_lines_skipped": (Sample(CLEAN, {"skip_rows": 9}), "skip_rows"),
}


def test_ordinary_forms_give_the_clean_table(importer):
    importer.import_samples(ORDINARY_FORMS)
    for name in ORDINARY_FORMS:
        assert importer.read_rows(name) == CLEAN_ROWS, name


def test_ambiguous_and_malformed_files_are_rejected(importer):
    messages = importer.import_samples(
        {name: sample for name, (sample, _) in REJECTED_FORMS.items()}, exit_code=1
    )
    for name, (_, expected) in REJECTED_FORMS.items():
        assert "Error" in messages[name] and expected in messages[name], name


def test_rows_that_resemble_a_header_stay_rows(importer):
    samples = {
        "placeholder": Sample("name,score\nBo,n/a\nAl,3\nCy,4\n"),
        "other": Sample("code,label\nother,Other\n1,One\n2,Two\n"),
        "index_column": Sample(",name\n0,Quay\n1,Mill\n2,Dock\n"),
        "years": Sample("country,2025,2026\nSE,1,2\nNO,3,4\nFI,5,6\n"),
        "lists": Sample("id,tags\n1,a;b\n2,c;d\n3,e;f\n"),
        "final_backslash": Sample('id,path\n1,"C:\\"\n2,"D:\\\\x"\n3,x\n'),
    }
    importer.import_samples(samples)
    for name, sample in samples.items():
        _, *expected = csv.reader(io.StringIO(sample.content))
        assert sorted(importer.read_rows(name)) == sorted(map(tuple, expected)), name


@pytest.mark.parametrize("seed", range(2))
def test_files_written_by_pythons_csv_module_keep_every_cell(importer, seed):
    generator = random.Random(seed)
    characters = ["a", "é", "漢", " ", ",", ";", "\t", "|", '"', "\\", "#", "'"]
    samples, expected = {}, {}
    for index in range(12):
        alphabet = characters + ["\n", "\r\n", "\r"] * (index % 2)
        # The last files are larger than the reader's buffer.
        rows = [
            (str(number), *("x" + "".join(generator.choices(alphabet, k=9)) for _ in range(2)))
            for number in range(12_000 if index >= 10 else 20)
        ]
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=generator.choice(",;\t|"),
            lineterminator=generator.choice(["\n", "\r\n"]),
            quoting=generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        ).writerows([("id", "first", "second"), *rows])
        samples[f"file_{index}"], expected[f"file_{index}"] = Sample(text.getvalue()), rows
    importer.import_samples(samples)
    for name, rows in expected.items():
        assert sorted(importer.read_rows(name)) == sorted(rows), name


def test_decimal_commas_in_a_single_column_are_not_delimiters(importer):
    importer.import_samples({"fees": Sample("fee\n3,5\n4,25\n7\n", {"decimal_separator": ","})})
    assert importer.read_rows("fees") == [("3.5",), ("4.25",), ("7.0",)]
