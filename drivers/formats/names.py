"""What a file's name says about its scan."""

import ntpath
import re

# After a hyphen or a space only a padded number is a counter: A-17 is a sample's own name.
_COUNTER = re.compile(r"(?:_R\d{3,}_T\d{3,}|[_.]\d+|[- ]0\d{2,})(?:_moc|_resamp)*$", re.I)
_REPEAT_COUNTER = re.compile(rf"{_COUNTER.pattern}|[-_ ](?:rep|scan)[-_ ]?\d+$", re.I)
_ASD_COUNTER = re.compile(r"\d{5}$")
# The Spectral Geologist numbers its columns, ENVI gives each plot a colour, and ViewSpec adds to a
# file's name what it did to it. Others add the unit.
_DECORATION = re.compile(r"^\d{4,}: ?|~~[\d,]*$|[(\[]%R?[)\]]$")
_FILE = re.compile(r"(.+?\.(?:asd|sig|sed|\d{3}))(?:\.(?:ref|rad|sco|mn|txt|pco))*", re.IGNORECASE)
_PANEL = re.compile(r"(?:^|[-_. ])WR(?:$|[-_. ]|\d{5}$)", re.IGNORECASE)


def base_name(file_name: str) -> str:
    """Without its folders, whichever system's they are."""
    return ntpath.basename(file_name)


def stem(file_name: str) -> str:
    return ntpath.splitext(base_name(file_name))[0]


def suffix(file_name: str) -> str:
    """In lower case, with its dot."""
    return ntpath.splitext(file_name)[1].lower()


def name_order(name: str) -> list[str]:
    """Sorts `a_9` before `a_10`, and `a.sig` before `a - Copy.sig`."""
    name = name.replace(".", "\0")
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def sample_name(file_name: str) -> str:
    """The stem without its repeat counter: `BNL13001_000.sig` is a scan of `BNL13001`."""
    whole, extension = stem(file_name), suffix(file_name)[1:]
    if extension.isdecimal():
        return whole  # Old ASD and GER files have the counter as their extension.
    counter = _ASD_COUNTER if extension == "asd" and _ASD_COUNTER.search(whole) else _COUNTER
    return counter.sub("", whole).rstrip("-_. ") or whole


def spectrum_name(heading: str) -> str:
    """A heading without what a program added: `000001:KD101` and `KD101.asd` are `KD101`."""
    text = _DECORATION.sub("", heading).strip() or heading
    found = _FILE.fullmatch(text[-300:])
    if not found or found[1][-3:].isdecimal():
        return found[1] if found else text
    return stem(found[1])


def repeated_name(heading: str) -> str:
    """Without its counter: `KD10100001.asd` and `KD101_2` are repeats of `KD101`."""
    text = _DECORATION.sub("", heading).strip() or heading
    if found := _FILE.fullmatch(text[-300:]):
        return sample_name(found[1])
    return _REPEAT_COUNTER.sub("", text).rstrip("-_. ") or text


def is_panel(file_name: str) -> bool:
    """Whether the operator saved the white panel as a target, marking its name with `WR`."""
    return bool(_PANEL.search(stem(file_name)))
