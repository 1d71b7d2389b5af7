"""Opens the presentation that lends its master, and saves it reproducibly."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pptx
from pptx.exc import PackageNotFoundError
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.opc.packuri import CONTENT_TYPES_URI, PACKAGE_URI
from pptx.opc.serialized import _ContentTypesItem
from pptx.util import Pt

from ...config.metadata import IMAGE_MEDIA_TYPES
from ...errors import InputError
from ...figures.images import EncodedImage, strip_image_metadata
from ..archive import build_zip_archive

_SLIDE_SIZE = (Pt(960), Pt(540))
_TIMESTAMP = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")


def open_presentation(template_path: Path | None) -> Any:
    """Return a presentation without slides: the project's template, or else a plain one of 16:9."""
    if template_path is None:
        presentation: Any = pptx.Presentation()
        ratio = _SLIDE_SIZE[0] / presentation.slide_width
        presentation.slide_width, presentation.slide_height = _SLIDE_SIZE
        for owner in (presentation.slide_master, *presentation.slide_layouts):
            for transform in owner._element.xpath(".//p:sp//a:xfrm"):
                transform.x, transform.cx = round(transform.x * ratio), round(transform.cx * ratio)
        theme = presentation.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        # Every system has Arial or a font with its widths, so lines break in the same places.
        theme._blob = theme.blob.replace(b'typeface="Calibri"', b'typeface="Arial"')
        return presentation
    try:
        presentation = pptx.Presentation(io.BytesIO(template_path.read_bytes()))
    except zipfile.BadZipFile, PackageNotFoundError, KeyError, ValueError, SyntaxError:
        raise InputError(str(template_path), "this isn't a PowerPoint file.", "Save it as .pptx.") from None
    slide_ids = presentation.slides._sldIdLst
    for slide_id in list(slide_ids):
        presentation.part.drop_rel(slide_id.rId)
        slide_ids.remove(slide_id)
    # The list of sections and the thumbnail describe the slides that were removed.
    for extension in presentation.element.xpath("p:extLst/p:ext[*[local-name()='sectionLst']]"):
        extension.getparent().remove(extension)
    package = presentation.part.package
    for relationship in list(package._rels.values()):
        if relationship.reltype.endswith("/thumbnail"):
            package.drop_rel(relationship.rId)
    for part in package.iter_parts():
        if part.content_type in IMAGE_MEDIA_TYPES.values():
            location = f"{template_path}, {part.partname.membername}"
            image = EncodedImage(part.blob, part.content_type)
            part._blob = strip_image_metadata(image, location, apply_orientation=False).data
    return presentation


def save_presentation(presentation: Any) -> bytes:
    """Return the file of `presentation`. python-pptx's own `save` stamps it with the current time."""
    return build_zip_archive(_iter_entries(presentation.part.package))


def _iter_entries(package: Any) -> Iterator[tuple[str, bytes]]:
    parts = list(package.iter_parts())
    yield CONTENT_TYPES_URI.membername, serialize_part_xml(_ContentTypesItem.xml_for(parts))
    yield PACKAGE_URI.rels_uri.membername, package._rels.xml
    for part in parts:
        name = part.partname.membername
        yield name, _remove_timestamps(part.blob) if name.endswith(".xlsx") else part.blob
        if part.rels:
            yield part.partname.rels_uri.membername, part.rels.xml


def _remove_timestamps(workbook: bytes) -> bytes:
    """Return a chart's `workbook` with a fixed creation time."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["docProps/core.xml"] = _TIMESTAMP.sub(b"1980-01-01T00:00:00Z", files["docProps/core.xml"])
    return build_zip_archive(files.items())
