"""A methods paragraph for a paper. A sentence stands only if the folder bears it out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from retina_filters import __version__
from retina_filters.cohort.record import Record
from retina_filters.cohort.table import Row
from retina_filters.files.content import sha256_of
from retina_filters.measurement.traits import TRAITS_VERSION
from retina_filters.models.loading import model_path
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.report.traits import values_in

# A sentence cites one as {key}.
REFERENCES = {
    "dharmawan": "Dharmawan, Li, Ng and Rahardja. A New Hybrid Algorithm for Retinal Vessels "
    "Segmentation on Fundus Images. IEEE Access, 2019.",
    "hrf": "Budai, Bock, Maier, Hornegger and Michelson. Int. J. Biomedical Imaging, 2013.",
    "chase": "Fraz et al. IEEE TBME 59(9), 2012.",
    "fives": "Jin et al. Scientific Data 9:475, 2022.",
    "idrid": "Porwal et al. Data 3(3):25, 2018.",
    "knudtson": "Knudtson et al., 2003.",
}
LABELLED = "labelled photographs of HRF {hrf}, CHASE_DB1 {chase} and FIVES {fives}"
TRAINED_ON = {
    "unet": f"{LABELLED}, and model-labelled ones of IDRiD {{idrid}}",
    "svm": LABELLED,
    LANDMARK_TASK: "labels from IDRiD {idrid} and HRF {hrf}, and on model-labelled photographs",
    ARTERY_TASK: "model-labelled photographs of HRF {hrf} and other sets",
}
# By the method's name in run.json: its description, and the kind of its model.
SEGMENTERS = {
    "UNet": ("a U-Net", "unet"),
    "KMeans": ("k-means clustering of a filter's response", ""),
    "FuzzyCMeans": ("fuzzy c-means clustering of a filter's response", ""),
    "Svm": ("a support vector machine", "svm"),
    "KMeansSvm": ("k-means clustering of a filter's response and a support vector machine", "svm"),
}
NOT_OPTIONS = ("command", "method", "model_sha256")
NOT_OK = {
    "rejected": "rejected as not measurable",
    "failed": "that could not be processed",
    "missing": "no longer on disk",
    "pending": "not yet processed",
    "excluded": "taken out of the study's list",
}
# By the column whose values show that a trait was measured.
DEFINITIONS = {
    "density": "Density is the share of the field of view that is vessel.",
    "fractal_dimension": "The fractal dimension is the correlation dimension of the vessel mask.",
    "calibre_px": "Calibre is the length-weighted interquartile mean width of the major vessels.",
    "tortuosity": "Tortuosity is the length-weighted interquartile mean of arc over chord, for "
    "arcs of 6% of the field's diameter along the widest vessels.",
    "crae_px": "The central retinal artery and vein equivalents (CRAE and CRVE) were computed "
    "after Knudtson et al. {knudtson}, from the six widest arteries and veins (or from four or "
    "five, where no more were found) 0.5 to 1 disc diameter from the disc's margin; AVR is their "
    "ratio.",
}
WIDTH_SOURCES = {
    "photograph": "fitted to the photograph's profile across the vessel (full width at half depth)",
    "mask": "taken from the mask",
}
PIXEL_SIZE_SOURCES = {"given": "supplied", "dicom": "read from DICOM tags"}
HASH_DIGITS = 12


class Methods(NamedTuple):
    paragraph: str
    references: list[str]


def describe_methods(record: Record, rows: Sequence[Row]) -> Methods:
    ok = [row for row in rows if row["status"] == "ok"]
    sentences = _inclusion(record, rows, ok)
    if record["settings"]["command"] == "enhance":
        sentences.append(
            "Vessels were enhanced by CLAHE and a bank of Dolph-Chebyshev matched filters, after "
            f"Dharmawan et al. {{dharmawan}}{_options(record['settings'])}."
        )
    else:
        sentences += [*_vessels(record, ok), *_anatomy(record, ok), *_traits(record, ok)]
    text = " ".join(sentences)
    cited = sorted(
        (key for key in REFERENCES if f"{{{key}}}" in text), key=lambda key: text.find(f"{{{key}}}")
    )
    for number, key in enumerate(cited, 1):
        text = text.replace(f"{{{key}}}", f"[{number}]")
    return Methods(text, [REFERENCES[key] for key in cited])


def _inclusion(record: Record, rows: Sequence[Row], ok: Sequence[Row]) -> list[str]:
    statuses = Counter(row["status"] for row in rows)
    left_out = [f"{statuses[name]:,} {words}" for name, words in NOT_OK.items() if statuses[name]]
    flagged = sum(bool(row["flags"]) for row in ok)
    sentences = [
        f"Images were processed with retina_filters {record['release']}.",
        f"Of {_counted(len(rows), 'image')}, we included {len(ok):,}"
        + (f" ({flagged:,} flagged as doubtful by the software)" if flagged else "")
        + (f", and left out {_listed(left_out)}." if left_out else "."),
    ]
    if alone := sum("no_photograph" in row["flags"].split() for row in ok):
        sentences.append(f"For {_counted(alone, 'mask')} there was no photograph.")
    return sentences


def _vessels(record: Record, ok: Sequence[Row]) -> list[str]:
    settings, sentences = record["settings"], []
    if any(row["mask_source"] == "model" for row in ok):
        method, kind = SEGMENTERS.get(settings["method"], (settings["method"], ""))
        model = _model(kind, settings["model_sha256"]) if kind else ""
        sentences.append(f"Vessels were segmented by {method}{model}{_options(settings)}.")
    return sentences + _not_the_models(ok, "mask_source", "The vessel mask")


def _anatomy(record: Record, ok: Sequence[Row]) -> list[str]:
    models, sentences = record["anatomy_models"], []
    if not any(row.get("av_source") for row in ok):
        return []
    of_the_model = [row for row in ok if row.get("disc_source") == "model"]
    found_foveas = [row for row in ok if row.get("fovea_source") != "given"]
    landmarks = ["the optic disc"] if _is_measured(of_the_model, "disc_diameter_px") else []
    landmarks += ["the fovea"] if _is_measured(found_foveas, "fovea_row") else []
    if landmarks:
        model = _model(LANDMARK_TASK, models[LANDMARK_TASK])
        sentences.append(f"A network{model} located {_listed(landmarks)}.")
    if any(row.get("av_source") == "model" and (row["artery_density"] or 0) > 0 for row in ok):
        model = _model(ARTERY_TASK, models[ARTERY_TASK])
        sentences.append(f"Arteries and veins were told apart by a network{model}.")
    sentences += _not_the_models(ok, "disc_source", "The disc's mask")
    sentences += _not_the_models(ok, "fovea_source", "The fovea's place")
    return sentences + _not_the_models(ok, "av_source", "The map of arteries and veins")


def _traits(record: Record, ok: Sequence[Row]) -> list[str]:
    if record["traits_version"] != TRAITS_VERSION:
        return [f"The traits follow that release's definitions, not those of {__version__}."]
    sentences = [words for name, words in DEFINITIONS.items() if _is_measured(ok, name)]
    if widths := _by_source(ok, "width_source", WIDTH_SOURCES):
        sentences.append(f"Widths were {widths}.")
    sizes = values_in(ok, "pixel_size_um")
    if (sizes := sizes[np.isfinite(sizes)]).size:
        span = " to ".join(dict.fromkeys(f"{size:g}" for size in (sizes.min(), sizes.max())))
        sources = _by_source(ok, "pixel_size_source", PIXEL_SIZE_SOURCES)
        sentences.append(f"Metric units rest on a pixel size of {span} µm, {sources}.")
    elif sentences:
        sentences.append("No pixel size was known, so lengths are in pixels.")
    return sentences


def _model(kind: str, sha256: str) -> str:
    """We know what a model learnt from only if it is the one that this release ships."""
    if sha256 != sha256_of(str(model_path(None, kind))):
        return f" (model file with SHA-256 {sha256[:HASH_DIGITS]})"
    return f" (shipped model, SHA-256 {sha256[:HASH_DIGITS]}, trained on {TRAINED_ON[kind]})"


def _options(settings: dict[str, Any]) -> str:
    chosen = [
        name.replace("_", " ") + ("" if value is True else f" set to {value}")
        for name, value in settings.items()
        if name not in NOT_OPTIONS and value is not None and value is not False
    ]
    return f", with {_listed(chosen)}" if chosen else ""


def _not_the_models(ok: Sequence[Row], column: str, thing: str) -> list[str]:
    origins = {"given": "supplied from another source", "edited": "edited afterwards"}
    return [f"{thing} was {found}."] if (found := _by_source(ok, column, origins)) else []


def _by_source(ok: Sequence[Row], column: str, words: dict[str, str]) -> str:
    counts = Counter(row.get(column) for row in ok)
    return _listed(
        [f"{words[name]} for {_counted(counts[name], 'image')}" for name in words if counts[name]]
    )


def _is_measured(rows: Sequence[Row], column: str) -> bool:
    return bool(np.isfinite(values_in(rows, column)).any())


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
