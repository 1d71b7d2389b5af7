"""Segmentation masks: their metrics against scikit-learn and SciPy, their file formats, and their errors."""

import re

import numpy as np
import pytest
from PIL import Image
from scipy import special, stats
from sklearn import metrics

import evalsheet
from evalsheet.readers.masks import counting, decoding
from support import extract_pdf_text, run_command

COLOURS = np.array([(0, 0, 0), (128, 64, 128), (255, 0, 255), (0, 128, 255)], np.uint8)


def generate_masks(seed, image_count=14, class_count=4):
    """Return true and predicted masks of various shapes. Every fifth image lacks the last class."""
    rng = np.random.default_rng(seed)
    truths, predictions = [], []
    for index in range(image_count):
        label_count = class_count - (index % 5 == 0)
        truth, noise = rng.integers(label_count, size=(2, *rng.integers(5, 12, 2)), dtype=np.uint8)
        truths.append(truth)
        predictions.append(np.where(rng.random(truth.shape) < rng.uniform(0.1, 0.6), noise, truth))
    return truths, predictions


def flatten_masks(masks):
    return np.concatenate([mask.ravel() for mask in masks])


def save_grey(mask, path):
    Image.fromarray(mask).save(path.with_suffix(".png"))


def save_palette(mask, path):
    image = Image.fromarray(mask)
    image.putpalette(COLOURS[::-1].tobytes())
    image.save(path.with_suffix(".png"))


def save_colours(mask, path):
    Image.fromarray(COLOURS[mask]).save(path.with_suffix(".png"))


def save_tiff(mask, path):
    Image.fromarray(mask.astype(np.uint16)).save(path.with_suffix(".TIF"), compression="tiff_lzw")


def save_fortran_floats(mask, path):
    np.save(path, np.asfortranarray(mask[None], ">f4"))


def save_masks(directory, masks, save_mask=save_grey):
    directory.mkdir()
    for index, mask in enumerate(masks):
        save_mask(mask, directory / f"image_{index}")
    return directory


def read_masks(tmp_path, truths, predictions, **options):
    truth = save_masks(tmp_path / "truth", truths)
    return evalsheet.read(save_masks(tmp_path / "predicted", predictions), truth=truth, **options)


def get_model(result):
    return result.to_dict()["models"][0]


def get_miou(result):
    return get_model(result)["overall"]["macro_jaccard"]["value"]


def compute_miou(truths, predictions, **keywords):
    expected = metrics.jaccard_score(
        flatten_masks(truths), flatten_masks(predictions), average="macro", **keywords
    )
    return pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_metrics_match_scikit_learn_on_flattened_pixels(seed, monkeypatch):
    monkeypatch.setattr(counting, "_CHUNK_PIXELS", 17)
    truths, predictions = generate_masks(seed)
    for truth in truths:
        truth[0] = 255
    model = get_model(evalsheet.evaluate_masks(iter(truths), iter(predictions), ignore=255))

    y_true, y_pred = (flatten_masks(mask[1:] for mask in masks) for masks in (truths, predictions))
    assert (model["n"], model["design"]["clusters"]) == (len(y_true), 14)
    assert model["overall"]["accuracy"]["value"] == pytest.approx(metrics.accuracy_score(y_true, y_pred))
    for name, image_name, score in (
        ("jaccard", "image_iou", metrics.jaccard_score),
        ("f1", "image_dice", metrics.f1_score),
    ):
        class_values = score(y_true, y_pred, average=None)
        assert model["overall"][f"macro_{name}"]["value"] == pytest.approx(class_values.mean())
        assert [row[name]["value"] for row in model["per_class"].values()] == pytest.approx(class_values)
        image_values = [
            score(truth[1:].ravel() == 3, prediction[1:].ravel() == 3)
            for truth, prediction in zip(truths, predictions, strict=True)
            if 3 in truth[1:] or 3 in prediction[1:]
        ]
        mean, standard_error = np.mean(image_values), stats.sem(image_values)
        logit_limits = stats.t.interval(
            0.95, len(image_values) - 1, special.logit(mean), standard_error / (mean * (1 - mean))
        )
        estimate = model["per_class"]["3"][image_name]
        assert [estimate["value"], *estimate["ci"]] == pytest.approx([mean, *special.expit(logit_limits)])
        assert model["per_class"]["3"]["skipped_images"] == 14 - len(image_values) == 3


def test_upscaling_the_masks_does_not_narrow_the_interval():
    truths, predictions = generate_masks(0)
    upscaled = ([mask.repeat(9, axis=0) for mask in masks] for masks in (truths, predictions))
    original, larger = (
        get_model(evalsheet.evaluate_masks(*masks))["overall"]["macro_jaccard"]["ci"]
        for masks in ((truths, predictions), upscaled)
    )
    assert larger == pytest.approx(original)


@pytest.mark.parametrize("save_mask", [save_grey, save_palette, save_tiff, save_fortran_floats])
def test_each_file_format_gives_the_same_labels(save_mask, tmp_path):
    truths, predictions = generate_masks(1, image_count=3)
    predicted = save_masks(tmp_path / "predicted", predictions, save_mask)
    (predicted / "Thumbs.db").touch()
    (predicted / "._image_0.png").touch()
    result = evalsheet.read(predicted, truth=save_masks(tmp_path / "truth", truths))
    assert get_miou(result) == compute_miou(truths, predictions)


def test_colours_are_labels_that_can_be_named(tmp_path):
    truths, predictions = generate_masks(2, image_count=3)
    predicted = save_masks(tmp_path / "predicted", predictions, save_colours)
    truth = save_masks(tmp_path / "truth", truths, save_colours)
    result = evalsheet.read(predicted, truth=truth, labels="#000000=sky,#804080=road,#FF00FF=car,#0080ff=sea")
    assert get_model(result)["per_class"]["road"]["support"] == (flatten_masks(truths) == 1).sum()
    assert get_miou(result) == compute_miou(truths, predictions)


def test_tiff_pages_are_one_volume(tmp_path):
    truth, prediction = np.random.default_rng(3).integers(3, size=(2, 4, 6, 5), dtype=np.uint8)
    first_page, *other_pages = map(Image.fromarray, truth)
    first_page.save(tmp_path / "truth.tif", append_images=other_pages, save_all=True)
    model = get_model(evalsheet.evaluate_masks([tmp_path / "truth.tif"], [prediction]))
    assert model["overall"]["macro_jaccard"]["value"] == compute_miou([truth], [prediction])
    assert (model["design"]["clusters"], model["overall"]["macro_jaccard"]["ci"]) == (1, None)


def test_255_and_1_are_both_the_foreground_of_binary_masks(tmp_path):
    truths, predictions = ([mask % 2 for mask in masks] for masks in generate_masks(4))
    result = read_masks(tmp_path, [mask * 255 for mask in truths], predictions)
    assert get_model(result)["positive"] == "255"
    assert get_miou(result) == compute_miou(truths, predictions)


def test_background_is_excluded_from_the_mean_and_the_report_says_so():
    truths, predictions = generate_masks(5)
    result = evalsheet.evaluate_masks(truths, predictions, background=0)
    assert get_miou(result) == compute_miou(truths, predictions, labels=[1, 2, 3])
    assert "excluding the background" in result._repr_html_()


def test_predicted_void_is_an_error_and_not_a_class():
    truths, predictions = generate_masks(6)
    truths[0][0], predictions[1][0] = 255, 255
    result = evalsheet.evaluate_masks(truths, predictions, ignore=255)
    truths[0], predictions[0] = truths[0][1:], predictions[0][1:]
    assert get_miou(result) == compute_miou(truths, predictions, labels=range(4))


def test_models_are_paired_by_image():
    truths, first = generate_masks(7)
    rng = np.random.default_rng(7)
    second = [np.where(rng.random(a.shape) < 0.2, a, b) for a, b in zip(truths, first, strict=True)]
    result = evalsheet.evaluate_masks(
        truths, {"v1.0": first, "v1.1": second}, rank_by="image_dice[0]", require="miou>=0.99"
    )
    data = result.to_dict()
    assert [(model["name"], model["rank"]) for model in data["models"]] == [("v1.0", 2), ("v1.1", 1)]
    assert data["models"][0]["requirements"][0]["value"] == compute_miou(truths, first)
    differences = [
        metrics.f1_score(truth.ravel() == 0, b.ravel() == 0)
        - metrics.f1_score(truth.ravel() == 0, a.ravel() == 0)
        for truth, a, b in zip(truths, first, second, strict=True)
    ]
    test = result._analysis.comparisons[0].tests[-1]
    assert test.difference.standard_error == pytest.approx(stats.sem(differences))


ZEROS = np.zeros((4, 6), np.uint8)
STRIPES = ZEROS + np.arange(6, dtype=np.uint8) % 3


@pytest.mark.parametrize(
    ("y_true", "y_pred", "options", "message"),
    [
        ([ZEROS], [ZEROS.T], {}, "y_pred[0]: the mask has the shape (6, 4), but y_true[0] has (4, 6)"),
        ([ZEROS, ZEROS], [ZEROS], {}, "y_pred: there are only 1 masks"),
        ([ZEROS], [ZEROS + 0.25], {}, "contains 0.25; expected integer labels"),
        ([ZEROS], [ZEROS + np.nan], {}, "contains nan"),
        ([STRIPES % 2], [np.arange(24).reshape(4, 6)], {}, "the true masks are binary"),
        ([np.where(STRIPES == 2, 255, STRIPES)], [STRIPES % 2], {}, "ignore=255"),
        ([ZEROS], [ZEROS], {"ignore": 0}, "excludes every pixel"),
        ([ZEROS], [ZEROS], {"by": "site"}, "by= does not apply"),
        ([[0, 1], [1, 0]], [[0, 1], [1, 0]], {}, "has 1 dimensions"),
        ([], [], {}, "there are no masks"),
    ],
)
def test_invalid_arrays_are_refused(y_true, y_pred, options, message):
    with pytest.raises(evalsheet.InputError, match=re.escape(message)):
        evalsheet.evaluate_masks(y_true, y_pred, **options)


@pytest.mark.parametrize(
    ("file_name", "image_format", "message"),
    [
        ("image_0.jpg", "JPEG", "image_0.jpg: the mask is a JPEG"),
        ("image_0.png", "JPEG", "image_0.png: the mask is a JPEG"),
        ("image_0.npy", "PNG", "image_0.npy: can't decode"),
        ("image_0_pred.png", "PNG", "'image_0_pred.png'"),
    ],
)
def test_invalid_files_are_refused_by_name(file_name, image_format, message, tmp_path):
    predicted = save_masks(tmp_path / "predicted", [])
    Image.fromarray(ZEROS).save(predicted / file_name, image_format)
    with pytest.raises(evalsheet.InputError, match=re.escape(message)):
        evalsheet.read(predicted, truth=save_masks(tmp_path / "truth", [ZEROS]))


def test_oversized_image_is_refused_before_decoding(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_IMAGE_PIXELS", 23)
    monkeypatch.setattr(decoding, "_decode_page", pytest.fail)
    with pytest.raises(evalsheet.InputError, match="exceeds the limit of 23 pixels"):
        read_masks(tmp_path, [ZEROS], [ZEROS])


def test_images_option_shows_the_worst_image_and_names_a_missing_picture(tmp_path):
    truths = [STRIPES] * 3
    pictures = save_masks(tmp_path / "pictures", truths[:2], save_colours)
    result = read_masks(tmp_path, truths, [STRIPES, np.minimum(STRIPES, 1), ZEROS], images=str(pictures))
    page = result.save(tmp_path / "report.html", lang="en").read_text("utf-8")
    assert list(dict.fromkeys(re.findall(r"(image_\d): ground truth", page))) == ["image_2", "image_1"]
    assert "No picture was found for “image_2”" in page
    assert str(tmp_path) not in page


def test_images_directory_must_be_under_the_results_or_the_project(tmp_path):
    results = tmp_path / "results"
    results.mkdir()
    pictures = save_masks(tmp_path / "pictures", [STRIPES], save_colours)
    truth, predicted = save_masks(results / "truth", [STRIPES]), save_masks(results / "predicted", [ZEROS])
    (results / "link").symlink_to(pictures)
    for directory in (pictures, results / ".." / "pictures", results / "link"):
        with pytest.raises(evalsheet.InputError, match="images= is under neither"):
            evalsheet.read(predicted, truth=truth, images=str(directory))

    project = (
        'format_version = 1\ninput = "results/predicted"\ntruth = "results/truth"\nimages = "pictures"\n'
    )
    (tmp_path / "evalsheet.toml").write_text(project)
    process = run_command("build", "--lang", "en", "--format", "md", cwd=tmp_path)
    assert process.returncode == 0, process.stderr


def test_handout_leads_with_miou_and_notices_count_pixels(tmp_path):
    truths, predictions = generate_masks(0)
    truth, predicted = save_masks(tmp_path / "truth", truths), save_masks(tmp_path / "predicted", predictions)
    options = ["--ignore", "3", "--lang", "en", "--format", "handout", "-o", tmp_path / "out"]
    process = run_command("build", predicted, "--truth", truth, *options)
    y_true, y_pred = flatten_masks(truths), flatten_masks(predictions)
    is_scored = y_true != 3
    assert f"leaves out {np.sum(~is_scored)} pixels" in process.stderr

    y_true, y_pred = y_true[is_scored], y_pred[is_scored]
    mean_iou = metrics.jaccard_score(y_true, y_pred, labels=[0, 1, 2], average="macro")
    [handout] = (tmp_path / "out").rglob("*.pdf")
    text = extract_pdf_text(handout)
    assert "mIoU" in text
    assert text.index(f"{mean_iou:.1%}") < text.index(f"{np.mean(y_true == y_pred):.1%}")
