import io

from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.core import encoding

TEXTS = st.text(st.sampled_from("ab ,;\t\r\n+-~{}1é€ßЖ語😀\x00\x1b"), max_size=60)
CODECS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32-be", "cp1252", "cp932", "iso2022_jp_2"]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(TEXTS, st.sampled_from(CODECS), st.sampled_from([None, "cp1250", "utf-7"]))
def test_a_file_reads_the_same_as_if_chardet_had_been_asked(text, codec, named):
    content = text.encode(codec, "ignore")
    detected = encoding._detected(encoding._sample(io.BytesIO(content)), named, encoding.TEXT_CODE_PAGES)
    assert encoding.decode(content, named) == content.decode(detected, "replace").lstrip("\ufeff")
