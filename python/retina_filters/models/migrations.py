"""Brings the settings of every earlier model file to today's format."""

from typing import Any

MODEL_FORMAT = 3


def migrated(settings: dict[str, Any]) -> dict[str, Any]:
    version = settings["format_version"]
    if version not in range(1, MODEL_FORMAT + 1):
        raise ValueError(
            f"it has format version {version}, and this release reads "
            f"up to version {MODEL_FORMAT}; upgrade retina_filters"
        )
    if settings["method"] != "unet":
        return settings
    kind = settings["preparation"]["kind"]
    if version < 2 and kind == "colour":
        settings["preparation"]["coarseness_input"] = False
    if version < 3:
        settings |= {"task": "vessels", "outputs": ["vessel"], "adaptive": False, "bridging": None}
        settings["recipe"]["architecture"] = "paper" if kind == "paper" else "residual"
    return settings
