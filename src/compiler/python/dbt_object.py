# drumlin appends the rest of this file to each Python model.
import typing as _typing


class _DbtConfig:
    def __init__(self, values: dict[str, _typing.Any], meta: dict[str, _typing.Any]) -> None:
        self._values = values
        self._meta = meta

    def __call__(self, *args: object, **kwargs: object) -> None:
        """Do nothing, because the arguments were applied when the project was parsed."""

    def get(self, key: str, default: object = None) -> _typing.Any:
        return self._values.get(key, default)

    def meta_get(self, key: str, default: object = None) -> _typing.Any:
        return self._meta.get(key, default)


class _DbtRelation:
    def __init__(self, parts: dict[str, str]) -> None:
        self.database = parts["database"]
        self.schema = parts["schema"]
        self.identifier = parts["identifier"]
        self._name = parts["name"]

    def __call__(self) -> "_DbtRelation":
        return self

    def __repr__(self) -> str:
        return self._name


class _DbtObject:
    """The `dbt` argument. `read_relation` receives a relation's name or a parenthesized query."""

    def __init__(
        self, context: dict[str, _typing.Any], read_relation: _typing.Callable[[str], object]
    ) -> None:
        self.config = _DbtConfig(context["config"], context["meta"])
        self.this = _DbtRelation(context["this"])
        self.is_incremental = context["is_incremental"]
        self._context = context
        self._read_relation = read_relation

    def ref(self, *names: str, v: object = None, version: object = None) -> _typing.Any:
        versions = [f"v{number}" for number in (v, version) if number is not None]
        return self._read_input("ref", [*names, *versions[:1]])

    def source(self, *names: str) -> _typing.Any:
        return self._read_input("source", list(names))

    def _read_input(self, kind: str, parts: list[str]) -> object:
        key = ".".join(parts)
        if key not in self._context[kind]:
            raise KeyError(f"{key} is not an input: call dbt.{kind} with literal arguments")
        return self._read_relation(self._context[kind][key])
