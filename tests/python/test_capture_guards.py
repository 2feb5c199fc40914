"""What the capture keeps of Dynamo's guards."""

from capture.parts.dynamo_guards import GuardFilter

TREE = """
+- RootGuardManager
| +- GuardManager: source=L['api_key'], accessed_by=FrameLocalsGuardAccessor(key='api_key')
| | +- EQUALS_MATCH: L['api_key'] == 'planted-key'   # f()  # planted  # train.py:5 in step
| | +- EQUALS_MATCH: L['urls']['https://me:planted-password@host/'] == 3  # train.py:6 in step
| | +- EQUALS_MATCH: L['mode'] == 'greedy'  # train.py:7 in step
"""


def test_guards_keep_their_values_and_no_secret():
    guards = GuardFilter(ir=True)
    kept = guards.tree(TREE).splitlines()
    assert len(kept) == 3 and kept[2] == "EQUALS_MATCH: L['mode'] == 'greedy'"
    assert "planted" not in "".join(kept) and "planted-key" in guards.secrets


def test_a_reason_keeps_its_place_and_not_its_source():
    reason = "0/0: n == 2  # f(n, 'planted')  # train.py:5 in step\nUser stack trace:\n  planted"
    assert GuardFilter(ir=True).reason(reason) == "0/0: n == 2  # train.py:5 in step"
    assert GuardFilter(ir=False).reason(reason) == "0/0: n == 2"
