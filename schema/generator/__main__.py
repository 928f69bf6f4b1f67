"""Writes the code that the schemas describe: python3 -m generator cpp|typescript FOLDER."""

import sys
from pathlib import Path

from . import compact_codes, cpp_keys, cpp_tables, inputs, json_schema, typescript
from .model import Schema

language, folder = sys.argv[1], Path(sys.argv[2])
schemas = Path(__file__).resolve().parents[1]
schema = Schema([schemas / f"{name}.fbs" for name in ("world", "commands", "recording", "scene")])

if language == "cpp":
    files = cpp_keys.files(schema) | cpp_tables.files(schema) | json_schema.files(schema)
    files |= inputs.cpp_files(schema) | compact_codes.cpp_files(schemas)
else:
    files = typescript.files(schema) | inputs.typescript_files(schema)
    files |= compact_codes.typescript_files(schemas)

for name, lines in files.items():
    text = "\n".join(["// Generated from Arbiter's schemas. Edit those, not this file.", *lines, ""])
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    # A file that keeps its date is not compiled again.
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")
