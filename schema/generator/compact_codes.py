"""The compact encoding's prefix codes, as constants in each language."""

import json
from pathlib import Path

from .cpp import header
from .model import Files


def rows(schemas: Path) -> list[str]:
    return [f'  "{row}",' for row in json.loads((schemas / "compact_codes.json").read_text(encoding="utf-8"))]


def cpp_files(schemas: Path) -> Files:
    body = ["inline constexpr std::string_view kCompactCodeLengths[] = {", *rows(schemas), "};"]
    return {"schema/compact_codes_generated.hpp": header(["<string_view>"], "arbiter::wire", body)}


def typescript_files(schemas: Path) -> Files:
    return {"compact_codes.ts": ["export const CODE_LENGTHS = [", *rows(schemas), "];"]}
