"""Compare Spillway's outlines with tree-sitter's or Universal Ctags', on folders of real files."""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from grammars import GRAMMARS, Decl, declarations

TARGET = 97.0
MAX_BYTES = 400_000
# Spillway lists these for navigation. They are not counted against it when the judge has none.
UNJUDGED_KINDS = {"variable", "block", "statement", "test", "key", "property"}
CTAGS_KINDS = {"C": "fsug", "C++": "fsugc", "SQL": "fptVT"}


@dataclass
class Score:
    folders: int = 0
    files: int = 0
    unparsed: int = 0  # by the judge, and so left out
    declined: int = 0  # by Spillway; their declarations count as missed
    declarations: int = 0
    found: int = 0
    exact: int = 0
    extra: int = 0

    def shares(self) -> tuple[float, float]:
        return 100 * self.found / max(self.declarations, 1), 100 * self.exact / max(self.found, 1)


@dataclass(frozen=True)
class Found:
    decl: Decl
    kind: str
    line: int


def sample(folder: Path, language: str, limit: int) -> list[Path]:
    """Pick the same files on every run, by a hash of their paths within folder."""
    extensions = GRAMMARS[language].extensions.split()
    if language in ("C", "C++") and any(folder.rglob("*.c")) != (language == "C"):
        extensions.remove(".h")
    paths = [p for p in folder.rglob("*") if p.suffix in extensions and p.is_file() and p.stat().st_size <= MAX_BYTES]
    return sorted(paths, key=lambda p: hashlib.sha256(bytes(p.relative_to(folder))).digest())[:limit]


def outlines(paths: list[Path], dump: list[str]) -> list[list[Found] | None]:
    names = "".join(f"{path.resolve()}\n" for path in paths)
    out = subprocess.run(dump, input=names.encode(), capture_output=True, check=True, cwd=Path(__file__).parent).stdout
    return [
        [Found(Decl(f"{d['Name']} {d['Tag']}".strip(), d["Span"]["first"], d["Span"]["last"]), d["Kind"], d["Line"]) for d in o["Decls"] or []]
        if o["Balanced"]
        else None
        for o in map(json.loads, out.splitlines())
    ]


def ctags(language: str, path: Path) -> list[Decl]:
    """Ctags gives the line of the name in place of the first, and for SQL no last line, which is then 0."""
    command = ["ctags", "--options=NONE", f"--language-force={language}", f"--kinds-{language}={CTAGS_KINDS[language]}"]
    out = subprocess.run([*command, "--fields=Nne", "--output-format=json", "-f-", path], capture_output=True, check=True).stdout
    tags = [tag for tag in map(json.loads, out.splitlines()) if not tag["name"].startswith("__anon")]
    return [Decl(tag["name"], tag["line"], tag.get("end", 0)) for tag in tags]


def same_name(theirs: str, ours: str) -> bool:
    """Compare names without qualifiers, quotes and type arguments. A title may have been cut short."""
    a, b = ("".join(re.findall(r"\w+", name)) for name in (theirs, ours))
    if not a or theirs.startswith("operator") or len(ours) > 150:
        return a.startswith(b) or b.startswith(a)
    return a == b or b in re.findall(r"\w+", theirs) or a in re.findall(r"\w+", ours)


def compare(path: Path, theirs: list[Decl], ours: list[Found], score: Score, by_ctags: bool, verbose: bool) -> None:
    def report(what: str, decl: Decl, note: str = "") -> None:
        if verbose:
            print(f"{what} {path}:{decl.first}-{decl.last} {decl.name[:60]!r} {note}")

    def is_exact(want: Decl, got: Found) -> bool:
        if by_ctags:
            return got.decl.first <= want.first <= got.decl.last and want.last in (0, got.decl.last)
        return (want.first, want.last) == (got.decl.first, got.decl.last)

    left, inexact = list(ours), []
    for want in theirs:
        got = next((f for f in left if is_exact(want, f) and same_name(want.name, f.decl.name)), None)
        if got:
            left.remove(got)
        else:
            inexact.append(want)
    score.declarations += len(theirs)
    score.exact += len(theirs) - len(inexact)
    score.found += len(theirs) - len(inexact)
    for want in inexact:
        got = next((f for f in left if want.first <= f.line <= want.last and same_name(want.name, f.decl.name)), None)
        if got:
            left.remove(got)
            score.found += 1
            report("span", want, f"got {got.decl.first}-{got.decl.last}")
        else:
            report("missed", want)
    for extra in left:
        if extra.kind not in UNJUDGED_KINDS and not by_ctags:
            score.extra += 1
            report("extra", extra.decl, extra.kind)


def judge(language: str, options: argparse.Namespace) -> Score:
    score = Score()
    samples = [sample(folder, language, options.files) for folder in options.folders]
    paths = [path for paths in samples for path in paths]
    score.folders = sum(map(bool, samples))
    for path, ours in zip(paths, outlines(paths, options.dump), strict=True):
        theirs = ctags(language, path) if options.ctags else declarations(language, path.read_bytes())
        if ours is None and options.verbose:
            print("declined", path, "(as did the judge)" if theirs is None else "")
        if theirs is None:
            score.unparsed += 1
            continue
        score.files += 1
        score.declined += ours is None
        compare(path, theirs, ours or [], score, options.ctags, options.verbose and ours is not None)
    return score


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="one project in each")
    parser.add_argument("--language", action="append", choices=GRAMMARS, help="may be repeated; all by default")
    parser.add_argument("--files", type=int, default=150, help="the most files of one language from one folder")
    parser.add_argument("--ctags", action="store_true", help="judge C, C++ and SQL by Universal Ctags")
    parser.add_argument("--dump", nargs=1, default=["go", "run", "./dump"], help="a build of ./dump")
    parser.add_argument("--verbose", action="store_true", help="list each disagreement")
    options = parser.parse_args()
    languages = [name for name in options.language or GRAMMARS if name in CTAGS_KINDS or not options.ctags]
    scores = {name: score for name in languages if (score := judge(name, options)).declarations}
    print("| Language | Projects | Files | Judge failed | Declined | Declarations | Found | Exact | Extra |")
    print("| --- |" + " ---: |" * 8)
    for name, s in scores.items():
        found, exact = s.shares()
        counts = " | ".join(f"{n:,}" for n in (s.folders, s.files, s.unparsed, s.declined, s.declarations))
        print(f"| {name} | {counts} | {found:.2f}% | {exact:.2f}% | {s.extra:,} |")
    return 0 if scores and all(min(s.shares()) >= TARGET for s in scores.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
