import pytest

from refscope.errors import InputError
from refscope.settings import Settings


@pytest.mark.parametrize(
    ("variable", "text", "reason"),
    [
        ("REFSCOPE_MAX_FILES", "many", "'many' is not a whole number"),
        ("REFSCOPE_MAX_FILES", "-1", "'-1' is not a whole number >= 0"),
        ("REFSCOPE_STORE_REPLICAS", "1.5", "'1.5' is not a whole number"),
        ("REFSCOPE_QUERY_SECONDS", "30s", "'30s' is not a number"),
        ("REFSCOPE_QUERY_SECONDS", "1e999", "Number out of range"),
        ("REFSCOPE_LOG_LEVEL", "loud", "'loud' is not one of debug, info, warning, error"),
    ],
)
def test_a_bad_setting_is_named_with_what_it_takes(variable, text, reason):
    with pytest.raises(InputError) as refusal:
        Settings.from_environment({variable: text})
    assert str(refusal.value) == f"{variable} is not valid: {reason}"
