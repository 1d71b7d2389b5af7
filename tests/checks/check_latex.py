"""The paper kit in LaTeX. `make check-latex` runs this file, and leaves the PDFs in build/latex."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import evalsheet
from support import LANGUAGES, MARKUP_LABELS, PATIENTS, ROOT, STUDIES, extract_pdf_text

MIN_FONT_SIZE = 8
PREAMBLES = {
    # The class sets captions in small capitals, whose glyphs are 80% of their 8 pt font.
    "ieee": r"""\documentclass[conference]{IEEEtran} \usepackage{cite} \renewcommand{\scdefault}{n}
        \AtBeginDocument{\bibliographystyle{IEEEtran}}""",
    # The page and the font of ACL's style.
    "natbib": r"""\documentclass[11pt, twocolumn]{article} \usepackage{times} \usepackage[round]{natbib}
        \usepackage[a4paper, margin=25mm, columnsep=6mm]{geometry} \sloppy \bibliographystyle{plainnat}""",
}
LONG_LABELS = ["α-thalassaemia", "Staffordshire bullterrier, Staffordshire bull terrier", "x" * 60, '5" ≥ µ']
RESULT_BUILDERS = {
    "digits": lambda: evalsheet.read(
        [ROOT / f"examples/digits/{name}.csv" for name in ("logistic", "forest")]
    ),
    "patients": lambda: evalsheet.evaluate(
        PATIENTS.actual,
        {"CNN": PATIENTS.a >= 0.5, "SVM": PATIENTS.b >= 0.5},
        scores={"CNN": PATIENTS.a, "SVM": PATIENTS.b},
        clusters=PATIENTS.patient,
        percent=True,
    ),
    "folds": STUDIES["folds"],
    "labels": lambda: evalsheet.from_matrix(np.eye(4, dtype=int) * 30 + 6, rows="actual", labels=LONG_LABELS),
}


def run_latex(engine, directory, name):
    command = [engine, "--interaction=nonstopmode", "--halt-on-error", name]
    return subprocess.run(
        command, cwd=directory, capture_output=True, text=True, errors="replace", check=False
    )


def compile_document(engine, directory, name):
    """Return the log of the last of the runs that resolve the citations and references of `name`."""
    for run_index in range(3):
        process = run_latex(engine, directory, name)
        assert process.returncode == 0, process.stdout[-1500:]
        if run_index == 0:
            subprocess.run(["bibtex", name], cwd=directory, capture_output=True, check=True)
    return (directory / f"{name}.log").read_text("utf-8", errors="replace")


def list_log_problems(log):
    return re.findall(
        r".*(?:Overfull|Missing character|Float too large|(?:Citation|Reference).*undefined).*", log
    )


def list_small_texts(path):
    """Return the runs of text in the PDF at `path` that are smaller than MIN_FONT_SIZE, with their sizes."""
    # pdftohtml rounds font sizes to integers after zooming, and 3 is its maximum zoom.
    zoom = 3
    command = ["pdftohtml", "-xml", "-stdout", "-i", "-q", "-zoom", str(zoom), path]
    root = ElementTree.fromstring(subprocess.check_output(command))
    sizes = {font.get("id"): int(font.get("size")) / zoom for font in root.iter("fontspec")}
    runs = [("".join(text.itertext()), sizes[text.get("font")]) for text in root.iter("text")]
    assert runs
    return [(text, size) for text, size in runs if size < MIN_FONT_SIZE]


def write_paper(kit_directory, layout_name):
    """Write a document that consists of the lines that the kit's README tells an author to add."""
    readme = (kit_directory / "README.md").read_text("utf-8")
    packages, body = re.search(r"```latex\n(.*?)\n\n(.*?)```", readme, re.DOTALL).groups()
    source = f"{PREAMBLES[layout_name]}\n{packages}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    (kit_directory / f"{layout_name}.tex").write_text(source, "utf-8")


@pytest.mark.parametrize("result_name", RESULT_BUILDERS)
def test_main_files_fit_two_column_papers(result_name, tmp_path):
    kit_directory = RESULT_BUILDERS[result_name]().save(tmp_path, "en", format="paper") / "en/paper"
    for layout_name in PREAMBLES:
        write_paper(kit_directory, layout_name)
        assert list_log_problems(compile_document("pdflatex", kit_directory, layout_name)) == []
        assert list_small_texts(kit_directory / f"{layout_name}.pdf") == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_main_document_compiles(language, tmp_path):
    result = RESULT_BUILDERS["patients"]()
    kit_directory = result.save(tmp_path, language, format="paper") / language / "paper"
    assert list_log_problems(compile_document("lualatex", kit_directory, "main")) == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_character_of_a_label_is_set(language, tmp_path):
    labels = [*MARKUP_LABELS, "α-thalassaemia", "кошка", "γάτα"]
    result = evalsheet.evaluate(labels * 2, labels + labels[::-1], detail="brief")
    kit_directory = result.save(tmp_path, language, format="paper") / language / "paper"
    process = run_latex("lualatex", kit_directory, "main")
    assert process.returncode == 0, process.stdout[-1500:]
    text = extract_pdf_text(kit_directory / "main.pdf").replace(" ", "")
    assert [label for label in ("α-thalassaemia", "кошка", "猫고양이", "50%_a&b") if label not in text] == []


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_character_that_the_font_lacks_stops_latex(engine, tmp_path):
    result = evalsheet.evaluate(["кошка", "b", "c"], ["кошка", "b", "b"], detail="brief")
    kit_directory = result.save(tmp_path, "en", format="paper") / "en/paper"
    source = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables/classes}\end{document}"
    )
    (kit_directory / "paper.tex").write_text(source)
    process = run_latex(engine, kit_directory, "paper")
    assert process.returncode != 0
    assert "U+043A" in process.stdout
