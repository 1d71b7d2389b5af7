"""The example notebook runs, and displays the report, a table and a figure."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK_PATH = Path(__file__).parents[2] / "examples" / "notebook.ipynb"


def test_example_notebook_runs(tmp_path):
    notebook = nbformat.read(NOTEBOOK_PATH, as_version=4)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code_cells)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    report, metrics, figure, misclassified = (cell.outputs[-1].data for cell in code_cells)
    assert "<iframe" in report["text/html"]
    assert "macro_f1" in metrics["text/plain"]
    assert "image/png" in figure
    assert "malignant" in misclassified["text/plain"]
