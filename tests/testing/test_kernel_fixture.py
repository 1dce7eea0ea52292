"""What the `kernel` fixture says when it has no image. tests/samples has it at work."""

import pytest


@pytest.mark.parametrize(
    ("setting", "complaint"), [("", "it is not set"), ("cfront_kernel = x-*", "no file matches x-")]
)
def test_no_image(pytester, setting, complaint):
    pytester.makeini(f"[pytest]\n{setting}")
    pytester.makepyfile("def test_it(kernel): pass")
    result = pytester.runpytest_inprocess("-p", "cfront.testing.plugin")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([f"*cfront_kernel*{complaint}*"])
