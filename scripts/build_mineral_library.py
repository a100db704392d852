"""Rebuild the shipped mineral library, models/minerals/usgs.npz.

    ORELIGHT_REFERENCE_DATA=FOLDER python scripts/build_mineral_library.py

FOLDER holds data/usgs_library/usgs_library.csv.gz, a table of the USGS Spectral Library Version 7.
"""

import csv
import gzip
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.arrays import Floats
from models.minerals.colour import LEVELS_NM, is_leaf
from models.minerals.library import (
    GROUPS,
    NOT_ROCK,
    OTHER,
    SHIPPED_PATH,
    Library,
    Reference,
    build,
    save,
)
from models.minerals.resampling import resample
from models.minerals.scalars import WATER_BAND_NM, WET_INDEX, depth_below_chord, levels

CREDIT = (
    "Derived from the USGS Spectral Library Version 7 (Kokaly and others, 2017, "
    "https://doi.org/10.3133/ds1035), which is in the US public domain."
)
# The first words of the USGS names in each group.
MEMBERS = {
    "kaolin": "kaolinite dickite nacrite halloysite endellite",
    "white_mica": "muscovite illite paragonite lepidolite",
    "smectite": "montmorillonite nontronite saponite hectorite beidellite sauconite",
    "chlorite": "chlorite clinochlore prochlorite thuringite",
    "dark_mica": "biotite phlogopite annite siderophyllite",
    "amphibole": "actinolite tremolite hornblende anthophyllite cummingtonite glaucophane "
    "riebeckite richterite smaragdite uralite nephrite amphibole",
    "serpentine": "serpentine antigorite lizardite chrysotile",
    "epidote": "epidote zoisite clinozoisiteepidote",
    "carbonate": "calcite dolomite siderite aragonite rhodochrosite magnesite+hydromag",
    "sulphate": "alunite jarosite gypsum bassanite",
    "other_aloh": "pyrophyllite diaspore gibbsite topaz prehnite palygorskite",
    "other_mgoh": "talc brucite sepiolite",
    "copper": "malachite azurite chrysocolla",
}
GROUP_OF = {material: group for group, names in MEMBERS.items() for material in names.split()}
USUAL_NAMES = {
    "endellite": "halloysite",
    "lepidolite": "white mica",  # Its spectrum is muscovite's, and its name would claim lithium.
    "clinochlore": "chlorite",
    "prochlorite": "chlorite",
    "thuringite": "chlorite",
    "annite": "biotite",
    "siderophyllite": "biotite",
    "smaragdite": "actinolite",
    "uralite": "actinolite",
    "nephrite": "actinolite",
    "clinozoisiteepidote": "clinozoisite",
    "magnesite+hydromag": "magnesite",
}
# Minerals with bands of their own that fit no group. They are kept so as not to be misnamed.
UNGROUPED = (
    "tourmaline elbaite buddingtonite datolite axinite vesuvianite dumortierite zunyite pectolite "
    "colemanite howlite ulexite pinnoite tincalconite trona opal chalcedony analcime natrolite "
    "scolecite stilbite heulandite clinoptilolite laumontite mordenite beryl"
)
MADE_THINGS = {
    "wood": "cedar particle plywood wood",
    "card or cloth": "cardboard burlap terrycloth",
    "plastic": "plastic nylon polyester fiberglass",
}
THING_OF = {material: name for name, names in MADE_THINGS.items() for material in names.split()}
# Specimens whose spectra are ruled by another mineral, such as talc or serpentine, or by none.
IMPURE = ("anthophyllite HS286", "cummingtonite HS294", "nephrite HS296", "richterite HS336")
# Scenes with soil or a mineral in them, which would claim real rock.
MIXED_SCENES = ("rangeland", "antigorite+.33drygrass")
SOLID_PATH, SOLID_SURFACE = 15, 0.08


@dataclass(frozen=True, eq=False)
class Spectrum:
    id: str
    chapter: str
    material: str
    reflectance: Floats

    @property
    def specimen(self) -> str:
        return specimen_of(self.id)


def specimen_of(usgs_id: str) -> str:
    """The sample number, which one specimen keeps across grain sizes and instruments."""
    material, second, *_ = usgs_id.split("_")
    number = re.search(r"_([A-Za-z]+-?[A-Z]?\d+)", usgs_id)
    return f"{material.lower()} {number[1].upper() if number else second}"


def read_usgs(folder: Path) -> tuple[Floats, list[Spectrum]]:
    with gzip.open(folder / "data/usgs_library/usgs_library.csv.gz", "rt") as file:
        header, *rows = csv.reader(file)
    return np.array(header[5:], dtype=float), [
        Spectrum(row[0], row[1], row[2].lower(), np.array([c or "nan" for c in row[5:]], float))
        for row in rows
    ]


def name_and_group(spectrum: Spectrum) -> tuple[str, str] | None:
    material = spectrum.material
    if material in GROUP_OF:
        return USUAL_NAMES.get(material, material), GROUP_OF[material]
    if material in UNGROUPED.split():
        return material, OTHER
    if material in THING_OF:
        return THING_OF[material], NOT_ROCK
    if spectrum.chapter == "vegetation" and material not in MIXED_SCENES:
        return "a plant", NOT_ROCK
    return None


def as_solid_rock(reflectance: Floats) -> Floats:
    """Light goes further in rock than in powder, so weak bands grow and strong ones flatten.

    Kubelka and Munk's absorption is multiplied, and the surface adds its own reflection.
    """
    powder = reflectance / max(1.0, np.nanmax(reflectance))
    absorption = SOLID_PATH * (1 - powder) ** 2 / (2 * powder)
    inside = 1 + absorption - np.sqrt(absorption**2 + 2 * absorption)
    return SOLID_SURFACE + (1 - SOLID_SURFACE) * inside


def is_fresh(wavelengths_nm: Floats, reflectance: Floats) -> bool:
    """A fresh plant's infrared is that of water, so it would claim wet rock. Colour tells it."""
    level = levels(resample(wavelengths_nm, reflectance), (*LEVELS_NM, *WATER_BAND_NM))
    return bool(is_leaf(level)[0] or depth_below_chord(level, *WATER_BAND_NM)[0] > WET_INDEX)


def library_of(wavelengths_nm: Floats, spectra: list[Spectrum]) -> Library:
    infrared = (wavelengths_nm > 1300) & (wavelengths_nm < 2470)
    references, solids = [], {}
    for spectrum in spectra:
        named, values = name_and_group(spectrum), spectrum.reflectance
        if not named or spectrum.specimen in IMPURE or np.isnan(values[infrared]).any():
            continue
        if spectrum.chapter == "vegetation" and is_fresh(wavelengths_nm, values):
            continue
        references.append(Reference(*named, wavelengths_nm, values, f"USGS {spectrum.id}"))
        if named[1] in GROUPS and np.nanmin(values) > 0:
            source = f"USGS {spectrum.id}, modelled as solid rock"
            solid = Reference(*named, wavelengths_nm, as_solid_rock(values), source)
            solids[spectrum.specimen] = solid
    return build([*references, *solids.values()])


def main() -> None:
    folder = os.environ.get("ORELIGHT_REFERENCE_DATA") or sys.exit(__doc__)
    library = library_of(*read_usgs(Path(folder)))
    save(library, CREDIT, SHIPPED_PATH)
    print(f"Wrote {len(library.names)} spectra, {SHIPPED_PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
