"""Users' image files, re-encoded without their metadata. Every published image comes from this module."""

import base64
import io
import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes
lazy from xml.etree import ElementTree

lazy from PIL import Image, ImageCms, ImageOps, JpegImagePlugin

from ..caches import cache_per_build
from ..config.metadata import IMAGE_MEDIA_TYPES
from ..errors import InputError

SVG_MEDIA_TYPE = "image/svg+xml"
PNG_MEDIA_TYPE = "image/png"
JPEG_MEDIA_TYPE = "image/jpeg"
_INPUT_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "ICO")
_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")
_JPEG_QUALITY = 85

_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_XLINK_NAMESPACE = "http://www.w3.org/1999/xlink"
# Diagram editors set their labels as XHTML or MathML in a foreignObject.
_RENDERED_NAMESPACES = (_SVG_NAMESPACE, "http://www.w3.org/1999/xhtml", "http://www.w3.org/1998/Math/MathML")
_UNRENDERED_ELEMENTS = ("metadata", "title", "desc", "script")
_ATTRIBUTE_PREFIXES = {"": "", _XLINK_NAMESPACE: "xlink:", "http://www.w3.org/XML/1998/namespace": "xml:"}
# draw.io stores the diagram's source in `content`.
_UNRENDERED_ATTRIBUTE = re.compile(r"content|alt|(?:data|aria)-.*|on.*|xlink:(?!href).*|xml:base")
_CSS_COMMENT_OR_IMPORT = re.compile(
    r"/\*.*?\*/|@import\s+(?:url\([^)]*\)|\"[^\"]*\"|'[^']*')[^;]*;", re.DOTALL
)
_CSS_URL = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*?))\s*\)""", re.IGNORECASE)
_IMAGE_DATA_URI = re.compile(r"data:(im(?:age|g)/[^;,]+)([^,]*),(.*)", re.DOTALL | re.IGNORECASE)


class EncodedImage(NamedTuple):
    """The content of an SVG, PNG or JPEG file."""

    data: bytes
    media_type: str

    def to_data_uri(self) -> str:
        """Return the image as a base64 data URI."""
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


def load_image(path: Path, *, max_size: int | None = None, media_type: str | None = None) -> EncodedImage:
    """Return the image at `path` upright, in sRGB and without metadata.

    Args:
        path: An SVG file or a raster image.
        max_size: For a thumbnail, the maximum width and height of a raster image, in pixels.
        media_type: The encoding of the result. The default is that of the suffix of `path`, or else PNG.

    Raises:
        InputError: The file can't be read or decoded.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(str(path), f"can't read this image ({error.strerror}).", "Check its name.") from None
    media_type = media_type or IMAGE_MEDIA_TYPES.get(path.suffix.lower(), PNG_MEDIA_TYPE)
    # Thumbnails are numerous and their sources large, so they bypass the cache.
    strip_metadata = strip_image_metadata if max_size else _strip_image_metadata_cached
    return strip_metadata(EncodedImage(data, media_type), str(path), max_size=max_size)


def strip_image_metadata(
    image: EncodedImage, location: str, *, max_size: int | None = None, apply_orientation: bool = True
) -> EncodedImage:
    """Return `image` re-encoded as its `media_type`, or raise an InputError that names `location`.

    `apply_orientation` is False for an image whose container stores its own rotation and aspect ratio.
    """
    try:
        if image.media_type == SVG_MEDIA_TYPE:
            return image._replace(data=_strip_svg(image.data, location))
        return image._replace(data=_strip_raster(image, max_size, apply_orientation))
    except Image.DecompressionBombError:
        message = f"the image exceeds the limit of {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels."
        raise InputError(location, message, "Save it at a smaller size.") from None
    # Pillow and ElementTree both report some malformed input as a SyntaxError.
    except OSError, SyntaxError, ValueError, LookupError, EOFError, RecursionError:
        raise InputError(location, "can't decode this image.", "Save it again as PNG.") from None


_strip_image_metadata_cached = cache_per_build(strip_image_metadata)


def _strip_raster(source: EncodedImage, max_size: int | None, apply_orientation: bool) -> bytes:
    """Return a file with only the pixels, the transparency and the resolution of `source`."""
    original = Image.open(io.BytesIO(source.data), formats=_INPUT_FORMATS)
    if max_size:
        original.thumbnail((max_size, max_size))
    image = _convert_to_srgb(ImageOps.exif_transpose(original) if apply_orientation else original.copy())
    save_options: dict[str, Any] = {}
    if not max_size and min(original.info.get("dpi", (0,))) >= 1:
        save_options["dpi"] = original.info["dpi"]

    if source.media_type == JPEG_MEDIA_TYPE:
        image = _flatten_to_rgb(image)
        if isinstance(original, JpegImagePlugin.JpegImageFile) and original.mode == "RGB" and not max_size:
            # The original quantisation tables keep the quality and the file size.
            save_options |= {
                "qtables": original.quantization,
                "subsampling": JpegImagePlugin.get_sampling(original),
            }
        else:
            save_options["quality"] = _JPEG_QUALITY
    elif image.mode not in _PNG_MODES:
        image = image.convert("RGBA")
    # An encoder copies comments and profiles from `info`.
    image.info = {key: value for key, value in image.info.items() if key == "transparency"}
    buffer = io.BytesIO()
    image.save(buffer, "JPEG" if source.media_type == JPEG_MEDIA_TYPE else "PNG", **save_options)
    return buffer.getvalue()


def _convert_to_srgb(image: Image.Image) -> Image.Image:
    """Return `image` with its ICC profile applied. A profile can name a device or its owner."""
    profile = image.info.get("icc_profile")
    if not profile or image.mode not in ("RGB", "RGBA", "CMYK"):
        return image
    output_mode = "RGBA" if image.mode == "RGBA" else "RGB"
    try:
        converted = ImageCms.profileToProfile(
            image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=output_mode
        )
    except ImageCms.PyCMSError:
        # Browsers ignore an invalid profile too.
        return image
    return converted or image


def _flatten_to_rgb(image: Image.Image) -> Image.Image:
    """Return `image` as 8-bit RGB, with white behind any transparency."""
    if image.mode.startswith("I;16"):
        # `convert` would clip the values at 255.
        image = image.convert("I").point(lambda value: value / 256)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _strip_svg(data: bytes, location: str) -> bytes:
    """Return an SVG file with only what is rendered. The parser drops comments and the document type."""
    root = ElementTree.fromstring(data)
    if _split_name(root.tag)[1] != "svg":
        raise ValueError(f"the root element is {root.tag}; expected svg")
    _strip_element(root, "", location)
    root.set("xmlns:xlink", _XLINK_NAMESPACE)

    # An editor derives ids from the names of layers and of imported files.
    reference_text = " ".join(
        text
        for element in root.iter()
        for text in (element.text or "", *(value for name, value in element.items() if name != "id"))
        if not text.startswith("data:")
    )
    # A reference is `#id` or, in the timing of an animation, `id.event`.
    referenced_ids = {
        *re.findall(r"#([^\s\"')]+)", unquote_to_bytes(reference_text).decode(errors="replace")),
        *re.findall(r"#([\w-]+)", reference_text),
        *re.findall(r"(?<![\w-])([\w-]+)\.(?:begin|end)", reference_text),
    }
    for element in root.iter():
        if element.get("id") not in referenced_ids:
            element.attrib.pop("id", None)
    return ElementTree.tostring(root, encoding="unicode").encode()


def _strip_element(element: ElementTree.Element, parent_namespace: str, location: str) -> None:
    """Remove the unrendered attributes and descendants of `element`, and write names without `{uri}`."""
    namespace, element.tag = _split_name(element.tag)
    namespace = namespace or _SVG_NAMESPACE
    attributes = {"xmlns": namespace} if namespace != parent_namespace else {}
    for qualified_name, value in element.items():
        attribute_namespace, local_name = _split_name(qualified_name)
        if attribute_namespace not in _ATTRIBUTE_PREFIXES:
            continue
        name = _ATTRIBUTE_PREFIXES[attribute_namespace] + local_name
        if local_name in ("href", "src"):
            if url := _strip_url(value, location):
                attributes[name] = url
        elif not _UNRENDERED_ATTRIBUTE.fullmatch(name):
            attributes[name] = _strip_css(value, location)
    element.attrib = attributes
    if element.tag == "style":
        element.text = _strip_css(element.text or "", location)

    children: list[ElementTree.Element] = []
    for child in element:
        child_namespace, child_name = _split_name(child.tag)
        if child_namespace in ("", *_RENDERED_NAMESPACES) and child_name not in _UNRENDERED_ELEMENTS:
            _strip_element(child, namespace, location)
            children.append(child)
        elif children:
            children[-1].tail = (children[-1].tail or "") + (child.tail or "")
        else:
            element.text = (element.text or "") + (child.tail or "")
    element[:] = children


def _strip_css(css: str, location: str) -> str:
    """Return `css` without comments, imports and references to other files."""

    def replace_url(match: re.Match[str]) -> str:
        original_url = "".join(match.groups(""))
        url = _strip_url(original_url, location)
        return match[0] if url == original_url else f"url({url})"

    return _CSS_URL.sub(replace_url, _CSS_COMMENT_OR_IMPORT.sub("", css))


def _strip_url(url: str, location: str) -> str:
    """Return `url` with any embedded image stripped. It is empty for a file, which an image can't load."""
    url = url.strip()
    if match := _IMAGE_DATA_URI.fullmatch(url):
        media_type, parameters, payload = match.groups()
        data = unquote_to_bytes(payload)
        image = EncodedImage(
            base64.b64decode(data) if "base64" in parameters else data,
            media_type if media_type in IMAGE_MEDIA_TYPES.values() else PNG_MEDIA_TYPE,
        )
        return strip_image_metadata(image, location).to_data_uri()
    return url if url.startswith(("#", "data:")) else ""


def _split_name(qualified_name: str) -> tuple[str, str]:
    """Return the namespace and the local name in ElementTree's `{uri}name`."""
    namespace, _, local_name = qualified_name.rpartition("}")
    return namespace.removeprefix("{"), local_name
