"""The Word file, parsed as XML."""

import getpass
import io
import zipfile
from itertools import dropwhile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from lxml import etree
from PIL import Image

import evalsheet
from calculator import check_chain
from support import (
    ABC,
    LANGUAGES,
    MARKUP_LABELS,
    STUDIES,
    Element,
    format_predictions_csv,
    generate_matrix,
    read_directory,
    run_command,
)

RESULT = evalsheet.from_matrix(ABC, rows="actual", labels="A,B,C")
MATHML_TAGS = {"f": "mfrac", "sSup": "msup", "rad": "msqrt", "sSub": "mi", "nary": "mi"}
# The children that evalsheet may write, in the order of ECMA-376's sequences.
SCHEMA_CHILD_ORDER = {
    "pPr": "pStyle keepNext keepLines numPr pBdr shd tabs spacing ind jc outlineLvl rPr",
    "rPr": "nor rStyle rFonts b i color sz u lang",
    "numPr": "ilvl numId",
    "tbl": "tblPr tblGrid tr",
    "tblPr": "tblStyle tblW jc tblInd tblBorders tblLayout tblCellMar tblLook",
    "tblBorders": "top left bottom right insideH insideV",
    "tblCellMar": "top left bottom right",
    "tr": "trPr tc",
    "tc": "tcPr p",
    "tcPr": "gridSpan tcBorders shd vAlign",
    "style": "name basedOn next qFormat pPr rPr tblPr tblStylePr",
    "styles": "docDefaults style",
    "numbering": "abstractNum num",
    "lvl": "start numFmt pStyle lvlText pPr",
    "settings": "compat mathPr",
    "sectPr": "footerReference pgSz pgMar cols docGrid",
    "inline": "extent docPr graphic",
    "oMathPara": "oMathParaPr oMath",
    "f": "num den",
    "rad": "radPr deg e",
    "sSup": "e sup",
    "sSub": "e sub",
    "d": "dPr e",
    "nary": "naryPr sub sup e",
    "naryPr": "chr subHide supHide",
}


def get_local_name(element):
    return etree.QName(element).localname


def extract_text(element):
    return "".join(node.text or "" for node in element.iter(qn("w:t"), qn("m:t")))


def read_package_parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def list_paragraph_texts(document, style_name):
    return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == style_name]


def convert_run_to_mathml(run):
    text = extract_text(run)
    if text in "+−×=≈":
        return Element("mo", {}, [text])
    is_number = text.lstrip("−")[0].isdigit()
    return Element("mn" if is_number else "mi", {}, [text])


def convert_to_mathml(node):
    """Return the OMML `node` as the MathML element that the calculator evaluates."""
    name = get_local_name(node)
    if name == "r":
        return convert_run_to_mathml(node)
    children = [convert_to_mathml(child) for child in node if not get_local_name(child).endswith("Pr")]
    if name == "d":
        opening, closing = "||" if node.find(qn("m:dPr")) is not None else "()"
        return Element("mrow", {}, [Element("mo", {}, [opening]), *children, Element("mo", {}, [closing])])
    if name == "rad":
        # The first child of a radical is its degree.
        children = children[1:]
    return Element(MATHML_TAGS.get(name, "mrow"), {}, children)


def extract_chains(document):
    """Return each chain of steps as MathML. An equation without a subject continues the previous chain."""
    chains = []
    for equation in document.element.body.iter(qn("m:oMath")):
        subject, *nodes = equation
        if extract_text(subject).strip():
            chains.append(Element("div", {}, [Element("span", {"class": "outcome"})]))
        for node in map(convert_to_mathml, nodes):
            steps = chains[-1].nodes
            if node.text in ("=", "≈"):
                steps.append(Element("math", {}, [node, Element("mrow", {})]))
            else:
                _relation, expression = steps[-1].nodes
                expression.nodes.append(node)
    return chains


def verify_steps(path, language):
    """Assert that every step in the Word file at `path` is correct, and return the number of steps."""
    return sum(check_chain(chain, language) for chain in extract_chains(docx.Document(path)))


def assert_schema_order(root):
    for element in root.iter():
        name = get_local_name(element)
        if name in SCHEMA_CHILD_ORDER:
            expected_order = SCHEMA_CHILD_ORDER[name].split()
            indices = [expected_order.index(get_local_name(child)) for child in element]
            assert indices == sorted(indices), name
        if name == "tc":
            assert get_local_name(element[-1]) == "p"


@pytest.mark.parametrize("seed", range(4))
def test_every_step_is_correct_on_random_matrices(seed, tmp_path):
    matrix = generate_matrix(seed) * 10 ** (2 * seed)
    result = evalsheet.from_matrix(matrix, rows="actual", totals="keep", ordinal=True)
    language = LANGUAGES[seed]
    path = result.save(tmp_path / "report.docx", language, detail="full", percent=seed == 1)
    assert verify_steps(path, language) > 100


@pytest.mark.parametrize("study", ["weighted patients", "folds", "decisions", "detector"])
def test_each_design_has_correct_steps_and_elements_in_schema_order(study, tmp_path):
    notes = {"data": "3. *a*\n   - b\n\n> c"}
    path = STUDIES[study]().save(tmp_path / "report.docx", "ko", notes=notes, sign_off="x")
    assert verify_steps(path, "ko") > 25
    for name, content in read_package_parts(path).items():
        if name.startswith("word/") and name.endswith(".xml"):
            assert_schema_order(etree.fromstring(content))


def test_headings_captions_references_and_contents_use_styles_and_fields(tmp_path):
    document = docx.Document(RESULT.save(tmp_path / "report.docx"))
    body = document.element.body
    assert list_paragraph_texts(document, "Heading 1")[:2] == ["Summary", "Confusion matrix"]
    assert list_paragraph_texts(document, "Caption")[0].startswith("Figure 1")

    fields = [instruction.text.split() for instruction in body.iter(qn("w:instrText"))]
    assert {tuple(field[:2]) for field in fields} >= {("SEQ", "Table"), ("SEQ", "Figure"), ("TOC", r"\o")}
    targets = {field[1] for field in fields if field[0] == "REF"} | set(body.xpath("//w:hyperlink/@w:anchor"))
    assert targets
    assert targets <= set(body.xpath("//w:bookmarkStart/@w:name"))

    used_style_ids = set(body.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val"))
    assert used_style_ids <= {style.style_id for style in document.styles}
    assert all(table._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader") for table in document.tables)


def test_derivation_is_coloured_and_kept_on_one_page(tmp_path):
    document = docx.Document(RESULT.save(tmp_path / "report.docx"))
    paragraphs = dropwhile(lambda paragraph: paragraph.style.name != "Working", document.paragraphs)
    derivation, interval, sentence, *_ = paragraphs
    assert derivation.paragraph_format.keep_with_next
    assert interval.paragraph_format.keep_with_next
    assert interval.text.startswith("95% CI")
    assert "Of the 61 samples" in sentence.text
    colours = {
        extract_text(run): "".join(run.xpath(".//*[local-name()='color']/@*"))
        for run in derivation._p.iter(qn("m:r"))
    }
    assert colours["TP"] != colours["FP"]
    assert colours["FP"] == colours["11"] != ""
    assert colours["61"] == ""


def test_wide_matrix_fits_page_and_figures_have_300_dpi_and_alt_text(tmp_path):
    matrix = [[10**9 + column for column in range(12)]] * 12
    document = docx.Document(evalsheet.from_matrix(matrix, rows="actual").save(tmp_path / "report.docx"))
    section = document.sections[0]
    table_widths = [sum(column.width for column in table.columns) for table in document.tables]
    assert max(table_widths) <= section.page_width - 2 * section.left_margin
    for shape in document.inline_shapes:
        relationship_id = shape._inline.xpath(".//a:blip/@r:embed")[0]
        image = Image.open(io.BytesIO(document.part.related_parts[relationship_id].blob))
        assert image.width / shape.width.inches >= 300
        assert shape._inline.docPr.get("descr")


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("id", ["id-ID", "ja-JP", "Yu Gothic"]),
        ("ko", ["en-US", "ko-KR", "Malgun Gothic"]),
        ("ja", ["en-US", "ja-JP", "Yu Gothic"]),
    ],
)
def test_proofing_languages_and_east_asian_fonts_are_set(language, expected, tmp_path):
    document = docx.Document(RESULT.save(tmp_path / "report.docx", language, detail="brief"))
    normal_style = document.styles["Normal"].element
    assert normal_style.xpath(".//w:lang/@*") + normal_style.xpath(".//w:rFonts/@w:eastAsia") == expected


def test_labels_are_escaped(tmp_path):
    path = evalsheet.evaluate(MARKUP_LABELS, MARKUP_LABELS[::-1]).save(tmp_path / "report.docx")
    assert set(list_paragraph_texts(docx.Document(path), "Heading 2")) >= set(MARKUP_LABELS)


def build_template_with_private_metadata():
    """Return a Word template with a cover, whose author and attached template contain "SECRET"."""
    template = docx.Document()
    # In Korean Word, the id of this style is "1".
    template.styles["Heading 1"].element.styleId = "1"
    template.core_properties.author = "SECRET"
    template.core_properties.last_modified_by = "SECRET"
    settings_part = template.part.part_related_by(docx.opc.constants.RELATIONSHIP_TYPE.SETTINGS)
    relationship_id = settings_part.relate_to(
        "file:///SECRET/a.dotx",
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships/attachedTemplate",
        is_external=True,
    )
    attached_template = parse_xml(f'<w:attachedTemplate {nsdecls("w", "r")} r:id="{relationship_id}"/>')
    template.settings.element.insert(1, attached_template)
    for text in ("Cover", "{{ report }}", "Back"):
        template.add_paragraph(text)
    return template


def test_project_template_supplies_styles_and_cover_but_not_metadata(write_file, tmp_path):
    build_template_with_private_metadata().save(write_file(b"", "templates/docx/report.docx"))
    write_file(format_predictions_csv(ABC))
    write_file('format_version = 1\ninput = "results.csv"\nlang = "en"\nformat = "docx"', "evalsheet.toml")
    run_command("build", cwd=tmp_path, check=True)

    path = tmp_path / "report/en/report.docx"
    document = docx.Document(path)
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert texts[:2] == ["Cover", "Classifier evaluation report"]
    assert texts[-1] == "Back"
    assert document.paragraphs[texts.index("Summary")].style.style_id == "1"
    style_ids = document.styles.element.xpath("w:style/@w:styleId")
    assert len(set(style_ids)) == len(style_ids)
    assert not [name for name, content in read_package_parts(path).items() if b"SECRET" in content]

    write_file("not a zip", "templates/docx/report.docx")
    assert "isn't a Word document" in run_command("build", cwd=tmp_path).stderr


def test_office_files_and_markdown_are_reproducible_and_omit_user_and_directory(write_file, tmp_path):
    input_path = write_file(format_predictions_csv(ABC))
    for hash_seed, time_zone in (("1", "UTC"), ("2", "Asia/Tokyo")):
        options = ["--lang", "ja", "--format", "docx,xlsx,md", "-o", tmp_path / hash_seed]
        environment = {"PYTHONHASHSEED": hash_seed, "TZ": time_zone}
        run_command("build", input_path, *options, env=environment, check=True)
    assert read_directory(tmp_path / "1") == read_directory(tmp_path / "2")
    for extension in ("docx", "xlsx"):
        parts = read_package_parts(tmp_path / f"1/ja/report.{extension}")
        assert tmp_path.name.encode() not in b"".join(parts.values())
        assert f">{getpass.getuser()}<".encode() not in parts["docProps/core.xml"]
