"""The misclassified samples that `--examples` and `--images` show."""

import base64
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import evalsheet
from evalsheet import InputError
from support import ABC, parse_page

METADATA_MARKER = "SecretCamera"


def read_table_rows(result, directory, heading):
    """Return the text of the body rows of the page's table that has a column called `heading`."""
    page = parse_page(result.save(directory / "report.html", lang="en", sections="matrix,classes"))
    (table,) = [table for table in page.find_all("table") if heading in table.find_first("thead").text]
    return [[cell.text for cell in row.children] for row in table.find_first("tbody").children]


def read_thumbnails(page):
    sources = [image.attributes["src"] for image in page.find_all("img", class_name="picture")]
    return [base64.b64decode(source.partition(",")[2]) for source in sources]


def write_results(directory, paths):
    """Write cats that are predicted as dogs with ascending confidence, and two correct rows."""
    dog_scores = [*np.linspace(0.55, 0.95, len(paths)), 0.1, 0.9]
    frame = pd.DataFrame({"file": [*paths, "x", "y"], "actual": ["cat"] * (len(paths) + 1) + ["dog"]})
    frame.assign(p_dog=dog_scores, p_cat=1 - np.array(dog_scores)).to_csv(directory / "r.csv", index=False)
    return directory / "r.csv"


def write_picture(path, grey_level):
    exif = Image.Exif()
    exif[0x0110] = METADATA_MARKER
    Image.new("L", (300, 300), grey_level).save(path, exif=exif)


def test_examples_show_confidence_in_descending_order(tmp_path):
    result = evalsheet.read(write_results(tmp_path, list("abcde")), examples="file")
    rows = read_table_rows(result, tmp_path, "Confidence")
    assert [row[2:] for row in rows] == [["95.0%", "e"], ["85.0%", "d"], ["75.0%", "c"]]


def test_examples_quote_an_invalid_answer(tmp_path):
    columns = {"question": list("wxyz"), "actual": list("aabb"), "predicted": ["a", "<b>*No*</b>", "b", "a"]}
    result = evalsheet.read(columns, labels="a,b", examples="question")
    assert ["a", "No valid answer: “<b>*No*</b>”", "x"] in read_table_rows(result, tmp_path, "question")


@pytest.mark.parametrize("has_row_per_token", [False, True])
def test_examples_mark_both_spans_of_an_entity(tmp_path, has_row_per_token):
    sentences = [
        {"tokens": ["Ann", "left"], "actual": ["B-PER", "O"], "predicted": ["B-PER", "O"]},
        {
            "tokens": ["in", "New", "York"],
            "actual": ["O", "B-LOC", "I-LOC"],
            "predicted": ["O", "O", "B-LOC"],
        },
    ]
    path = tmp_path / "tags.jsonl"
    path.write_text("\n".join(map(json.dumps, sentences)))
    if has_row_per_token:
        path = tmp_path / "tags.csv"
        pd.DataFrame(sentences).explode(["tokens", "actual", "predicted"]).to_csv(
            path, index_label="sentence"
        )
    rows = read_table_rows(evalsheet.read(path, entities=True, examples="tokens"), tmp_path, "Actual span")
    assert [row[2:] for row in rows] == [["in [New York]\u00a0LOC", "in New [York]\u00a0LOC"]] * 2


def test_pictures_are_the_most_confident_errors_without_metadata(tmp_path):
    for index in range(6):
        write_picture(tmp_path / f"{index}.jpg", 40 * index)
    result = evalsheet.read(write_results(tmp_path, [f"{index}.jpg" for index in range(6)]), images="file")
    thumbnails = read_thumbnails(parse_page(result.save(tmp_path / "report.html", lang="en")))
    grey_levels = [np.asarray(Image.open(io.BytesIO(data))).mean() for data in thumbnails]
    assert grey_levels == pytest.approx([200, 160, 120, 80], abs=2)
    with zipfile.ZipFile(result.save(tmp_path / "report.docx", lang="en", sections="matrix")) as archive:
        word_pictures = [archive.read(name) for name in archive.namelist() if name.endswith(".jpg")]
    assert len(word_pictures) == 4
    result.save(tmp_path / "deck", lang="en", format="pptx")
    with zipfile.ZipFile(tmp_path / "deck/en/slides.pptx") as archive:
        assert (
            sum(name.startswith("ppt/media/") and name.endswith(".jpg") for name in archive.namelist()) == 4
        )
    assert not any(METADATA_MARKER.encode() in data for data in [*thumbnails, *word_pictures])


def test_unavailable_pictures_are_named_without_their_directory(tmp_path):
    directory = tmp_path / "results"
    directory.mkdir()
    write_picture(tmp_path / "outside.jpg", 0)
    (directory / "link.jpg").symlink_to(tmp_path / "outside.jpg")
    (directory / "damaged.jpg").write_text("no image")
    paths = ["../outside.jpg", str(tmp_path / "outside.jpg"), "link.jpg", "damaged.jpg", "private/gone.jpg"]
    result = evalsheet.read(write_results(directory, paths), images="file")
    page = parse_page(result.save(tmp_path / "report.html", lang="en", sections="matrix"))
    assert not read_thumbnails(page)
    assert "gone.jpg, damaged.jpg, link.jpg, outside.jpg." in page.text
    assert "private/" not in page.text


def test_label_sets_have_pictures(tmp_path):
    write_picture(tmp_path / "a.png", 90)
    (tmp_path / "r.csv").write_text("file,actual,p_a,p_b\na.png,a|b,0.1,0.3\nb.png,b,0.2,0.8\n")
    result = evalsheet.read(tmp_path / "r.csv", multilabel="|", images="file")
    (row,) = read_table_rows(result, tmp_path, "Actual → predicted")
    assert row[:2] == ["a + b\u00a0→ no label", "0.100"]


def test_pictures_need_rows():
    with pytest.raises(InputError, match="images="):
        evalsheet.from_matrix(ABC, rows="actual", images="file")
