"""Puts the distribution into the wheel, and what it is built from into the sdist."""

from __future__ import annotations

import io
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

JAVA_SOURCES = ("pom.xml", "*/pom.xml", "*/src/main", "*/src/assembly", "bin", "conf", "LICENSE", "NOTICE")
PYPI_LIMIT = 100_000_000


class DistributionHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        in_sdist = Path(self.root, "java")
        checkout = in_sdist if in_sdist.is_dir() else Path(self.root).parent
        included = build_data["force_include"]
        self.folder = Path(tempfile.mkdtemp())
        if self.target_name == "sdist":
            for path in (path for pattern in JAVA_SOURCES for path in checkout.glob(pattern)):
                included[str(path)] = f"java/{path.relative_to(checkout)}"
            # pip refuses a link that leads out of the archive.
            for link in filter(Path.is_symlink, Path(self.root, "src").rglob("*.py")):
                included[shutil.copy(link, self.folder)] = str(link.relative_to(self.root))
            return
        # The launcher of a checkout builds it if need be.
        subprocess.run(["bash", checkout / "bin/tarmill", "--version"], check=True)
        for part in (checkout / f"cli/target/dist/tarmill-{self.metadata.version}").iterdir():
            if part.name == "jars":
                included[str(_packed(part, self.folder / "jars.tar.xz"))] = "tarmill/distribution/jars.tar.xz"
            elif part.name not in ("docs", "examples", "README.md"):
                included[str(part)] = f"tarmill/distribution/{part.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.folder)
        if Path(artifact_path).stat().st_size >= PYPI_LIMIT:
            raise ValueError(f"{artifact_path} is larger than the {PYPI_LIMIT:,} bytes that PyPI takes")


def _packed(jars: Path, archive: Path) -> Path:
    """A jar compresses each class alone. Compressed together they take half the room; bin/tarmill unpacks them."""
    with tarfile.open(archive, "w:xz", preset=2) as tar:
        for jar in sorted(jars.iterdir()):
            # Spark sends tarmill.jar to its executors, so that one stays small.
            content = jar.read_bytes() if jar.name == "tarmill.jar" else _uncompressed(jar)
            member = tarfile.TarInfo(f"jars/{jar.name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return archive


def _uncompressed(jar: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(content, "w") as plain:
        for entry in source.infolist():
            plain.writestr(zipfile.ZipInfo(entry.filename), source.read(entry))
    return content.getvalue()
