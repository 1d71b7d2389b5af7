"""No output contains more of the input than docs/publishing.md lists."""

import base64
import io
import json
import re
import zipfile
import zlib

import numpy as np
import pandas as pd
import pytest
from docx import Document
from PIL import ExifTags, Image, PngImagePlugin
from pypdf import PdfReader

import evalsheet
from evalsheet.writers.formats import FORMATS
from support import format_csv, get_model_json, read_directory, run_command

MARKER = "zqxmarker"
PUBLIC_GROUP = "Northfield"


def encode_image(image_format, location):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = f"{MARKER}-{location}-exif"
    text_chunks = PngImagePlugin.PngInfo()
    text_chunks.add_text("Author", f"{MARKER}-{location}-text")
    buffer = io.BytesIO()
    Image.new("RGB", (30, 20), "teal").save(buffer, image_format, exif=exif, pnginfo=text_chunks)
    return buffer.getvalue()


def iter_decoded_contents(data):
    """Yield `data`, and recursively each archive member, data URI, PDF stream and PDF text in it."""
    yield data
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from iter_decoded_contents(archive.read(name))
    elif data.startswith(b"%PDF"):
        yield "".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages).encode()
        for stream in re.findall(rb"stream\r?\n(\x78[\x01\x5e\x9c\xda].*?)endstream", data, re.DOTALL):
            yield zlib.decompressobj().decompress(stream)
    else:
        for payload in re.findall(rb";base64,([A-Za-z0-9+/=]+)", data):
            yield from iter_decoded_contents(base64.b64decode(payload))


def list_files_containing(directory, text):
    encodings = [text.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be")]
    return {
        name
        for name, data in read_directory(directory).items()
        if any(encoded in content for content in iter_decoded_contents(data) for encoded in encodings)
    }


def test_no_format_contains_a_private_marker(write_file, tmp_path):
    rng = np.random.default_rng(0)
    towns = [PUBLIC_GROUP] * 40 + ["Southgate"] * 40 + [f"{MARKER}-town-a"] * 3 + [f"{MARKER}-town-b"]
    rows = [
        {
            "sample_id": f"{MARKER}-sample-{index}",
            "patient_id": f"{MARKER}-patient-{index // 2}",
            f"{MARKER}_comment": f"{MARKER} free text {rng.integers(10**9)}",
            "town": town,
            "actual": "yes" if index % 2 else "no",
            "predicted": "yes" if index % 2 == (index % 7 > 0) else "no",
        }
        for index, town in enumerate(towns)
    ]
    project = f"{MARKER}-home"
    write_file(pd.DataFrame(rows).to_csv(index=False), f"{project}/{MARKER}-data/results.csv")
    write_file(encode_image("JPEG", "logo"), f"{project}/{MARKER}-logo.jpg")
    write_file(encode_image("JPEG", "note"), f"{project}/{MARKER}-notes/{MARKER}-a.jpg")
    write_file(encode_image("PNG", "note"), f"{project}/{MARKER}-notes/{MARKER}-b.png")
    write_file(
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:e="urn:e" e:path="/{MARKER}" width="9" height="9">'
        f'<!-- {MARKER} --><rect width="9" height="9"/></svg>',
        f"{project}/{MARKER}-notes/{MARKER}-c.svg",
    )
    write_file(
        f"![A]({MARKER}-a.jpg) ![B]({MARKER}-b.png) ![C]({MARKER}-c.svg)",
        f"{project}/{MARKER}-notes/{MARKER}.md",
    )
    write_file(encode_image("JPEG", "css"), f"{project}/static/{MARKER}.jpg")
    write_file(f"header {{ background: url({MARKER}.jpg) }}", f"{project}/static/custom.css")
    base_document, buffer = Document(), io.BytesIO()
    base_document.core_properties.last_modified_by = MARKER
    header_run = base_document.sections[0].header.paragraphs[0].add_run()
    header_run.add_picture(io.BytesIO(encode_image("JPEG", "letterhead")))
    base_document.save(buffer)
    write_file(buffer.getvalue(), f"{project}/templates/docx/report.docx")
    project_path = write_file(
        f"""format_version = 1
        input = "{MARKER}-data/results.csv"
        logo = "{MARKER}-logo.jpg"
        notes.data = "{MARKER}-notes/{MARKER}.md"
        by = "town"
        where = ["patient_id!={MARKER}-patient-5", "sample_id!={MARKER}-sample-0"]
        """,
        f"{project}/evalsheet.toml",
    )

    output_directory = tmp_path / f"{MARKER}-output"
    options = ["--lang", "en", "--format", ",".join(FORMATS), "--output", output_directory]
    # ZIP can't store a date before 1980.
    process = run_command("build", project_path, *options, env={"SOURCE_DATE_EPOCH": "1"})
    assert process.returncode == 0, process.stderr
    assert list_files_containing(output_directory, MARKER) == set()
    # The same search finds public text inside each kind of container.
    assert list_files_containing(output_directory, PUBLIC_GROUP) >= {
        "metrics.json",
        *(f"en/{FORMATS[name].file_name}" for name in ("html", "pdf", "docx", "md", "paper")),
    }
    markdown = (output_directory / "en/report.md").read_text("utf-8")
    assert "--where 'patient_id!=<withheld>'" in markdown and "left out 2 samples" in markdown
    assert "fewer than 5 patients" in markdown and "results are withheld" in markdown


def evaluate_groups(group_sizes, **options):
    """Return the result for groups in which only the first sample is misclassified."""
    groups = [name for name, size in group_sizes.items() for _ in range(size)]
    is_error = [index == 0 for size in group_sizes.values() for index in range(size)]
    actual = np.arange(len(groups)) % 2
    return evalsheet.evaluate(actual, actual ^ is_error, groups={"town": groups}, **options)


def test_union_of_small_groups_is_published_from_the_minimum():
    model = get_model_json(evaluate_groups({"a": 5, "b": 4, "c": 1}))
    assert list(model["groups"]["town"]) == ["a", "(small groups)"]
    assert model["groups"]["town"]["(small groups)"]["overall"]["accuracy"]["value"] == 3 / 5
    assert model["small_groups"] == {"town": {"min_size": 5, "groups": 2, "n": 5, "withheld": False}}


def test_union_below_the_minimum_is_withheld_but_pooled():
    result = evaluate_groups({"a": 10, "b": 3, "c": 1})
    model = get_model_json(result)
    assert list(model["groups"]["town"]) == ["a"] and model["small_groups"]["town"]["withheld"]
    assert model["overall"]["accuracy"]["value"] == 11 / 14
    merged_group = result._analysis.models[0].group_breakdowns[0].merged_group
    assert merged_group.performance.sample_count == 4


def test_report_is_built_when_every_group_is_withheld(render_page):
    result = evaluate_groups({"Littlemere": 2, "Oakhollow": 2})
    text = render_page(result).find_first("main").text
    assert re.search(r"Small groups, merged\s*4(\s*–)+\s*Pooled", text)
    assert "results are withheld" in text and "Littlemere" not in text + str(result)


def test_minimum_of_one_names_every_group():
    model = get_model_json(evaluate_groups({"a": 5, "b": 1}, min_group_size=1))
    assert list(model["groups"]["town"]) == ["a", "b"] and "small_groups" not in model


def test_group_of_many_samples_from_few_clusters_is_small():
    clusters = [*np.arange(20) // 2, *[99] * 20]
    assert list(get_model_json(evaluate_groups({"a": 20, "b": 20}, clusters=clusters))["groups"]["town"]) == [
        "a"
    ]


def test_runs_do_not_enlarge_a_group_and_are_not_merged():
    actual = np.tile(np.arange(12) % 2, 5)
    result = evalsheet.evaluate(
        actual,
        np.roll(actual, 1) ^ (np.arange(60) % 7 > 0),
        groups={"town": np.tile(["a"] * 10 + ["b"] * 2, 5)},
        runs=np.repeat(range(5), 12),
        ids=np.tile(range(12), 5),
    )
    assert list(get_model_json(result)["groups"]["town"]) == ["a"]
    folds = get_model_json(evalsheet.evaluate([0, 1] * 3, [0, 1, 1, 1, 0, 0], folds=[1, 1, 2, 2, 3, 3]))
    assert [len(groups) for groups in folds["groups"].values()] == [3]


@pytest.mark.parametrize(
    ("column", "values", "is_published"),
    [
        ("patient_id", [f"v{index // 8}" for index in range(48)], False),
        ("Full Name", [f"v{index // 8}" for index in range(48)], False),
        ("환자번호", [f"v{index // 8}" for index in range(48)], False),
        ("contact", ["v1"] * 8 + [f"w{index}" for index in range(40)], False),
        ("town", ["v1"] * 2 + ["v2"] * 46, False),
        ("town", ["v1"] * 8 + ["v2"] * 40, True),
    ],
)
def test_filter_value_is_published_only_for_a_category(read_content, column, values, is_published):
    rows = [(value, index % 2, index % 3 % 2) for index, value in enumerate(values)]
    result = read_content(format_csv([(column, "actual", "predicted"), *rows]), where=f"{column}!=v1")
    text = json.dumps(result.to_dict())
    assert ("v1" in text) == is_published and f"{values.count('v1')} samples" in text


def test_tuning_filter_on_an_id_is_withheld(read_content):
    rows = [(f"{MARKER}{index // 8}", index % 2, 0.3 * (index % 2) + index % 5 / 10) for index in range(48)]
    content = format_csv([("patient_id", "actual", "score"), *rows])
    result = read_content(content, threshold="youden", tune_on=f"patient_id={MARKER}0")
    assert get_model_json(result)["threshold"]["tuned_on"] == "patient_id=<withheld>"
    assert MARKER not in json.dumps(result.to_dict()) + result._repr_html_()
