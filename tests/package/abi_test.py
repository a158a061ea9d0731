"""Compares the C headers with what tests/loading/abi_layout.cpp pins, and with what is exported."""

import json
import re
import unittest
from collections.abc import Iterator
from typing import Any

from commands import BUILD, SOURCE, exported_symbols, run

INCLUDE = SOURCE / "runtime/include"
Node = dict[str, Any]


def declarations() -> list[Node]:
    headers = [*INCLUDE.glob("gantry/*.h"), *INCLUDE.glob("gantry/c/*.h"), *INCLUDE.glob("gantry/plugin/*.h")]
    flags = ["-xc", "-fsyntax-only", "-Xclang", "-ast-dump=json", f"-I{INCLUDE}"]
    tree = json.loads(run("clang-19", *flags, *(f"--include={header}" for header in headers), "/dev/null"))
    return [node for node in tree["inner"] if node.get("name", "").startswith("gantry_")]


def members(node: Node) -> Iterator[str]:
    """The fields of a struct, those of a union within it too, or the values of an enumeration."""
    for member in node.get("inner", []):
        if member["kind"] == "RecordDecl":
            yield from members(member)
        elif member["kind"] in ("FieldDecl", "EnumConstantDecl") and "name" in member:
            yield member["name"]


class Abi(unittest.TestCase):
    maxDiff = None
    declared = declarations()
    pins = (SOURCE / "tests/loading/abi_layout.cpp").read_text()

    def of_kind(self, kind: str) -> list[Node]:
        found = [node for node in self.declared if node["kind"] == kind]
        self.assertTrue(found)
        return found

    def test_every_field_is_pinned(self) -> None:
        pinned = set()
        for how, struct, rest in re.findall(r"^(FIXED|GROWS)\((\w+),([^;]*);", self.pins, re.MULTILINE):
            fields = re.findall(r"AT\((\w+),", rest) + (["struct_size"] if how == "GROWS" else [])
            pinned |= {f"{struct}::{field}" for field in fields}
        needed = {
            f"{node['name']}::{field}" for node in self.of_kind("RecordDecl") for field in members(node)
        }
        self.assertEqual(sorted(needed - pinned), [], "add these to abi_layout.cpp")

    def test_every_enumerator_is_pinned(self) -> None:
        needed = {value for node in self.of_kind("EnumDecl") for value in members(node)}
        pinned = set(re.findall(r"\bGANTRY_\w+", self.pins))
        self.assertEqual(sorted(needed - pinned), [], "add these to abi_layout.cpp")

    def test_the_runtime_exports_the_c_api_and_nothing_else(self) -> None:
        functions = {node["name"] for node in self.of_kind("FunctionDecl") if "storageClass" not in node}
        self.assertEqual(exported_symbols(BUILD / "lib/libgantry.so"), functions - {"gantry_plugin_entry"})

    def test_the_other_libraries_export_only_their_own(self) -> None:
        for symbol in exported_symbols(BUILD / "lib/libgantry-jobs.so"):
            self.assertRegex(symbol, r"^((typeinfo|typeinfo name|vtable) for )?gantry(_|::(?!jobs::))")
        for plugin in BUILD.glob("lib/gantry/*.so"):
            self.assertEqual(exported_symbols(plugin), {"gantry_plugin_entry"}, plugin)


if __name__ == "__main__":
    unittest.main()
