"""The published JSON Schemas, under a validator that is not ours."""

import json

import jsonschema
import pytest

from tools._shell import ROOT


@pytest.mark.parametrize("name", ["config", "topology"])
def test_recorded_files_are_valid_and_a_wrong_type_is_not(name):
    schema = json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    files = sorted((ROOT / "tests/fixtures/keys").rglob(f"{name}.json"))
    assert files
    for file in files:
        validator.validate(json.loads(file.read_text()))
    assert not validator.is_valid({"platform": "cpu", "devices": 2, "env": ["XLA_FLAGS"]})
