"""Which analyte a heading names, and what its other words and its method say about it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from drivers.formats.headings import key
from drivers.formats.units import GRADE_UNIT_WORD

_ELEMENTS = (
    "Li Be B C N F Na Mg Al Si P S Cl K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Rb Sr Y Zr "
    "Nb Mo Ru Rh Pd Ag Cd In Sn Sb Te I Cs Ba La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W "
    "Re Os Ir Pt Au Hg Tl Pb Bi Th U"
)
_COMPOUNDS = (
    "SiO2 TiO2 Al2O3 Fe2O3 Fe3O4 FeO MnO MnO2 MgO CaO Na2O K2O P2O5 Cr2O3 V2O5 BaO SrO SO3 SO4 CO2 "
    "CuO NiO ZnO PbO CoO ZrO2 Li2O U3O8 WO3 SnO2 Nb2O5 Ta2O5 Y2O3 MoS2 CaCO3 LOI"
)
_NAMES = {
    "Cu": "copper kupfer cobre cuivre tcu cut cutot cutotal totalcu totcu",
    "Cu_soluble": "cus scu ascu cuas cusol solcu cuox oxcu cusac cuss cuasol",
    "Cu_cyanide": "cucn cncu cuscn cucns",
    "Cu_residual": "cures rescu aicu",
    "Mo": "molybdenum molibdeno mot",
    "S": "sulphur sulfur azufre stot",
    "Fe": "iron hierro fierro fet fetot",
    "Fe2O3": "fe2o3t tfe2o3",
    "Au": "gold oro ouro",
    "Ag": "silver plata",
    "Zn": "zinc",
    "Pb": "lead plomo",
    "Ni": "nickel",
    "Co": "cobalt tco",
    "Co_soluble": "asco",
    "As": "arsenic",
    "C": "carbon",
}
_SYMBOLS = {symbol.lower(): symbol for symbol in f"{_ELEMENTS} {_COMPOUNDS}".split()} | {
    name: symbol for symbol, names in _NAMES.items() for name in names.split()
}


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE)


# The codes are those of ALS, Bureau Veritas and SGS for selective leaches.
_PARTS = {
    "cyanide": _any_of(r"n?a?cn|cns|cyanide|cianuro|cnsol|cu.aa1[367]\w?|lh403|aas73\w?"),
    "residual": _any_of(r"res|resid(?:ual|ue)?|insol(?:uble)?|aa62s"),
    "sulphide": _any_of(r"sul(?:ph|f)ides?|s.ir0(?:7|6a)"),
    "sulphate": _any_of(r"sul(?:ph|f)ates?|s.gra06a?|s.icp16"),
    "soluble": _any_of(
        r"a?sol|solub\w+|leach\w*|lixiv\w+|ox|oxides?|h2so4|sul(?:ph|f)uric|citric|seq\w*|mmi"
        r"|non.?sul\w+|aa0[4-8]\w?|lh40[12]|aas72\w?"
    ),
}
_FULL_DIGEST = _any_of(r"aqua.?regia|(?:4|four|3|three|multi).?acids?|fusion")
_AQUA_REGIA = _any_of(r"aqua.?regia|ar|(?:icp|ms|aa|og)4[1356]\w?|aq[1-3]\d\d|ic[pm]1[24]b")
_HANDHELD = _any_of(r"(?:f?p|hh|field|portable)[ _-]?xrf|hand.?held|portable|niton|vanta|olympus")
_REPEAT = re.compile(r"(?:r|d|rp|rpt|rep|repeat|dup|duplicate|check|chk|re|reassay|rerun)\d?")
_PLAIN = re.compile(
    r"t|tot|total|grade|assay|results?|value|lab|in|best|final|conc|concentration|head|ley"
    r"|ore|og|over|overlimit|ol|calc|wt|by|digest|digestion"
)
_METHOD_WORD = re.compile(
    r".*\d.*|me|icp\w*|ms|oes|oe|aes|es|aas?|xrf|fa|ar|td|ge|go|gc|fus|inaa|ir|leco|grav?|ma|aq"
    r"|hf|st|wdx|edx|fire|titration|als|sgs|bv|acme|actlabs"
)
_ABOUT = {
    "unit": r"units?(?:code|name|ofmeasure)?|resultunits?|uom|einheit|unidad(?:es)?|unite",
    "flag": r"flag|qualifier|qual|q|sign|operator|prefix|modifier",
    "method": r"(?:lab|assay|analysis|analytical)?methods?(?:code|name)?"
    r"|scheme|technique|metodo|methode",
    "certificate": r"certificate|cert|(?:lab)?(?:job|batch)(?:no|number|id)?|workorder",
    "upper": r"uplim|udl|uld|upper|upperlimit",
    "lower": r"detlim|[lm]?dl|lod|lld|lor|lower|detection(?:limit)?",
    "error": r"err(?:or)?(?:\ds)?|sd|stdev|sigma|\d(?:s|sd|σ|sigma)|uncertainty",
    "other": r"status|date|limit|eq|equiv|equivalent|recovery|rec|ratio|pred|predicted|model"
    r"|est|estimated?|visual|cutoff|expected|certified|rpd|diff|difference",
}
_ABOUT_WORD = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _ABOUT.items()))


@dataclass(frozen=True)
class Named:
    """What a heading, or a cell in a column of analytes, names."""

    analyte: str
    method: str = ""
    repeat: bool = False
    sure: bool = True
    """False if it has words that might make it another quantity."""


@lru_cache(maxsize=4096)
def named(text: str) -> Named | None:
    """None where the text names no analyte, or only tells of one, as `Cu error` does."""
    if about(text):
        return None
    symbol, others = _split(text)
    if symbol is None:
        return None
    rest = [word for word in others if not _PLAIN.fullmatch(key(word))]
    # `Cu_AS` is acid soluble, whereas `Cu/As` and `Cu+Zn` are neither of their elements.
    if re.search(r"[a-z] ?[/+:*] ?[a-z]{1,2}\b", GRADE_UNIT_WORD.sub("", text), re.I) and any(
        key(word) in _SYMBOLS for word in rest
    ):
        return None
    unexplained = " ".join(rest)
    for pattern in (*_PARTS.values(), _HANDHELD, _FULL_DIGEST):
        unexplained = pattern.sub(" ", unexplained)
    words = [key(word) for word in unexplained.split()]
    if symbol == "Cu" and {"as", "s", "ac", "acid"} & set(words):
        symbol, words = "Cu_soluble", [w for w in words if w not in ("as", "s", "ac", "acid")]
    repeat = any(map(_REPEAT.fullmatch, words))
    sure = all(_METHOD_WORD.fullmatch(word) or _REPEAT.fullmatch(word) for word in words)
    method = " ".join(word for word in rest if not _REPEAT.fullmatch(key(word)))
    return Named(with_method(symbol, text), method, repeat, sure)


def with_method(analyte: str, method: str) -> str:
    """The analyte, or that part of it which a selective method measures."""
    symbol = analyte.partition("_")[0]
    text = method[:200]
    parts = [part for part, words in _PARTS.items() if words.search(text)]
    if re.search(r"non.?sul", text, re.IGNORECASE):
        parts = ["soluble"]
    elif parts == ["soluble"] and (
        _FULL_DIGEST.search(text) or "_" in analyte or "O" in symbol[1:]
    ):
        parts = []
    return f"{symbol}_{parts[0]}" if parts else analyte


@lru_cache(maxsize=4096)
def about(text: str) -> str | None:
    """What a column holds that is no result: `unit`, `flag`, `method`, `error` and so on."""
    if "±" in text or "+/-" in text:
        return "error"
    found = filter(None, map(_ABOUT_WORD.fullmatch, [key(text), *map(key, _words(text))]))
    return next((match.lastgroup for match in found), None)


@lru_cache(maxsize=4096)
def symbol_in(text: str) -> str | None:
    return _split(text)[0]


def is_partial_digest(method: str) -> bool:
    """Aqua regia, which leaves the metal that silicates hold."""
    return bool(_AQUA_REGIA.search(method[:200]))


def is_handheld(text: str) -> bool:
    return bool(_HANDHELD.search(text[:400]))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", GRADE_UNIT_WORD.sub(" ", text[:200]))


def _split(text: str) -> tuple[str | None, list[str]]:
    """The first symbol in a text, and its other words."""
    words = _words(text)
    for word in words:
        if symbol := _SYMBOLS.get(key(word)):
            if key(word) == "in" and word != words[0]:
                continue
            return symbol, [other for other in words if key(other) != key(word)]
    return None, words
