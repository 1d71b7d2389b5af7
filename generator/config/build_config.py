"""What a build produces: its reports, each with inputs, options and metadata."""

from dataclasses import dataclass, field
from pathlib import Path

from .metadata import ReportMetadata
from .options import Options
from .resources import Resources


@dataclass(frozen=True)
class ReportConfig:
    """One report. `slug` is its directory in a site. Data passed from Python has no `inputs`."""

    inputs: tuple[str, ...]
    options: Options
    metadata: ReportMetadata = field(default_factory=ReportMetadata)
    slug: str = ""


@dataclass(frozen=True)
class BuildConfig:
    """All reports of a build. If they have slugs they form a site, which `metadata` describes."""

    reports: tuple[ReportConfig, ...]
    output_directory: Path = Path("report")
    metadata: ReportMetadata = field(default_factory=ReportMetadata)
    project_file: Path | None = None

    @property
    def resources(self) -> Resources:
        """The built-in resources, overridden by those in the project's directory."""
        return Resources(self.project_file.parent if self.project_file else None)
