"""What the report's numbers, pictures and methods say."""

import base64
import html
import re
from pathlib import Path

import numpy as np
import pytest

from helpers.cohorts import erase_rows, table
from retina_filters.cohort.entry import store_results, values_in
from retina_filters.cohort.journal import journal_line, read_journal
from retina_filters.cohort.record import read_record
from retina_filters.files.write import write_image
from retina_filters.report import page as report
from retina_filters.report.groups import MAX_GROUPS, group_rows
from retina_filters.report.methods import SEGMENTERS
from retina_filters.report.pictures import MAX_VIEW_BYTES, data_address
from retina_filters.report.traits import outliers_by_photograph, trait_distributions
from retina_filters.segmentation.methods import METHODS


@pytest.fixture
def page_of(cli):
    def run(*options):
        result = cli("report", "out", *options)
        assert result.exit_code == 0, result.output
        return Path("out/report.html").read_text(encoding="utf-8")

    return run


def methods_in(page):
    return html.unescape(page.partition("<h2>Methods</h2>")[2].partition("</section>")[0])


def rows_of(**columns):
    return [
        {"output": str(index), "status": "ok"} | dict(zip(columns, cells, strict=True))
        for index, cells in enumerate(zip(*columns.values(), strict=True))
    ]


def sizes(cells):
    groups = group_rows(rows_of(arm=cells), "arm").groups
    return [(group.label, len(group.rows)) for group in groups]


def charts(rows, by=None):
    return {one.column.name: one for one in trait_distributions(group_rows(rows, by).groups)}


def test_each_row_is_in_one_group():
    assert sizes(["b", "a ", "a", "", "NA", None, np.nan]) == [
        ("a", 2),
        ("b", 1),
        ("(no value)", 4),
    ]
    assert sizes(["10", "9", "0"]) == [("0", 1), ("9", 1), ("10", 1)]
    assert sizes(range(40)) == [(f"{low} to {low + 9}", 10) for low in (0, 10, 20, 30)]
    pooled = sizes([f"1_{index}" for index in range(30)] + ["1_7"])
    assert (pooled[0], pooled[-1], len(pooled)) == (("1_7", 2), ("(11 other values)", 11), 20)


def test_a_column_is_found_by_its_letters_and_a_namesake_is_pointed_out():
    rows = rows_of(input_status=["case"], **{"Study arm": ["a"]})
    assert group_rows(rows, "study_arm").column == "Study arm"
    assert "input_status" in group_rows(rows, "status").notes[0]
    with pytest.raises(ValueError, match=r"no column 'age'.*Study arm"):
        group_rows(rows, "age")


def test_only_ok_rows_count():
    rows = rows_of(
        arm="aaaaabc",
        status=["ok", "ok", "ok", "ok", "missing", "ok", "rejected"],
        density=[1.0, 2.0, 6.0, np.nan, 99.0, 5.0, 99.0],
    )
    found = charts(rows, "arm")["density"].summaries
    assert [(one.defined, one.undefined, one.quantiles[1:4]) for one in found] == [
        (3, 1, [1.5, 2, 4]),
        (1, 0, [5, 5, 5]),
        (0, 0, []),
    ]


def test_units_are_metric_where_known_and_never_mixed():
    def medians(calibre_um):
        found = charts(rows_of(calibre_px=[10.0, 20.0], calibre_um=calibre_um))
        return {name: one.summaries[0].quantiles[2] for name, one in found.items()}

    assert medians([100.0, 200.0]) == {"calibre_um": 150}
    assert medians([100.0, None]) == {"calibre_um": 100, "calibre_px": 15}
    assert medians([None, None]) == {"calibre_px": 15}


def test_outliers_are_judged_in_their_group_and_the_farthest_is_first():
    values = [*range(100, 140), 300, *range(10), 120, 900]
    found = charts(rows_of(arm="a" * 41 + "b" * 11 + "c", calibre_px=values), "arm")
    ranked = outliers_by_photograph(list(found.values()))
    assert [one.value for (one,) in ranked] == [900, 120, 300]
    assert [one.defined for one in found["calibre_px"].summaries] == [41, 11, 1]


def test_digits_tell_tortuosities_apart():
    assert charts(rows_of(tortuosity=[1.0101, 1.0123]))["tortuosity"].text(1.0112) == "1.01120"


def test_the_page_has_the_tables_medians(segment, page_of, cli):
    Path("m.csv").write_text("file,arm,pixel_size_um\nin/L.bmp,a,9\nin/R.bmp,b,8\nin/b/L.bmp,a,9")
    segment("m.csv")
    page = page_of("--group-by", "arm")
    chart = page.partition('id="calibre_um"')[2].partition("</figure>")[0]
    shown = re.findall(r"<tr><th>(a|b)<td>(\d)\s*<td>([\d.]+)", chart)
    assert [(arm, count) for arm, count, _ in shown] == [("a", "2"), ("b", "1")]
    for arm, _, median in shown:
        values = [float(row["calibre_um"]) for row in table().values() if row["arm"] == arm]
        assert float(median) == pytest.approx(np.median(values), abs=0.06)
    assert 'id="calibre_px"' not in page
    assert "a pixel size of 8 to 9 µm, supplied for 3 images" in methods_in(page)
    assert cli("report", "out", "--group-by", "age").exit_code == 2


def test_every_status_is_shown_and_text_stays_text(segment, page_of):
    Path("in/=bad &amp;.JPG").write_bytes(b"\xff\xd8\xff")
    segment(code=1)
    Path("in/R.bmp").unlink()
    segment(code=1)
    assert "truncated" in table()["'=bad &amp;.JPG"]["reason"]
    page = page_of()
    assert page_of() == page
    assert "=bad &amp;amp;.JPG" in page
    assert "<b>1</b> failed; <b>1</b> missing" in page
    assert page.count('data-view="Photograph"') == 2
    assert "included 2" in methods_in(page)
    assert "left out 1 that could not be processed and 1 no longer on disk" in methods_in(page)


def test_no_view_is_drawn_from_a_file_that_changed(segment, page_of):
    segment("in", "--no-overlays")
    erase_rows("out/L.bmp.mask.png")
    Path("in/R.bmp").write_bytes(Path("in/L.bmp").read_bytes())
    page = page_of()
    assert [page.count(f'data-view="{name}"') for name in ("Photograph", "Vessels")] == [2, 1]
    assert page.count("gone or has changed") == 2


def test_the_methods_follow_the_run(segment, page_of):
    segment("in", "--clusters", "4")
    erase_rows("out/L.bmp.mask.png", 100)
    segment("in", "--clusters", "4")
    methods = methods_in(page_of())
    for words in ("k-means", "clusters set to 4", "edited afterwards for 1 image.", "in pixels"):
        assert words in methods
    assert not re.search("U-Net|Knudtson|optic disc|References|µm", methods)
    assert set(SEGMENTERS) == {type(method).__name__ for method in METHODS.values()}


def test_only_the_shipped_model_is_credited_with_its_data(cli, study, ran, page_of):
    assert cli("segment", "in/L.bmp", "--vessels-only", "-o", "out").exit_code == 0
    methods = methods_in(page_of())
    assert re.findall(r"\[(\d)\]", methods) == ["1", "2", "3", "4"]
    assert re.findall(r"<li>(\w+)", methods) == ["Budai", "Fraz", "Jin", "Porwal"]
    record = read_record(Path("out"))
    record["settings"]["model_sha256"] = "ab" * 32
    row = {"status": "ok", "flags": "", "mask_source": "model"}
    theirs = report.describe_methods(record, [row])
    assert "U-Net (model file with SHA-256 abababababab)" in theirs.paragraph
    assert theirs.references == []


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (("measure", "in", "--masks", "first", "--vessels-only"), "another source for 3 images"),
        (("enhance", "in", "--preset", "drive"), "et al. [1], with preset set to drive"),
    ],
)
def test_the_methods_of_other_commands_claim_no_segmentation(segment, cli, page_of, command, words):
    segment(out="first")
    assert cli(*command, "-o", "out").exit_code == 0
    page = page_of()
    assert words in methods_in(page)
    assert "segmented" not in methods_in(page)
    assert page.count("data-view=") == 6


def test_masks_alone_and_a_folder_of_rejects_get_a_page(segment, cli, page_of):
    segment(out="first")
    Path("first/L.bmp.mask.png").rename("vessels.png")
    assert cli("measure", "vessels.png", "-o", "out").exit_code == 0
    methods = methods_in(page_of())
    assert "For 1 mask there was no photograph" in methods
    assert not re.search("network|Density|profile", methods)
    write_image(Path("black.png"), np.zeros((320, 320, 3), np.uint8))
    segment("black.png", out="rejects")
    page = report.render_report(Path("rejects"), "status")
    assert "included 0, and left out 1 rejected" in page
    assert 'id="traits"' not in page


def test_50000_photographs_take_under_10_mb(cli, study, ran, monkeypatch):
    """With the most groups, long names, full galleries, and every picture at its limit."""
    assert cli("segment", "in/L.bmp", "--pixel-size-um", "9", "-o", "out").exit_code == 0
    folder, random = Path("out"), np.random.default_rng(0)
    (entry,) = read_journal(folder).entries.values()
    traits = values_in(entry)
    numbers = [name for name, value in traits.items() if isinstance(value, float)]
    with Path("out/journal.jsonl").open("wb") as file:
        for index, values in enumerate(random.standard_t(3, (50_000, len(numbers))).tolist()):
            traits.update(zip(numbers, values, strict=True))
            traits["status"] = "ok" if index % 101 else "rejected"
            store_results(entry, {}, traits)
            entry["name"] = f"{'x' * 200}{index}"
            entry["stated"] = {"pixel_size_um": 9} if index % 7 else {}
            columns = {"site": f"{'y' * 200}{index % MAX_GROUPS}"}
            entry["listing"] = {"listed_as": "", "columns": columns, "is_excluded": False}
            file.write(journal_line(entry))
    largest = base64.b64encode(bytes(MAX_VIEW_BYTES)).decode()
    monkeypatch.setattr(report, "views_of", lambda *_: dict.fromkeys("abc", largest))
    page = report.write_report(folder, group_by="site").read_bytes()
    assert page.count(b"data-view=") == 3 * sum(report.PICTURES.values())
    assert b"<b>50000</b> photographs" in page
    assert len(page) < 10e6


def test_a_picture_of_noise_keeps_to_its_limit():
    noise = np.random.default_rng(0).integers(0, 256, (600, 600, 3), np.uint8)
    assert len(base64.b64decode(data_address(noise).partition(",")[2])) <= MAX_VIEW_BYTES
