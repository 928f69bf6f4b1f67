"""The docs agree with the programs and with the tree."""

import os
import re
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from docs import generate
from docs.generate import ROOT

SOURCE_FOLDERS = ("base", "client", "cmake", "docker", "docs", "examples", "schema", "server", "tests")
# What the reader or a build makes.
MADE_LATER = ("client/web/node_modules", "client/web/build")
SOURCE_PATH = re.compile(rf"(?<![\w/.<-])(?:{'|'.join(SOURCE_FOLDERS)})/[\w/.*-]*[\w*]")
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def source_files() -> Iterator[Path]:
    yield from (path for path in ROOT.iterdir() if path.is_file())
    for top in SOURCE_FOLDERS:
        for folder, below, names in os.walk(ROOT / top):
            below[:] = set(below) - {"node_modules", "__pycache__", "build", "dist", "generated", "released"}
            yield from (Path(folder) / name for name in names)


def pages() -> list[Path]:
    return sorted(path for path in source_files() if path.suffix == ".md")


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text("utf-8"))


def links(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Each relative link as it is written, with its file and its fragment."""
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        name, _, fragment = target.partition("#")
        yield target, (page.parent / name).resolve() if name else page, fragment


def broken_links(page: Path) -> Iterator[str]:
    for target, file, fragment in links(page):
        if not file.exists():
            yield target
        elif fragment and fragment not in map(generate.anchor, re.findall(r"(?m)^#+ (.*)", prose(file))):
            yield target


def missing_paths(page: Path) -> Iterator[str]:
    """Paths from the root of the tree that stand in code, and name nothing."""
    code = " ".join(FENCED.findall(page.read_text("utf-8")) + re.findall(r"`([^`]+)`", prose(page)))
    for path in SOURCE_PATH.findall(code):
        if not path.startswith(MADE_LATER) and not any(ROOT.glob(path)):
            yield path


class Docs(unittest.TestCase):
    maxDiff = None

    def test_generated_pages_are_fresh(self) -> None:
        for path, text in generate.pages(Path(os.environ["PROGRAMS"])).items():
            with self.subTest(path.name):
                self.assertEqual(path.read_text("utf-8"), text, "Run ./dev docs.")

    def test_links_lead_somewhere(self) -> None:
        self.assertEqual([f"{page}: {link}" for page in pages() for link in broken_links(page)], [])

    def test_source_paths_exist(self) -> None:
        self.assertEqual([f"{page}: {path}" for page in pages() for path in missing_paths(page)], [])

    def test_pages_that_the_source_names_exist(self) -> None:
        missing = [
            f"{file}: {name.decode()}"
            for file in source_files()
            for name in re.findall(rb"\bdocs/[\w/-]+\.md", file.read_bytes())
            if not (ROOT / name.decode()).exists()
        ]
        self.assertEqual(missing, [])

    def test_the_index_lists_every_page(self) -> None:
        listed = {file for _, file, _ in links(ROOT / "docs/README.md")}
        self.assertEqual(set(ROOT.glob("docs/*/*.md")) - listed, set())

    def test_the_notices_name_every_library(self) -> None:
        libraries = re.findall(r"^  (\S+-dev)$", (ROOT / "docker/packages.sh").read_text(), re.MULTILINE)
        self.assertIn("libflatbuffers-dev", libraries)
        notices = (ROOT / "NOTICES.md").read_text("utf-8")
        self.assertEqual([name for name in libraries if f"`{name}`" not in notices], [])

    def test_faults_are_found(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder) / "page.md"
            page.write_text(
                "# A `good` heading\n[a](#a-good-heading) [b](page.md#comment) [c](gone.md) [d](https://x/)\n"
                "`schema/*.fbs` `server/gone.cpp`\n```sh\n# Comment\ncat tests/gone.json\n```\n"
            )
            self.assertEqual(list(broken_links(page)), ["page.md#comment", "gone.md"])
            self.assertEqual(list(missing_paths(page)), ["tests/gone.json", "server/gone.cpp"])

    def test_schemas_are_read_with_their_comments(self) -> None:
        text = """
// Not part of any type.
/// A ball (round),
/// and no more.
table Ball (key: "a)") {
  /// In metres; see {radius}.
  radius: float = 0.5 (least: "0");
  spin: [fb.Vec3] (required);
}
enum Team: ubyte { red, blue = 3 }
"""
        radius = ("radius", "float", "0.5", "In metres; see {radius}.")
        self.assertEqual(dict(generate.declarations(text)), {
            "Ball": ("table", "A ball (round), and no more.", [radius, ("spin", "[Vec3]", "", "")]),
            "Team": ("enum", "", [("red", "", "", ""), ("blue", "", "3", "")]),
        })
