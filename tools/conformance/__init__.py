"""dbt's adapter test suite, run on drumlin. tests/README.md describes it.

`__main__` and `score` run on the toolchain's Python. The rest runs in dbt's environment.
"""
