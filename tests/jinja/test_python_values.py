"""Methods, formats and modules on generated inputs, compared with Python's own."""

import random
from collections.abc import Callable

import pytest

from jinja.oracle import SEEDS, Oracle

pytestmark = pytest.mark.parametrize("seed", SEEDS)

INTEGERS = ["0", "1", "-1", "7", "-255", "1234567", "true", "2**63", "-(2**63)", "10**30 + 1"]
FLOATS = ["0.0", "-0.0", "0.5", "2.5", "-1.005", "99.96", "1234567.891", "1e16", "1.5e-7", "1e22"]


def check_expressions(oracle: Oracle, expression: Callable[[], str], count: int = 500) -> None:
    oracle.check_templates(f"{{{{ [{expression()}] }}}}" for _ in range(count))


def generate_text(
    rng: random.Random, alphabet: str = "aab AB,_1-\n\t'éßΣİǆ\u00a0😀", max_length: int = 8
) -> str:
    return repr("".join(rng.choices(alphabet, k=rng.randint(0, max_length))))


def test_string_methods(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    signatures = {
        "": "lower upper title capitalize swapcase casefold split rsplit splitlines strip isalnum "
        "isalpha isascii isdigit isidentifier islower isprintable isspace istitle isupper encode",
        "s": "strip lstrip rstrip split rsplit partition rpartition removeprefix removesuffix join",
        "sn": "split rsplit find count startswith",
        "snn": "find rfind index rindex count startswith endswith",
        "0n": "split rsplit",
        "ssn": "replace",
        "ss": "replace maketrans",
        "n": "zfill expandtabs splitlines center",
        "ns": "center ljust rjust",
    }
    generators = {
        "s": lambda: generate_text(rng, "ab ,é", 2),
        "n": lambda: str(rng.randint(-4, 11)),
        "0": lambda: "none",
    }
    calls = [(name, kinds) for kinds, names in signatures.items() for name in names.split()]

    def generate_expression() -> str:
        name, kinds = rng.choice(calls)
        return f"{generate_text(rng)}.{name}({', '.join(generators[kind]() for kind in kinds)})"

    check_expressions(oracle, generate_expression, 1200)


def test_slices(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)

    def generate_expression() -> str:
        sequence = rng.choice([generate_text(rng), "[1, 2, 3, 4]", "(1, 2, 3)", "range(2, 20, 3)"])
        bounds = [rng.choice(["", str(rng.randint(-6, 6))]) for _ in range(rng.randint(1, 3))]
        return f"{sequence}[{':'.join(bounds) or 0}]"

    check_expressions(oracle, generate_expression, 300)


def test_collections_change_in_place(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    methods = {
        "[3, 1, 2, 1]": "append(N) extend([N,N]) insert(N,N) pop() pop(N) remove(N) index(N) "
        "count(N) sort() sort(reverse=true) reverse() copy() clear()",
        "{}.fromkeys(range(14))": "get(N) get(N,N) pop(N) pop(N,N) popitem() setdefault(N,N) "
        "update({N:N}) update([(N,N)],a=N) keys() values() items() copy()",
        "{1: 0, 2: 0, 3: 0}.keys() - []": "add(4) discard(N) remove(N) union([0]) issubset([1,2,3,N]) "
        "intersection([N,1]) difference([N]) symmetric_difference([1,5]) update([6]) isdisjoint([N])",
    }

    def generate_template() -> str:
        start, calls = rng.choice(list(methods.items()))
        steps = "".join(f"{{{{ x.{call} }}}}" for call in rng.choices(calls.split(), k=4))
        steps = "".join(str(rng.randint(-2, 6)) if part == "N" else part for part in steps)
        return f"{{% set x = {start} %}}{steps}{{{{ x }}}}"

    oracle.check_templates(generate_template() for _ in range(200))


def test_arithmetic(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)

    def generate_expression() -> str:
        left, right = rng.choices(INTEGERS + FLOATS, k=2)
        if rng.random() < 0.2:
            use = rng.choice([" ** 3", " ** -2", "|round(2)", "|round(-1)", ".as_integer_ratio()"])
            return f"({left}){use}"
        return f"({left}) {rng.choice(['+', '-', '*', '/', '//', '%', '<', '=='])} ({right})"

    check_expressions(oracle, generate_expression)


def test_formats(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)

    def sample_options(*options: str) -> str:
        return "".join(
            rng.choice(option.split("|")) if rng.random() < 0.35 else "" for option in options
        )

    def generate_expression() -> str:
        value = rng.choice([*INTEGERS, *FLOATS, "'é b'", "none"])
        if rng.random() < 0.4:
            spec = sample_options("-", "+| ", "#", "0", "4|12", ".0|.3") + rng.choice(
                "sradixXoeEfgG"
            )
            return f"'<%{spec}>' % ({value},)"
        spec = sample_options("<|^|=|é>|*^", "+| ", "z", "#", "0", "4|12", ",|_", ".0|.1|.3")
        return f"'{{:{spec}{rng.choice(['', '', *'sdbxXeEfgG%'])}}}'.format({value})"

    check_expressions(oracle, generate_expression, 1200)
    fields = ["{}", "{0}", "{1[0]}", "{a.b}", "{a[b]!r:>5}", "{{", "}}", "{0:{w}}", "{", "}", "x"]
    check_expressions(
        oracle,
        lambda: f"'{''.join(rng.choices(fields, k=2))}'.format(1, 'é', a={{'b': 'c'}}, w=3)",
        80,
    )


def test_regular_expressions(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    atoms = [
        r"a",
        r"b*",
        r"(a|b)",
        r"(?P<n>\w+)",
        r"(é)?",
        r"\s*",
        r"\d{,2}",
        r"^",
        r"$",
        r"\Z",
        r"[^a]",
        r"[[a]",
        r".",
        r".*?",
        r"(?=a)",
        r"\u00e9",
        r"(?i:A)",
        r"a{",
    ]
    uses = [
        "search(P, T, F)",
        "fullmatch(P, T, F)",
        "match(P, T, F).groups()",
        "search(P, T, F).groupdict('-')",
        "search(P, T, F).lastindex",
        "findall(P, T, F)",
        "split(P, T, flags=F)",
        "split(P, T, 1)",
        r"sub(P, '<\\g<0>\\n>', T, flags=F)",
        r"subn('(' ~ P ~ ')', '\\1\\1', T, 2)",
        "sub(P, '{0[0]}!'.format, T)",
        "compile(P, F).findall(T, 1, 4)",
        "escape(T)",
    ]

    def generate_expression() -> str:
        parts = {
            "P": repr("".join(rng.choices(atoms, k=rng.randint(1, 2)))),
            "T": generate_text(rng, "aabA é1\n["),
            "F": rng.choice(["0", *(f"modules.re.{flag}" for flag in "IMSXA")]),
        }
        return "modules.re." + "".join(parts.get(part, part) for part in rng.choice(uses))

    check_expressions(oracle, generate_expression)


def test_dates_and_zones(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    zones = ["UTC", "US/Eastern", "Europe/London", "asia/kolkata", "Australia/Sydney", "Etc/GMT+5"]
    days = [
        "2024, 3, 10",
        "2024, 11, 3",
        "2021, 1, 3",
        "2000, 2, 29",
        "2019, 10, 27",
        "1999, 12, 31",
    ]
    formats = [
        "%Y-%m-%d %H:%M:%S.%f",
        "%a %b %d %y %I%p",
        "%A %B %Y%j",
        "%G %V %u",
        "%Y %U %w",
        "%c",
    ]
    generators: dict[str, Callable[[], str]] = {
        "@": lambda: (
            f"d.datetime({rng.choice(days)}, {rng.randint(0, 3)}, 30, {rng.choice(['0', '5, 120'])})"
        ),
        "#": lambda: (
            f"d.timedelta({rng.choice(['days', 'hours', 'seconds'])}={rng.choice([1, -36, 400.1])})"
        ),
        "$": lambda: f"modules.pytz.timezone('{rng.choice(zones)}')",
    }
    uses = [
        *[
            "@",
            "#",
            "$",
            "@+#",
            "@-@",
            "#/#",
            "#//#",
            "#%#",
            "#*1.5",
            "#/7",
            "-#",
            "#|abs",
            "#|string",
            "@<@",
            "#.total_seconds()",
        ],
        *[
            "@.date()-#",
            "@.time()",
            "@.isocalendar()",
            "@.timetuple()",
            "@.toordinal()",
            "@.ctime()",
        ],
        *[
            "@.replace(day=31)",
            "@.isoformat(timespec='milliseconds')",
            "@.timestamp()",
            "@.astimezone($)",
        ],
        *[
            "$.localize(@)",
            "$.localize(@,true)",
            "$.localize(@,none)",
            "$.localize(@).astimezone($)",
        ],
        *["$.normalize($.localize(@)+#)", "@.replace(tzinfo=$)|string", "$.localize(@)-@"],
        "$.localize(@).strftime('%z %Z %-d %e %F %T %%')",
        "d.datetime.fromisoformat($.localize(@).isoformat())",
        "d.datetime.fromtimestamp(@.timestamp(), $)",
        "d.datetime.combine(@.date(), d.time.fromisoformat('04:05'))",
        "d.datetime.strptime('2024-1-5T1:02+05:30', '%Y-%m-%dT%H:%M%z') + #",
        *(f"d.datetime.strptime(@.strftime('{option}'), '{option}')" for option in formats),
    ]

    def generate_template() -> str:
        use = "".join(
            generators[part]() if part in generators else part for part in rng.choice(uses)
        )
        return f"{{% set d = modules.datetime %}}{{{{ [{use}] }}}}"

    oracle.check_templates(generate_template() for _ in range(600))


def test_itertools(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    uses = [
        "product(S,S)",
        "product(S,repeat=N)",
        "permutations(S)",
        "permutations(S,N)",
        "combinations(S,N)",
        "combinations_with_replacement(S,N)",
        "chain(S,S)",
        "zip_longest(S,S,fillvalue=N)",
        "accumulate(S)",
        "compress(S,[N,N,N])",
        "islice(S,N)",
        "islice(S,N,none,2)",
        "repeat(S,N)",
        "tee(S)[1]",
        "islice(modules.itertools.cycle(S),5)",
        "islice(modules.itertools.count(N,N),3)",
    ]
    generators = {"S": lambda: generate_text(rng, "abcd", 4), "N": lambda: str(rng.randint(0, 3))}

    def generate_expression() -> str:
        use = "".join(
            generators[part]() if part in generators else part for part in rng.choice(uses)
        )
        return f"modules.itertools.{use}|list"

    check_expressions(oracle, generate_expression, 200)
