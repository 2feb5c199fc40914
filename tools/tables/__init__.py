"""Regenerates the per-release tables from the published wheels."""
