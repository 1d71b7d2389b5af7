"""Markdown formulas in MathJax and KaTeX. `make check-mathjax` runs this file, and `make test` does not."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt

import evalsheet
from evalsheet.writers import markdown
from support import ABC, LANGUAGES, MARKUP_LABELS, PATIENTS, STUDIES

RESULT_BUILDERS = [
    *STUDIES.values(),
    lambda: evalsheet.from_matrix(ABC, rows="actual", ordinal=True, beta=2, percent=True),
    lambda: evalsheet.evaluate(PATIENTS.actual, scores=PATIENTS.a, beta=0.5),
    lambda: evalsheet.evaluate(np.arange(40) % 4, scores=np.random.default_rng(0).dirichlet([1] * 4, 40)),
    lambda: evalsheet.evaluate(MARKUP_LABELS * 4, MARKUP_LABELS * 3 + MARKUP_LABELS[::-1]),
    lambda: evalsheet.evaluate(*np.random.default_rng(0).integers(2, size=(2, 30, 3))),
]


def list_render_errors(formulas):
    script = Path(__file__).with_name("render_formulas.cjs")
    output = subprocess.check_output(["node", script], input=json.dumps(formulas), encoding="utf-8")
    return json.loads(output.splitlines()[-1])


def test_renderers_reject_text_mode_commands():
    assert len(list_render_errors([r"\text{\textless{}}", r"\ensuremath{\beta}", r"\frac{1}{2}"])) == 2


def test_every_formula_renders(tmp_path, monkeypatch):
    # A long report would otherwise have plain text in place of its formulas.
    monkeypatch.setattr(markdown, "_MAX_BRACES_PER_PAGE", 10**9)
    formulas = set()
    for build_result in RESULT_BUILDERS:
        result = build_result()
        for language in LANGUAGES:
            source = result.save(tmp_path / "report.md", language, detail="full").read_text("utf-8")
            formulas.update(re.findall(r"^\$\$\n(.*)\n\$\$$", source, re.MULTILINE))
    print(f"{len(formulas)} distinct formulas")
    assert len(formulas) > 1000
    assert list_render_errors(sorted(formulas)) == []
    # GitHub parses a formula as Markdown before MathJax sees it.
    parser = MarkdownIt()
    assert [formula for formula in formulas if parser.renderInline(formula) != formula] == []
