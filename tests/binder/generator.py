"""Seeded random queries. Some are invalid; the warehouse decides which."""

import random
import re

SCHEMA = """
create table typed (
  small smallint, regular integer, big bigint, price numeric(10,2), rate numeric(18,6),
  wide numeric(30,4), single real, fraction double precision, label text, code varchar(8),
  born date, seen timestamp, zoned timestamptz, flag boolean, numbers integer[]
);
create table orders (id integer, customer_id integer, amount bigint, "Status" integer);
create table customers (customer_id bigint, region integer, amount integer);
create table regions (region integer, id integer, weight numeric(6,2));
"""
TABLES = ["typed", "orders", "customers", "regions"]
RELATIONS = {
    "orders": ["id", "customer_id", "amount", '"Status"'],
    "customers": ["customer_id", "region", "amount"],
    "regions": ["region", "id", "weight"],
}

# In a template, a letter in braces stands for an expression of that kind.
LEAVES = {
    "n": "small regular big price rate wide single fraction 1 70000 3000000000 1.50 .5 1e3 -2 null",
    "t": "label code 'text' null",
    "d": "born seen zoned current_date now()",
    "b": "flag true",
    "l": "numbers",
}
ANY_KIND = """coalesce({k}, {k}); nullif({k}, {k}); greatest({k}, {k}, {k}); ({k}); (select {k});
    case when {b} then {k} end; case when {b} then {k} else {k} end; case {n} when 1 then {k} end;
    case {t} when 'a' then {k} when 'b' then {k} else {k} end; (select max({k}) from typed);
    lag({k}) over (); first_value({k}) over (); min({k}) over (); any_value({k}) over ();
    if({b}, {k}, {k}); (array[{k}, {k}])[1]; (select {k} union all select {k});
    (select * from (values ({k}), ({k})) as v limit 1)"""
TEMPLATES = {
    "n": """{n} + {n}; {n} - {n}; {n} * {n}; {n} / {n}; {n} % {n}; -({n}); abs({n}); round({n});
        round({n}, 1); floor({n}); ceil({n}); trunc({n}); sqrt({n}); sign({n}); ln({n}); {l}[1];
        sum({n}) over (); avg({n}) over (); stddev({n}) over (); count(*) over (); length({t});
        median({n}) over (); row_number() over (); ntile(2) over (); extract(year from {d});
        date_part('epoch', {d}); born - born; cast({n} as int); ({n})::numeric; ({n})::float;
        ({n})::decimal(12, 3); ({n})::int8; ({n})::real; strpos({t}, {t}); power({n}, {n})""",
    "t": """{t} || {t}; {t} || {n}; lower({t}); trim({t}); substring({t}, 1, 2); concat({t}, {n});
        replace({t}, {t}, {t}); md5({t}); cast({n} as varchar); ({d})::text; ({t})::varchar(3);
        string_agg({t}, ',') over (); split_part({t}, ',', 1); left({t}, 1)""",
    "d": """{d} + interval '1 day'; {d} - interval '1 hour'; born + 1; date_trunc('month', {d});
        cast({d} as date); ({d})::timestamp; ({d})::timestamptz; date '2020-01-01'""",
    "b": """{n} < {n}; {t} <> {t}; ({b}) and ({b}); ({b}) or ({b}); not {b}; {d} is null;
        {n} in (1, 2); {n} between 1 and 2; {t} like 'a%'; exists (select 1); {d} - {d} is null""",
    "l": "array[{n}]; array_agg({n}) over (); {l} || {l}; {l}[1:2]",
}


def generate_expression(generator: random.Random, kind: str, depth: int) -> str:
    if depth == 0 or generator.random() < 0.3:
        return generator.choice(LEAVES[kind].split())
    templates = (
        ANY_KIND.replace("{k}", f"{{{kind}}}") if generator.random() < 0.3 else TEMPLATES[kind]
    )
    template = generator.choice(templates.split(";")).strip()
    return re.sub(
        r"\{(\w)\}", lambda match: generate_expression(generator, match[1], depth - 1), template
    )


def generate_typed_query(generator: random.Random) -> str:
    expression = generate_expression(generator, generator.choice("nnnnnttddbl"), 2)
    return f"select {expression} from typed"


class QueryGenerator:
    """Queries whose names are drawn from their scopes, without regard to ambiguity."""

    def __init__(self, generator: random.Random) -> None:
        self.random = generator
        self.relations = dict(RELATIONS)
        self.name_count = 0

    def make_name(self, prefix: str) -> str:
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def draw_event(self, probability: float) -> bool:
        return self.random.random() < probability

    def generate_query(self) -> str:
        ctes = []
        for _ in range(self.random.randrange(3)):
            query, columns = self.generate_select(1, [])
            name = self.make_name("cte")
            self.relations[name] = columns
            ctes.append(f"{name} as ({query})")
        return ("with " + ", ".join(ctes) + " " if ctes else "") + self.generate_select(2, [])[0]

    def generate_table(self, depth: int, outer: list[str]) -> tuple[str, str, list[str]]:
        alias = self.make_name("t")
        if depth > 0 and self.draw_event(0.2):
            is_lateral = self.draw_event(0.3)
            query, columns = self.generate_select(depth - 1, outer if is_lateral else [])
            source = f"{'lateral ' if is_lateral else ''}({query})"
        else:
            source = self.random.choice(list(self.relations))
            columns = self.relations[source]
        if self.draw_event(0.1):
            columns = [self.make_name("renamed"), *columns[1:]]
            return f"{source} as {alias}({columns[0]})", alias, columns
        return f"{source} as {alias}", alias, columns

    def generate_from(self, depth: int) -> tuple[str, list[str]]:
        """The clause, and the qualified names of its columns."""
        clause, alias, columns = self.generate_table(depth, [])
        names = [f"{alias}.{column}" for column in columns]
        for _ in range(self.random.choice([0, 0, 1, 1, 2])):
            table, alias, columns = self.generate_table(depth, names)
            shared = [column for column in columns if any(n.endswith(f".{column}") for n in names)]
            names += [f"{alias}.{column}" for column in columns]
            join = self.random.choice(["join", "left join", "right join", "full join"])
            if shared and self.draw_event(0.5):
                clause += f" {join} {table} using ({self.random.choice(shared)})"
            elif shared and self.draw_event(0.3):
                clause += f" natural {join} {table}"
            elif self.draw_event(0.2):
                clause += f", {table}"
            else:
                clause += f" {join} {table} on {names[0]} = {names[-1]}"
        return clause, names

    def generate_value(self, depth: int, names: list[str]) -> str:
        name = self.random.choice(names)
        name = name.split(".")[-1] if self.draw_event(0.25) else name
        if depth > 0 and self.draw_event(0.1):
            clause, inner = self.generate_from(0)
            condition = f"{inner[0]} = {self.generate_value(0, names)}"
            return f"(select max({inner[-1]}) from {clause} where {condition})"
        return self.random.choice([name, name, name, f"{name} + 1", f"coalesce({name}, 0)"])

    def generate_select(self, depth: int, outer: list[str]) -> tuple[str, list[str]]:
        clause, names = self.generate_from(depth)
        items, columns, aliases = [], [], []
        for _ in range(self.random.randint(1, 3)):
            if self.draw_event(0.2):
                prefix = self.random.choice(["", names[0].split(".")[0] + "."])
                items.append(f"{prefix}*")
                columns += [name.split(".")[1] for name in names if name.startswith(prefix)]
                continue
            value = self.generate_value(depth, names + outer + aliases[:1])
            if re.fullmatch(r'[\w."]+', value) and self.draw_event(0.6):
                items.append(value)
                columns.append(value.split(".")[-1])
            else:
                aliases.append(self.make_name("value") if self.draw_event(0.8) else "amount")
                items.append(f"{value} as {aliases[-1]}")
                columns.append(aliases[-1])
        query = f"select {', '.join(items)} from {clause}"
        if self.draw_event(0.3):
            query += f" where {self.generate_value(depth, names + outer + aliases[:1])} > 0"
        if self.draw_event(0.15):
            keys = (
                column if columns.count(column) == 1 and self.draw_event(0.5) else str(ordinal)
                for ordinal, column in enumerate(columns, 1)
            )
            query += f" group by {', '.join(keys)} having sum({self.generate_value(0, names)}) > 0"
        if self.draw_event(0.15):
            width = len(columns) + self.draw_event(0.2)
            query += f" union all select {', '.join(['big'] * width)} from typed"
            query += f" order by {self.random.choice(columns)}" if self.draw_event(0.3) else ""
        elif self.draw_event(0.2):
            query += f" order by {self.generate_value(0, columns)}"
        return query, columns


def misspell_column(generator: random.Random, query: str) -> str:
    """Append two letters to one use of a column, if the query has one."""
    uses = list(re.finditer(r"(?<!as )\b(id|customer_id|amount|region|weight|value\d+)\b", query))
    offset = generator.choice(uses).end() if uses else None
    return query if offset is None else f"{query[:offset]}zq{query[offset:]}"
