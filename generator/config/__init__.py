"""The configuration of a build: options, the project file, report metadata and resources."""
