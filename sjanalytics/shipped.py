"""Finds the folders that the wheel carries beside the code."""

from pathlib import Path


def shipped(name: str) -> Path:
    """`sql`, `data-samples` or `notebooks`: inside an installed package, else at the top of a checkout."""
    package = Path(__file__).parent
    installed = package / "_shipped"
    return (installed if installed.is_dir() else package.parent) / name
