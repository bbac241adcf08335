"""Generated statements and white space, compared with Jinja2."""

import random

import pytest

from jinja.oracle import SEEDS, Oracle

CONTEXT = {"a": "global-a", "rows": [1, 2, 2, 3], "tree": [[1, [[2, []], [3, []]]], [4, []]]}
LOOP_ATTRIBUTES = [
    "index",
    "index0",
    "revindex",
    "revindex0",
    "first",
    "last",
    "length",
    "depth",
    "depth0",
    "previtem",
    "nextitem",
    "cycle('x','y')",
    "changed(b)",
]


class TemplateGenerator:
    """Generates templates that reuse three names everywhere, to exercise the scoping rules."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.macros = 0

    def choose_option(self, *choices: str) -> str:
        return self.random.choice(choices)

    def generate_name(self) -> str:
        return self.choose_option("a", "b", "c")

    def generate_value(self) -> str:
        number = str(self.random.randrange(5))
        return self.choose_option(
            number,
            self.generate_name(),
            self.generate_name(),
            f"{self.generate_name()} ~ {number}",
            "ns.total",
            "kept",
        )

    def generate_condition(self) -> str:
        return self.choose_option(
            "true", "false", self.generate_name(), f"{self.generate_name()} is defined", "b == 2"
        )

    def generate_template(self) -> str:
        self.macros = 0
        body = self.generate_body(3, in_loop=False)
        return "{% set ns = namespace(total=0) %}" + body + "{{ [a, b, c, ns.total] }}"

    def generate_body(self, depth: int, *, in_loop: bool, extra: tuple[str, ...] = ()) -> str:
        parts = [self.generate_statement(depth, in_loop) for _ in range(self.random.randint(1, 3))]
        parts += [part for part in extra if self.random.random() < 0.6]
        self.random.shuffle(parts)
        return "".join(parts)

    def generate_statement(self, depth: int, in_loop: bool) -> str:
        if depth > 0 and self.random.random() < 0.55:
            generators = [
                self.generate_branch,
                self.generate_loop,
                self.generate_loop,
                self.generate_block,
                self.generate_macro,
                self.generate_recursive_loop,
            ]
            return self.random.choice(generators)(depth - 1, in_loop)
        if in_loop and self.random.random() < 0.4:
            return self.choose_option(
                "{% if "
                + self.generate_condition()
                + " %}{% "
                + self.choose_option("break", "continue")
                + " %}{% endif %}",
                "{{ loop." + self.choose_option(*LOOP_ATTRIBUTES) + " }}",
                "{{ loop." + self.choose_option(*LOOP_ATTRIBUTES) + " }}",
            )
        return self.choose_option(
            "<{{ " + self.generate_value() + " }}>",
            "<{{ " + self.generate_name() + " }}>",
            f"{{% set {self.generate_name()} = {self.generate_value()} %}}",
            f"{{% set {self.generate_name()}, {self.generate_name()} = {self.generate_value()}, {self.generate_value()} %}}",
            f"{{% set ns.total = {self.generate_value()} %}}",
            f"{{% set ns.total, {self.generate_name()} = {self.generate_value()}, 7 %}}",
        )

    def generate_branch(self, depth: int, in_loop: bool) -> str:
        tags = [f"if {self.generate_condition()}", f"elif {self.generate_condition()}", "else"]
        tags = tags[:1] + [tag for tag in tags[1:] if self.random.random() < 0.4]
        parts = (f"{{% {tag} %}}{self.generate_body(depth, in_loop=in_loop)}" for tag in tags)
        return "".join(parts) + "{% endif %}"

    def generate_loop(self, depth: int, in_loop: bool) -> str:
        head = self.choose_option(
            f"{self.generate_name()} in "
            + self.choose_option("rows", "[]", "'xy'", "rows | select('odd')", "1, 2"),
            "b, (a, c) in [(1, 'xy'), (2, 'zw')]",
        )
        head += self.choose_option("", "", f" if {self.generate_condition()}", " if ns.total != 2")
        else_clause = self.choose_option(
            "", "{% else %}" + self.generate_body(depth, in_loop=in_loop)
        )
        return f"{{% for {head} %}}{self.generate_body(depth, in_loop=True)}{else_clause}{{% endfor %}}"

    def generate_recursive_loop(self, depth: int, _: bool) -> str:
        head = "b, below in tree" + self.choose_option("", " if b != 3")
        body = self.generate_body(depth, in_loop=True, extra=("({{ loop(below) }})",))
        return f"{{% for {head} recursive %}}{body}{self.choose_option('', '{% else %}.')}{{% endfor %}}"

    def generate_block(self, depth: int, in_loop: bool) -> str:
        tag = self.choose_option(
            f"set {self.generate_name()}",
            f"set {self.generate_name()} | upper | replace('<', '[')",
            "set ns.total",
            f"filter replace('>', {self.generate_name()}) | lower",
            "with",
            f"with a = {self.generate_value()}, b = {self.generate_value()}",
        )
        return (
            f"{{% {tag} %}}{self.generate_body(depth, in_loop=in_loop)}{{% end{tag.split()[0]} %}}"
        )

    def generate_macro(self, depth: int, in_loop: bool) -> str:
        self.macros += 1
        name = f"m{self.macros}"
        signature = self.choose_option("", "a", "a, b=a", "c, a=b, b=4", "b=c")
        uses = ("{{ varargs }}", "{{ kwargs }}", "{{ caller(3) if caller }}")
        body = self.generate_body(depth, in_loop=False, extra=uses)
        arguments = self.choose_option(
            "", "", "", self.generate_value(), "b=c", "1, 2", "*rows", "**{'a': b}"
        )
        use = self.choose_option(
            f"{{{{ {name}({arguments}) }}}}",
            f"{{% call(c, b=a) {name}({arguments}) %}}"
            f"{self.generate_body(depth, in_loop=False)}{{% endcall %}}",
        )
        between = self.generate_statement(0, in_loop)
        return f"{{% macro {name}({signature}) %}}{body}{{% endmacro %}}{between}{use}"


@pytest.mark.parametrize("seed", SEEDS)
def test_scopes_loops_and_macros(oracle: Oracle, seed: int) -> None:
    programs = TemplateGenerator(seed)
    oracle.check_templates((programs.generate_template() for _ in range(250)), CONTEXT, valid=0.5)


@pytest.mark.parametrize("seed", SEEDS)
def test_white_space_comments_and_raw_blocks(oracle: Oracle, seed: int) -> None:
    choose = random.Random(seed).choice

    def generate_text() -> str:
        fragments = [
            "",
            " ",
            "\n",
            "\r\n",
            "\r",
            "\t",
            "\u00a0",
            "\u2003",
            "x",
            "é",
            "}",
            "-",
            "#}",
        ]
        return choose(fragments) + choose(fragments) + choose(fragments)

    def generate_tag(opening: str, inside: str, closing: str) -> str:
        before, after = choose(["", "", "-", "+"]), choose(["", "-"])
        return (
            opening
            + before
            + choose(["", " ", "\n"])
            + inside
            + choose(["", " "])
            + after
            + closing
        )

    def generate_fragment() -> str:
        return generate_text() + choose(
            [
                generate_tag("{{", choose(["a", "'}}\r\n'", "{1: {2: 3}}"]), "}}"),
                generate_tag("{#", generate_text() + "{{", "#}"),
                generate_tag("{%", "if a", "%}")
                + generate_text()
                + generate_tag("{%", "endif", choose(["%}", "+%}"])),
                generate_tag("{%", "raw", "%}")
                + generate_text()
                + "{{ a }}"
                + generate_text()
                + generate_tag("{%", "endraw", "%}"),
            ]
        )

    oracle.check_templates(
        (generate_fragment() + generate_fragment() + generate_text() for _ in range(400)),
        CONTEXT,
        valid=0.7,
    )
