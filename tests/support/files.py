"""Imports named files as seeds or with `load`, so that one test covers both commands."""

from dataclasses import dataclass, field

import yaml


@dataclass
class Sample:
    content: str | bytes
    settings: dict = field(default_factory=dict)
    types: dict = field(default_factory=dict)
    extension: str = "csv"


class FileImporter:
    def __init__(self, project, command):
        self.project = project
        self.command = command

    def import_samples(self, samples, exit_code=0):
        """Import each sample into a table of its name, and return the message of each."""
        entries = []
        for name, sample in samples.items():
            if self.command == "seed":
                path = f"seeds/{name}.csv"
                config = {"meta": sample.settings, "column_types": sample.types}
                entries.append({"name": name, "config": config})
            else:
                path = f"landing/{name}.{sample.extension}"
                config = {"meta": {"load": {"files": path, **sample.settings}}}
                columns = [{"name": key, "data_type": text} for key, text in sample.types.items()]
                entries.append({"name": name, "config": config, "columns": columns})
            self.project.write_files({path: sample.content})
        if self.command == "seed":
            self.project.write_files({"seeds/schema.yml": yaml.safe_dump({"seeds": entries})})
        else:
            sources = [{"name": "main", "tables": entries}]
            self.project.write_files({"models/sources.yml": yaml.safe_dump({"sources": sources})})
        self.project.run_command(self.command, exit_code=exit_code)
        results = self.project.read_json("target/run_results.json")["results"]
        return {result["unique_id"].split(".")[-1]: result["message"] for result in results}

    def read_rows(self, table):
        """The table's rows as text, without the columns that `load` adds."""
        rows = self.project.warehouse.fetch_text_rows(f"select * from {table} order by 1")
        return rows if self.command == "seed" else [row[:-2] for row in rows]
