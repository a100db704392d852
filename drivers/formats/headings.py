"""What a heading means, in its usual spellings. Every reader of tables asks here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from drivers.errors import ChoiceNeededError, FileFormatError
from drivers.formats.units import LENGTH_UNIT

_SAMPLE = r"(?:samples?|samp|smp|specimen|proben?|muestra|amostra|echantillon)"
_NUMBER = r"(?:id|ident|identifier|identification|no|n|nr|num|number|nummer|name|code|tag|ref)"
_HOLE = r"(?:(?:drill|bore|blast)?hole|bh|dh|ddh|sondaje|sondage|furo|pozo|taladro|bohrung|trou)"
_OF = rf"(?:{_SAMPLE}|dh|interval|assay|geol)?(?:depth|m|ft)?"
_GRID = r"(?:collar|mine|local|grid|minegrid|localgrid|utm|mga|amg|nat|orig|best|loc|coord|mid)"
_DATUM = rf"(?:{_GRID}|coordinate|(?:gda|mga|agd|utm|wgs|nad|ahd)\w*)?"
_QC = r"(?:qc|qaqc|qa|control)"

# For each role, its spellings as keys, best first. A unit may follow any of them.
_SPELLINGS = {
    "id": (
        rf"(?:client|field|customer|your){_SAMPLE}{_NUMBER}?",
        rf"{_SAMPLE}{_NUMBER}|idlayeruuid\w*",
        rf"{_SAMPLE}|(?:id|no|n|numero|codigo)(?:de|da)?{_SAMPLE}",
        rf"(?:client|field|customer|your){_NUMBER}|idlayerlocal\w*",
        r"id|name|ident|identifier|(?:spectrum|spectra|scan|file)(?:id|name)?",
        rf"barcode|(?:bag|tag|ticket){_NUMBER}?",
        rf"{_SAMPLE}description",
    ),
    "lab_id": (rf"lab(?:oratory)?(?:{_SAMPLE}{_NUMBER}?|{_NUMBER})",),
    "hole": (
        rf"{_HOLE}(?:id|name)|(?:id|nombre){_HOLE}",
        rf"{_HOLE}{_NUMBER}?|hid",
        rf"(?:collar|well){_NUMBER}|siteid|well|collar",
    ),
    "from": (rf"{_OF}from(?:depth)?|desde|von", rf"{_OF}(?:top|start)|(?:top|start)depth|de"),
    "to": (
        rf"{_OF}to(?:depth)?|hasta|bis",
        rf"{_OF}(?:bottom|base|end)|(?:bottom|base|end)depth|ate",
    ),
    "interval": (r"depth(?:interval|range)|fromto",),
    "depth_unit": (r"(?:depth|length|interval)(?:units?|uom)",),
    "purpose": (rf"purpose|{_QC}(?:type|code|category)?",),
    "type": (rf"{_SAMPLE}?(?:type|category|class|kind)|tipo(?:de)?{_SAMPLE}?",),
    "qc_of": (r"qcof",),
    "standard": (rf"(?:standard|std|crm|referencematerial){_NUMBER}?",),
    "original": (
        rf"(?:duplicate|dup)of|(?:parent|original|orig|primary)(?:{_SAMPLE}{_NUMBER}?|id|no)",
    ),
    "latitude": (rf"(?:gps)?lat(?:itude?)?{_DATUM}|latitudepointwgs84",),
    "longitude": (rf"(?:gps)?(?:lon|lng|long|longitude?){_DATUM}|longitudepointwgs84",),
    "x": (rf"{_GRID}?(?:x|east|easting|este){_DATUM}|{_GRID}e",),
    "y": (rf"{_GRID}?(?:y|north|northing|norte){_DATUM}|{_GRID}n",),
    "z": (rf"{_GRID}?(?:z|rl|elev|elevation|cota){_DATUM}", r"alt|altitude|height"),
    "notes": (r"notes?|comments?|remarks?|observaciones|bemerkung(?:en)?", r"description"),
    "instrument": (rf"(?:instrument|spectrometer)(?:serial)?{_NUMBER}?",),
    "length": (r"(?:max|total|final|hole|eoh)(?:depth|length)|eoh|td|depthmax|length",),
    "depth": (r"at|(?:survey|measured|downhole|station)?depth|md|distance|prof(?:undidad)?",),
    "azimuth": (rf"{_GRID}?(?:az|azi|azm|azim|azimuth?|bearing|brg)(?:true|{_DATUM})",),
    "dip": (rf"{_GRID}?dip|plunge|manteo", r"inc|incl|inclination|inclinacion"),
    "analyte": (
        r"(?:original)?(?:element|analyte|parameter|determinand|elemento|chem)(?:code|name|symbol)?",
    ),
    "value": (
        r"(?:assay|lab|final|numeric|data|qualified|reported|analytical)?"
        r"(?:result|value|resultvalue|valor|resultado|concentration)",
    ),
    "status": (r"(?:assay|result|approval|validation|qc|qaqc)?status",),
    "repeat": (r"(?:repeat|replicate|rep|rpt)(?:no|num|number)?",),
    "source": (r"(?:grade)?source",),
}
_ROLES = [
    (role, rank, re.compile(rf"(?:{spelling})(?:(?:in)?(?:{LENGTH_UNIT}|deg|degrees|dd))?"))
    for role, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings)
]
_AXIS = re.compile(
    r"wave(?!n)|wvl|wl(?:nm|um)?$|lambda|λ|wellenl|longueur|longitudd?eonda"
    r"|(?:nm|um|μm|microns?|(?:nano|micro)met(?:er|re)s?)$"
)


def key(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation."""
    return "".join(
        c for c in unicodedata.normalize("NFKD", heading[:200]).casefold() if c.isalnum()
    )


@lru_cache(maxsize=4096)
def role_of(heading: str) -> tuple[str, int] | None:
    """What the column holds, and how far this spelling is from the best."""
    text = key(heading)
    if not text[:1].isalpha():
        return None
    return next(((role, rank) for role, rank, words in _ROLES if words.fullmatch(text)), None)


def has_role(heading: str, *roles: str) -> bool:
    found = role_of(heading)
    return found is not None and found[0] in roles


def is_axis(heading: str) -> bool:
    """Whether a column holds wavelengths."""
    return bool(_AXIS.match(key(heading)))


def find_column(wanted: str, headings: Sequence[str], option: str = "") -> int:
    """Forgives case and spaces, as long as that leaves one column."""
    for same in (str.strip, lambda text: "".join(text.casefold().split()), key):
        found = [i for i, heading in enumerate(headings) if same(heading) == same(wanted)]
        if len(found) == 1:
            return found[0]
    choices = [heading for heading in headings if heading]
    listed = ", ".join(choices[:80]) or "none"
    message = f"there is no single column {wanted!r}. The columns are: {listed}."
    raise ChoiceNeededError(message, option, choices) if option else FileFormatError(message)


def distinct(headings: Sequence[str]) -> list[str]:
    """Blank and repeated headings gain their position, so that each can be asked for."""
    counts = Counter(headings)
    return [
        f"{heading} column {i}".strip() if not heading or counts[heading] > 1 else heading
        for i, heading in enumerate(headings, start=1)
    ]
