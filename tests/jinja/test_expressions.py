"""Generated expressions, filters and tests, compared with Jinja2."""

import random

import pytest

from jinja.oracle import SEEDS, Oracle

CONTEXT = {
    "n": 3,
    "word": "Ab c",
    "numbers": [3, 1, 2, 1],
    "names": ["b", "A", "a", "C"],
    "table": {"b": 1, "A": 3, "c": 2},
    "people": [
        {"name": "bo", "age": 30, "home": {"city": "Oslo"}},
        {"name": "Al", "age": 25, "home": {"city": "oslo"}, "pet": None},
        {"name": "cy", "age": 30, "home": {"city": "Bern"}, "pet": "cat"},
    ],
}
SCALARS = ["0", "1", "-7", "2.5", "-0.5", "1234.567", "1000000", "true", "none", "nowhere", "n"]
TEXTS = [
    "''",
    "word",
    "' 12 '",
    "'3.7'",
    "'0x1F'",
    "'1e3'",
    "'%s and %s'",
    '"élan\'s ß-(two) WORDS_1"',
    r"'one\n\n  two\r\nthree\n'",
    "'<p>a &amp; <!-- <b> --> b&#39;</p>  c/d?e=f'",
]
COLLECTIONS = "[]|(2, 1)|numbers|names|table|people|range(5)|[[2, 'b'], [1, 'a']]|[0, none, 'x']"
INPUTS = SCALARS + TEXTS + COLLECTIONS.split("|") + ["table.keys()", "(numbers | select)"]

FILTERS = """
    abs|attr('name')|attr('b')|batch(2)|batch(3, 'x')|capitalize|center(9)|count|default|d('x')
    default(nowhere)|default('x', true)|dictsort|dictsort(true)|dictsort(by='value', reverse=true)
    filesizeformat|filesizeformat(true)|first|float|float('x')|format|format(1, 'x')|format(a=1)
    groupby('age')|groupby('home.city')|groupby('pet', default='')|groupby(0)|indent
    groupby('home.city', case_sensitive=true)|indent(2, true)|indent('> ', blank=true)|int|int(9)
    int(base=16)|int(0, 0)|items|join|join(', ')|join('-', attribute='name')|last|length|list|lower
    map('upper')|map('int')|map('replace', 'a', 'z')|map(attribute='name')|map(attribute='0')|map
    map(attribute='pet', default='no')|map(attribute='home.city')|map('nope')|max|min|max(true)
    min(attribute='age')|pprint|reject|reject('odd')|rejectattr('pet')|replace('a', 'bb')
    rejectattr('age', 'gt', 26)|replace(1, 2, 1)|reverse|round|round(1)|round(-1)|round(1, 'ceil')
    round(0, 'floor')|select|select('string')|select('in', [1, 'a'])|select('>', 1)|slice(2)
    selectattr('pet', 'defined')|selectattr('name', 'equalto', 'bo')|slice(3, 'x')|sort|sort(true)
    sort(case_sensitive=true)|sort(attribute='age,name')|sort(true, attribute='age')|string|sum
    striptags|sum('age')|sum(start=[])|title|trim|trim('A 2')|truncate(9)|truncate(4, true, '', 0)
    unique|unique(true)|unique(attribute='age')|upper|urlencode|wordcount|wordwrap(5)|xmlattr
"""
# These give Markup in Jinja2 and plain text here, so only their text is compared.
LAST_FILTERS = "e|escape|forceescape|safe|tojson|tojson(2)"
TESTS = """
    boolean|callable|defined|divisibleby 3|divisibleby(num=2)|eq 1|even|false|filter|float|ge 1
    gt(0)|in numbers|in 'Ab cd'|integer|iterable|le 2.5|lower|lt 2|mapping|ne word|none|number|odd
    sameas none|sameas true|sequence|string|test|true|undefined|upper|not none|escaped
"""
GENERATORS = ("batch", "items", "map", "reject", "select", "slice", "unique")


def parse_choices(table: str) -> list[str]:
    return [choice for line in table.split("\n") for choice in line.strip().split("|") if choice]


def render_filter_template(value: str, filters: list[str]) -> str:
    if filters[-1].startswith((*GENERATORS, "reverse")):
        filters = [*filters, "list"]
    return "{{ [" + " | ".join([value, *filters]) + "] }}"


@pytest.mark.parametrize("seed", SEEDS)
def test_filters(oracle: Oracle, seed: int) -> None:
    choose = random.Random(seed).choice
    filters = parse_choices(FILTERS)
    # The text of a generator holds its address, so one is passed only to a filter of sequences.
    pairs = [(value, name) for name in filters for value in (choose(INPUTS[:-1]) for _ in range(6))]
    # Python 3.15 sorts a dictionary view in pprint, but the versions that dbt runs on do not.
    pairs = [pair for pair in pairs if pair != ("table.keys()", "pprint")]
    templates = [render_filter_template(value, [name]) for value, name in pairs]
    sequence_filters = [
        name for name in filters if name.startswith((*GENERATORS, "first", "last", "so", "le"))
    ]
    templates += [
        render_filter_template(choose(INPUTS), [choose(sequence_filters), choose(sequence_filters)])
        for _ in range(200)
    ]
    templates += [
        f"{{{{ {choose(INPUTS[:-1])} | {name} }}}}" for name in parse_choices(LAST_FILTERS) * 8
    ]
    oracle.check_templates(templates, CONTEXT)


@pytest.mark.parametrize("seed", SEEDS)
def test_tests(oracle: Oracle, seed: int) -> None:
    choose = random.Random(seed).choice
    templates = (f"{{{{ {choose(INPUTS[:-1])} is {test} }}}}" for test in parse_choices(TESTS) * 8)
    oracle.check_templates(templates, CONTEXT, valid=0.7)


@pytest.mark.parametrize("seed", SEEDS)
def test_precedence(oracle: Oracle, seed: int) -> None:
    choose = random.Random(seed).choice
    operators = parse_choices("+|-|*|/|//|%|~|==|!=|<|>=|and|or|if n else|if not n else|if")

    def generate_operand() -> str:
        core = choose(["n", "2", "5", "0", "numbers[0]", "numbers.2", "(n - 1)", "n ** 2", "1.5"])
        return (
            choose(["", "", "", "-", "+", "not "])
            + core
            + choose(["", "", "", " | abs", " is odd()"])
        )

    def generate_expression() -> str:
        steps = (f" {choose(operators)} {generate_operand()}" for _ in range(choose([1, 2, 3, 4])))
        return (
            generate_operand() + "".join(steps) + choose(["", "", " in numbers", " not in numbers"])
        )

    oracle.check_templates((f"{{{{ {generate_expression()} }}}}" for _ in range(400)), CONTEXT)


@pytest.mark.parametrize("seed", SEEDS)
def test_syntax_acceptance(oracle: Oracle, seed: int) -> None:
    choose = random.Random(seed).choice
    tokens = "n numbers numbers 1 'a' ( ) ( ) [ ] [ ] { } , , : . = * ** - not in if else"
    digits = "0 0 1 9 _ . e E - x b o f"
    escapes = r"\\ \n \x41 \x4 \u00e9 \U0001F600 \101 \8 \d \' \" \0 a é" + " \\\n"

    def generate_token_sequence(words: str, separator: str) -> str:
        return separator.join(choose(words.split(" ")) for _ in range(choose([1, 2, 3, 4, 5])))

    templates = [f"{{{{ {generate_token_sequence(tokens, ' ')} }}}}" for _ in range(200)]
    templates += [
        f"{{{{ numbers[{generate_token_sequence('n 1 - : : :', ' ')}] }}}}" for _ in range(50)
    ]
    templates += [
        f"{{{{ {choose('019')}{generate_token_sequence(digits, '')} }}}}" for _ in range(150)
    ]
    templates += [f"{{{{ ['{generate_token_sequence(escapes, '')}' 'z'] }}}}" for _ in range(100)]
    oracle.check_templates(templates, CONTEXT, valid=0.15)


@pytest.mark.parametrize("seed", SEEDS)
def test_layout_of_long_values(oracle: Oracle, seed: int) -> None:
    generator = random.Random(seed)
    choose = generator.choice

    def generate_text() -> str:
        words = ["a", "well-to-do", "x-ray", "so--then", "--", "1-2", "élan", "overlongword", " "]
        gaps = [" ", " ", " ", "  ", "-", "\n", ", "]
        return "".join(choose(words) + choose(gaps) for _ in range(generator.randrange(25)))

    def generate_value(depth: int) -> object:
        if depth == 0 or generator.random() < 0.3:
            return choose([generate_text(), "it's", 123456, None])
        items = [generate_value(depth - 1) for _ in range(generator.randrange(5))]
        return choose([items, tuple(items), {choose("zyxw") * 3: item for item in items}])

    def generate_wordwrap_template() -> str:
        flags = f"{choose(['true', 'false'])}, none, {choose(['true', 'false'])}"
        return f"{{{{ {generate_text()!r} | wordwrap({generator.randint(1, 30)}, {flags}) }}}}"

    templates = [generate_wordwrap_template() for _ in range(80)] + [
        f"{{{{ {generate_value(3)!r} | pprint }}}}" for _ in range(60)
    ]
    oracle.check_templates(templates, valid=1)


@pytest.mark.parametrize("seed", SEEDS)
def test_links(oracle: Oracle, seed: int) -> None:
    choose = random.Random(seed).choice
    parts = [
        "|||(|<|see ((",
        "||http://|HTTPS://|www.|mailto:me@|me@|tel:",
        "example.com|a.org|docs.example.test|example|192.0.2.1|[2001:db8::1]|é-x.net",
        "|||:80|/a_(b)|?q=1&r=<2>|:x",
        "|||.|),|> and",
    ]
    options = ["", "12", "none, true, '_blank'", "rel='me', extra_schemes=['tel:']"]
    words = ("".join(choose(part.split("|")) for part in parts) for _ in range(150))
    oracle.check_templates(
        (f"{{{{ '{word}' | urlize({choose(options)}) }}}}" for word in words), valid=1
    )


def test_globals_and_generators(oracle: Oracle) -> None:
    templates = [
        "{% set c = cycler(1, 2) %}{{ [c.next(), c.current, c.next(), c.next(), c.reset(), c.pos] }}",
        "{% set j, k = joiner(), joiner('+') %}{{ [j(), j(), k(), k(), k()] }}",
        "{{ [dict(), dict(a=1), dict([(1, 2)], b=3), dict(table, b=0), namespace(table).A] }}",
        "{{ [range(3), range(1, 9, 3) | list, range(3, 0, -1) | list, range(100000) | length] }}",
        "{{ range(100001) }}",
        "{{ range(1, 2, 0) }}",
        "{% set table.x = 1 %}",
        "{% set g = numbers | select %}{{ g | first }}{{ g | list }}{{ g | list }}{{ not g }}",
        "{% set g = numbers | map('string') %}{% do numbers.append(9) %}{{ g | join }}",
        "{% for x in numbers %}{% do numbers.append(0) if x == 3 %}{{ x }}{% endfor %}",
        "{% for age, group in people | groupby('age') %}{{ age }}{{ group | length }}{% endfor %}",
        "{% for g in people | groupby('age') %}{{ g.grouper }}{{ g.list[0].name }}{% endfor %}",
        "{% if false %}{{ n | nope }}{{ n is nope }}{% endif %}{{ n | nope if false }}",
        "{% for x in [] %}{{ n | nope }}{% endfor %}",
        "{% if n %}{{ n | nope }}{% endif %}",
        "{% print n, word %}{% if n: %}!{% endif %}",
        "{% macro m(a, b=1) %}{{ kwargs }}{% endmacro %}{{ [m, m.name, m.arguments, m.caller] }}",
        "{% macro m(a) %}{{ a }}{{ kwargs }}{% endmacro %}{{ m(1, a=2) }}",
        "{% macro m(caller=none) %}{{ caller() }}{% endmacro %}{% call m() %}x{% endcall %}",
        "{% macro m() %}{% endmacro %}{% call m() %}x{% endcall %}",
        "{% set ns = namespace() %}{% macro make(x) %}{% macro get() %}{{ x }}{% endmacro %}"
        "{% set ns.get = get %}{% endmacro %}{{ make(4) }}{{ ns.get() }}",
        "{{ dict(a=1, **{'a': 2}) }}",
        "{{ dict(a=1, a=2) }}",
        "{% break %}",
        "{% for x in numbers %}{% set loop = 1 %}{% endfor %}",
        "{% set a, b = 1, 2, 3 %}",
    ]
    oracle.check_templates(templates, CONTEXT, valid=0.5)
