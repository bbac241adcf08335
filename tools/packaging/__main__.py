"""Add the bundled libraries and their licenses to a wheel. cmake/wheel.cmake runs this step."""

import argparse
from pathlib import Path

from tools.packaging import bundle, notices


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("data_directory", type=Path, help="becomes the installation prefix")
    parser.add_argument("metadata_directory", type=Path, help="becomes the .dist-info directory")
    options = parser.parse_args()

    bundle.install_libraries()
    notices.install_duckdb_notices()
    libraries = bundle.find_libraries(options.executable)
    bundle.check_glibc_version([options.executable, *libraries.values()])
    bundle.write_bundle(libraries, options.data_directory / "lib/drumlin")
    notices_file = options.metadata_directory / "licenses/NOTICES.txt"
    notices_file.parent.mkdir(parents=True, exist_ok=True)
    notices_file.write_text(notices.format_notices(list(libraries.values())))


if __name__ == "__main__":
    main()
