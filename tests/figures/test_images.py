"""Images lose their metadata and keep their appearance."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from evalsheet import InputError
from evalsheet.figures.images import JPEG_MEDIA_TYPE, load_image

MARKER = "SECRET"
# EXIF 2.32, table 4: how the stored pixels are displayed under each orientation.
DISPLAY_TRANSFORMS = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: np.rot90,
}
PIXELS = np.random.default_rng(0).integers(256, size=(2, 3, 3), dtype=np.uint8).repeat(16, 0).repeat(16, 1)


def encode_photograph(image_format, orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = MARKER
    exif[ExifTags.Base.Orientation] = orientation
    text_chunks = PngImagePlugin.PngInfo()
    text_chunks.add_text("Author", MARKER, zip=True)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes() + MARKER.encode()
    buffer = io.BytesIO()
    Image.fromarray(PIXELS).save(
        buffer,
        image_format,
        exif=exif,
        comment=MARKER,
        xmp=MARKER.encode(),
        pnginfo=text_chunks,
        icc_profile=profile,
        quality=95,
        subsampling=0,
    )
    return buffer.getvalue() + MARKER.encode()


def decode_image(encoded_image):
    image = Image.open(io.BytesIO(encoded_image.data))
    image.load()
    return image


@pytest.mark.parametrize("orientation", DISPLAY_TRANSFORMS)
@pytest.mark.parametrize("image_format", ["JPEG", "PNG"])
def test_raster_image_is_upright_and_has_no_metadata(write_file, image_format, orientation):
    result = load_image(write_file(encode_photograph(image_format, orientation), f"a.{image_format}"))
    image = decode_image(result)
    assert image.format == image_format and MARKER.encode() not in result.data
    assert all(key.startswith(("jfif", "dpi")) for key in image.info)
    np.testing.assert_allclose(np.array(image, float), DISPLAY_TRANSFORMS[orientation](PIXELS), atol=4)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16"])
def test_png_keeps_pixels_and_transparency(tmp_path, mode):
    source = Image.fromarray(PIXELS).convert("L").convert(mode)
    source.save(tmp_path / "a.png", **({"transparency": source.getpixel((0, 0))} if mode == "P" else {}))
    with Image.open(tmp_path / "a.png") as expected:
        assert decode_image(load_image(tmp_path / "a.png")).convert("RGBA").tobytes() == (
            expected.convert("RGBA").tobytes()
        )


def test_thumbnail_is_scaled_and_upright(write_file):
    path = write_file(encode_photograph("TIFF", orientation=1), "a.tif")
    thumbnail = load_image(path, max_size=24, media_type=JPEG_MEDIA_TYPE)
    assert decode_image(thumbnail).size == (24, 16) and MARKER.encode() not in thumbnail.data
    rotated = load_image(write_file(encode_photograph("JPEG", orientation=6), "b.jpg"), max_size=24)
    assert decode_image(rotated).size == (16, 24)


def test_svg_keeps_only_rendered_content(write_file):
    photograph = base64.b64encode(encode_photograph("JPEG")).decode()
    svg = f"""<?xml version="1.0"?><!-- {MARKER} --><!DOCTYPE svg [<!ENTITY editor "urn:{MARKER}">]>
    <svg xmlns="http://www.w3.org/2000/svg" xmlns:e="&editor;" xmlns:xlink="http://www.w3.org/1999/xlink"
      e:docname="/home/{MARKER}/a.svg" content="{MARKER}" viewBox="0 0 9 9"><?editor {MARKER}?>
    <metadata>{MARKER}</metadata><e:view e:path="{MARKER}"/><desc>{MARKER}</desc>
    <style>/* {MARKER} */ #box {{ fill: url(#fade) }} @font-face {{ src: url("/home/{MARKER}.ttf") }}</style>
    <linearGradient id="fade"/><rect id="box" data-name="{MARKER}"/><path id="a.b"/><use xlink:href="#a.b"/>
    <text id="{MARKER}" xml:space="preserve">猫<title>{MARKER}</title> &amp; dog</text>
    <image href="file:///home/{MARKER}.png"/><image href="data:image/jpeg;base64,{photograph}"/></svg>"""
    data = load_image(write_file(svg, "a.svg")).data
    assert MARKER.encode() not in data + base64.b64decode(re.search(b'base64,([^"]+)', data)[1])
    root = ElementTree.fromstring(data)
    assert root.tag == "{http://www.w3.org/2000/svg}svg" and root.attrib == {"viewBox": "0 0 9 9"}
    assert [element.get("id") for element in root.findall("*[@id]")] == ["fade", "box", "a.b"]
    assert root.find("{*}use").attrib == {"{http://www.w3.org/1999/xlink}href": "#a.b"}
    assert root.find("{*}text").text == "猫 & dog"


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("empty.png", b""),
        ("truncated.png", encode_photograph("PNG")[:-60]),
        ("truncated.jpg", encode_photograph("JPEG")[:-60]),
        ("truncated.svg", b"<svg><g>"),
        ("page.svg", b"<html/>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_image_is_refused_by_name(write_file, file_name, content):
    with pytest.raises(InputError, match=f"{file_name}: can't decode"):
        load_image(write_file(content, file_name))
