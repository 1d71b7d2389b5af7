"""Reproducible ZIP archives."""

import io
import zipfile
from collections.abc import Iterable

_COMPRESSED_SUFFIXES = (".png", ".jpg")


def build_zip_archive(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Return a ZIP archive of (path, data) pairs. Every entry has ZipInfo's default timestamp of 1980."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in files:
            compression = zipfile.ZIP_STORED if path.endswith(_COMPRESSED_SUFFIXES) else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(path), data, compression)
    return buffer.getvalue()
