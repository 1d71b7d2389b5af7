PYTHON ?= python3
BIN := .venv/bin
VERAPDF ?= verapdf
SITE := examples/site

.PHONY: demo test lint docs benchmark simulate check-pdf check-latex check-webkit check-mathjax

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: .venv/installed
	$(BIN)/python examples/digits/draw.py
	$(BIN)/evalsheet build examples/evalsheet.toml

# Tests that need Chromium, Firefox or LibreOffice are skipped without them, unless PYTEST_FLAGS has --no-skips.
test: .venv/installed
	-command -v chromium-headless-shell || command -v chromium || $(BIN)/playwright install chromium
	$(BIN)/python -m compileall -q generator
	$(BIN)/pytest --numprocesses auto --dist loadfile -rs $(PYTEST_FLAGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python docs/generate.py

benchmark: .venv/installed
	$(BIN)/python benchmarks/speed.py

simulate: .venv/installed
	$(BIN)/python benchmarks/intervals.py
	$(BIN)/python benchmarks/findings.py

# Needs veraPDF.
check-pdf: demo
	for profile in 2a ua1; do $(VERAPDF) --format text --flavour $$profile $(SITE)/*/*/*.pdf || exit 1; done

# Needs poppler, DejaVu Serif and Debian's texlive-luatex, -latex-recommended, -fonts-recommended, -publishers,
# -lang-japanese and -lang-korean.
check-latex: .venv/installed
	mkdir -p build
	$(BIN)/pytest tests/checks/check_latex.py --basetemp build/latex

# Needs Debian's webkit2gtk-driver, xvfb and xauth.
check-webkit: .venv/installed
	xvfb-run --auto-servernum $(BIN)/pytest tests/checks/check_webkit.py

# Needs Node.js 26.
check-mathjax: .venv/installed
	npm install --prefix build/mathjax --no-save --no-package-lock mathjax@latest katex@latest
	NODE_PATH=build/mathjax/node_modules $(BIN)/pytest tests/checks/check_mathjax.py
