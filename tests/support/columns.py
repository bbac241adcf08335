"""Column names that drumlin's own SQL could mishandle."""

HELPER_PURPOSES = """
    field_1 field_2 key_1 version_1 stored rebuilt keep untouched copy line group updates place due
    id remaining new_3 side slice bucket start end first latest open repeats clear taken continues
    heir_1 heir_start current backwards cell_0 row batch last"""
ALIASES = "side c0 c1 n had due saved is_saved checksum rowid dbt_internal_source"


def get_helper_names() -> list[str]:
    """The helper columns and aliases that `verify`, `restore` and `history` introduce."""
    return [f"_drumlin_{purpose}" for purpose in HELPER_PURPOSES.split()] + ALIASES.split()
