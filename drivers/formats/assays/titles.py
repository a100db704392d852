"""What the rows above a certificate's headings say about it."""

import re

from drivers.formats.assays.analytes import about, is_handheld
from drivers.formats.cells import Row
from drivers.formats.header import Header
from drivers.formats.headings import key

_LABELLED = re.compile(
    r"(?:lab(?:oratory)? ?)?(?:certificate(?: of analysis)?|report|job|work ?order|batch"
    r"|certificado|informe)[ _]?(?:number|no|nr|n[°º]|id|ref|reference|code|#)?[\s.:#]+"
    r"(?=[\w./-]*\d)([\w./-]{2,40})(?: |$)",
    re.IGNORECASE,
)
_WITH_STATUS = re.compile(r"([A-Z]{2}\d{8}) - \w+")  # ALS


def certificate_number(titles: list[Row]) -> str:
    for row in titles:
        cells = [cell[:200] for cell in row.filled()[:20]]
        for text in map(" ".join, zip(cells, [*cells[1:], ""], strict=True)):
            if found := _WITH_STATUS.match(text) or _LABELLED.match(text):
                return found[1]
    return ""


def is_preliminary(titles: list[Row]) -> bool:
    return any(re.search(r"\bprelim|- partial", " ".join(row.cells), re.I) for row in titles)


def is_from_handheld(header: Header, titles: list[Row], *names: str) -> bool:
    """Its titles or `names` say so, or it numbers its readings and gives each an error."""
    texts = [*names, *(" ".join(row.filled()) for row in titles)]
    numbered = any(re.fullmatch(r"reading(?:no|number)?", key(text)) for text in header.headings)
    said = any(is_handheld(text) and re.search("xrf|niton", text, re.I) for text in texts)
    if any(is_handheld(text) for column in header.texts for text in column):
        return False  # It compares the two, and its columns say which is which.
    return said or (numbered and "error" in map(about, header.headings))
