"""What a user paints is what is measured, with the shipped networks."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retina_filters as rf
from helpers.cohorts import BLACK, BLUE, GREEN, RED, WHITE, contents, paint, picture, table, where
from retina_filters.files.write import write_image
from retina_filters.models.loading import model_path

MASK, AV, DISC = (f"out/a.png.{kind}.png" for kind in ("mask", "av", "disc"))
ROWS, COLUMNS = np.indices((470, 470))
UPPER, LOWER = ROWS < 180, ROWS > 300
NEW_VESSEL = (abs(ROWS - 233) < 2) & (abs(COLUMNS - 237) < 22)  # across the fovea


@pytest.fixture
def notes():
    return []


@pytest.fixture
def run(tmp_path, monkeypatch, photo, ran, notes):
    monkeypatch.chdir(tmp_path)
    write_image(Path("in/a.png"), photo)

    def run_cohort(inputs="in", folder="out", **options):
        ran.clear()
        notes.clear()
        return rf.run_cohort(inputs, folder, threads=1, report=notes.append, **options).rows[0]

    return run_cohort


def sources(row):
    return [row[f"{name}_source"] for name in ("mask", "av", "disc")]


def set_aside():
    return list(contents("out/set-aside").values())


def assert_measured_as_it_stands(row):
    assert np.array_equal(picture(AV).any(axis=2), where(MASK, WHITE))
    eye = rf.examine(
        "in/a.png",
        mask=where(MASK, WHITE),
        artery=where(AV, RED),
        vein=where(AV, BLUE),
        disc=where(DISC, WHITE),
    )
    expected = eye.to_dict() | {"mask_source": row["mask_source"]}
    assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_a_vessel_painted_into_the_classes_is_a_vessel(run, ran, notes):
    before, mask = run(), where(MASK, WHITE)
    painted = paint(AV, NEW_VESSEL, RED)
    row = run()
    assert (ran, notes) == ([("a.png", "row")], ["Took in 1 edit(s), to 1 photograph(s)"])
    assert (sources(row), Path(AV).read_bytes()) == (["edited", "edited", "model"], painted)
    assert np.array_equal(where(MASK, WHITE), mask | NEW_VESSEL)
    assert row["artery_density"] > before["artery_density"]
    assert_measured_as_it_stands(row)
    assert (run(), ran, notes) == (pytest.approx(row, nan_ok=True), [], [])


def test_undoing_a_stroke_gives_the_models_row_back(run):
    before, classes = run(), Path(AV).read_bytes()
    paint(AV, NEW_VESSEL, RED)
    run()
    Path(AV).write_bytes(classes)
    assert run() == pytest.approx(before, nan_ok=True)


@pytest.mark.parametrize("path", [MASK, AV])
@pytest.mark.parametrize("black", [BLACK, (35, 31, 32), (30, 30, 30), (64, 64, 64)])
def test_a_vessel_erased_from_either_picture_is_gone(run, path, black):
    run()
    mask = where(MASK, WHITE)
    theirs = paint(path, UPPER, black)
    row = run()
    assert np.array_equal(where(MASK, WHITE), mask & ~UPPER)
    assert_measured_as_it_stands(row)
    assert set_aside() == ([] if black == BLACK else [theirs])


def test_an_eraser_that_leaves_clear_pixels_erases(run):
    run()
    mask = where(MASK, WHITE)
    Image.fromarray(np.dstack([picture(AV), ~UPPER * np.uint8(255)])).save(AV)
    assert_measured_as_it_stands(run())
    assert np.array_equal(where(MASK, WHITE), mask & ~UPPER)


@pytest.mark.parametrize(
    ("paint_colour", "meant"),
    [
        *[(blue, BLUE) for blue in [(0, 162, 232), (68, 114, 196), (0, 32, 96), (153, 217, 234)]],
        *[(red, RED) for red in [(237, 28, 36), (136, 0, 21), (255, 174, 201)]],
        *[(other, GREEN) for other in [(34, 177, 76), (255, 242, 0), (255, 0, 255), WHITE]],
    ],
)
def test_a_stroke_is_read_by_its_nearest_colour(run, paint_colour, meant):
    run()
    vessels = where(MASK, WHITE) & UPPER
    theirs = paint(AV, vessels, paint_colour)
    row = run()
    assert where(AV, meant)[vessels].all()
    assert (sources(row), set_aside()) == (["model", "edited", "model"], [theirs])
    assert_measured_as_it_stands(row)


def test_a_vessel_added_to_the_mask_gets_its_class_from_the_model(run):
    run()
    mask, arteries = where(MASK, WHITE), where(AV, RED)
    paint(MASK, UPPER, BLACK)
    run()
    theirs = paint(AV, mask & LOWER, BLUE)
    run()
    paint(MASK, mask & UPPER, WHITE)
    row = run()
    assert np.array_equal(where(AV, RED) & UPPER, arteries & UPPER)
    assert where(AV, BLUE)[mask & LOWER].all()
    assert (sources(row), set_aside()) == (["model", "edited", "model"], [theirs])


@pytest.mark.parametrize("command", ["segment", "measure"])
def test_edits_to_both_pictures_are_merged(run, notes, command):
    run()
    for erased_from_mask, erased_from_classes in ((ROWS < 100, ROWS > 380), (UPPER, LOWER)):
        expected = where(MASK, WHITE) & ~erased_from_mask & ~erased_from_classes
        theirs = [paint(MASK, erased_from_mask, BLACK), paint(AV, erased_from_classes, BLACK)]
        row = run(command=command)
        assert np.array_equal(where(MASK, WHITE), expected)
        assert set(theirs) <= set(set_aside())
        assert "Took in 2 edit(s)" in notes[-1]
        assert_measured_as_it_stands(row)
    assert len(contents("out/.measured")) == 1


def test_pictures_that_were_only_saved_again_are_the_models(run, notes):
    before = run()
    for path in (MASK, AV, DISC):
        Image.open(path).convert("RGBA").save(path)
    assert (run(), notes) == (pytest.approx(before, nan_ok=True), [])
    paint(MASK, UPPER, BLACK)
    assert (sources(run()), set_aside()) == (["edited", "model", "model"], [])


def test_another_tools_mask_can_replace_ours(run):
    run()
    mask = where(MASK, WHITE) & ~UPPER
    for pixels in (mask.astype(np.uint8), ~mask * np.uint8(255)):
        Image.fromarray(pixels).save(MASK)
        run()
        assert np.array_equal(picture(AV).any(axis=2), mask)


def test_a_new_model_keeps_the_corrected_classes(run):
    run()
    lower = where(MASK, WHITE) & LOWER
    paint(AV, lower, BLUE)
    run()
    row = run(method=rf.UNet(threshold=0.3), redo_masks=True)
    assert np.array_equal(where(MASK, WHITE), rf.segment("in/a.png", threshold=0.3).mask)
    assert sources(row) == ["model", "edited", "model"]
    assert where(AV, BLUE)[lower & where(MASK, WHITE)].all()
    assert_measured_as_it_stands(row)


def test_the_side_and_the_overlay_follow_the_disc(run):
    assert run()["side"] == "left"
    overlay = Path("out/a.png.overlay.jpg")
    Image.open(overlay).save(overlay)
    theirs = overlay.read_bytes()
    write_image(Path(DISC), where(DISC, WHITE)[:, ::-1])
    assert (run()["side"], set_aside()) == ("right", [theirs])
    assert overlay.read_bytes() != theirs


def test_a_probability_map_follows_its_model(run, ran):
    path = Path("out/a.png.probability.png")
    run(probabilities=True)
    first = path.read_bytes()
    paint(MASK, UPPER, BLACK)
    run()
    assert (path.read_bytes(), ran) == (first, [("a.png", "row")])
    run(method=rf.UNet(threshold=0.3), redo_masks=True)
    assert path.read_bytes() != first
    run(method="kmeans", redo_masks=True)
    assert not path.exists()


@pytest.mark.parametrize(
    "delivered", [["mask"], ["av"], ["disc", "overlay"], ["mask", "av", "disc", "overlay"]]
)
@pytest.mark.parametrize("has_old_row", [False, True])
def test_pictures_that_come_before_the_journal_are_no_edits(run, notes, delivered, has_old_row):
    new = {"method": rf.UNet(threshold=0.3), "redo_masks": True}
    expected = run(folder="there", **new)
    if has_old_row:
        run()
    Path("out").mkdir(exist_ok=True)
    for kind in delivered:
        shutil.copy(next(Path("there").glob(f"a.png.{kind}.*")), "out")
    assert (run(**new), notes) == (pytest.approx(expected, nan_ok=True), [])
    paint(MASK, UPPER, BLACK)
    assert (sources(run(**new)), set_aside()) == (["edited", "model", "model"], [])


@pytest.mark.parametrize("export", ["tagged", "tiff", "16 bits", "elsewhere", "relisted"])
def test_an_edit_outlasts_a_lossless_export(run, ran, photo, export):
    Path("in/list.csv").write_text("file\na.png")
    run("in/list.csv")
    paint(AV, NEW_VESSEL, RED)
    before, inputs = run("in/list.csv"), "in"
    if export == "tagged":
        Image.fromarray(photo).save("in/a.png", dpi=(300, 300))
    elif export == "16 bits":
        write_image(Path("in/a.png"), photo * np.uint16(257))
    elif export == "elsewhere":
        write_image(Path("new/eye.tif"), photo)
        inputs = "new"
    else:
        write_image(Path("in/a.tif"), photo)
        if export == "tiff":
            Path("in/a.png").unlink()
        else:
            Path(inputs := "in/list.csv").write_text("file\na.tif")
    row = run(inputs)
    assert (len(table()), set_aside(), len(ran)) == (1, [], 1)
    assert (sources(row), row["artery_density"]) == (sources(before), before["artery_density"])


@pytest.mark.parametrize("command", ["segment", "measure"])
@pytest.mark.parametrize("meanwhile", ["cut short", "not yet filled"])
def test_an_edit_outlasts_a_run_that_met_half_a_file(run, photo, command, meanwhile):
    run()
    paint(MASK, UPPER, BLACK)
    before, data = run(), Path("in/a.png").read_bytes()
    if meanwhile == "cut short":
        Path("in/a.png").write_bytes(data[:1000])
    else:
        write_image(Path("in/a.png"), photo * UPPER[..., None])
    assert run(command=command)["mask_source"] != "edited"
    Path("in/a.png").write_bytes(data)
    assert (run(command=command), set_aside()) == (pytest.approx(before, nan_ok=True), [])


def test_given_pictures_are_read_as_edited_ones_and_made_to_agree(run):
    run(folder="first")
    mask = where("first/a.png.mask.png", WHITE)
    paint("first/a.png.mask.png", UPPER, (35, 31, 32))
    paint("first/a.png.av.png", where("first/a.png.av.png", BLUE), (0, 162, 232))
    Path("list.csv").write_text("file,mask,av\nin/a.png,first/a.png.mask.png,first/a.png.av.png")
    row = run("list.csv")
    assert np.array_equal(where("out/in/a.png.mask.png", WHITE), mask & ~UPPER)
    assert np.array_equal(picture("out/in/a.png.av.png").any(axis=2), mask & ~UPPER)
    assert sources(row) == ["given", "given", "model"]
    assert 0 < row["vein_density"] <= row["density"] - row["artery_density"]


def test_a_vessel_painted_into_given_classes_counts(run):
    before = run(folder="first")
    Path("in/list.csv").write_text("file,av\na.png,../first/a.png.av.png")
    assert sources(run("in/list.csv")) == ["model", "given", "model"]
    paint("first/a.png.av.png", NEW_VESSEL, RED)
    row = run("in/list.csv")
    assert where(AV, RED)[NEW_VESSEL].all()
    assert row["density"] > before["density"]
    assert_measured_as_it_stands(row)


def test_an_edit_of_a_given_picture_outlasts_its_original(run):
    run(folder="first")
    Path("in/list.csv").write_text("file,disc\na.png,../first/a.png.disc.png")
    before = run("in/list.csv")
    write_image(Path(DISC), np.roll(where(DISC, WHITE), 5, axis=0))
    Image.open("first/a.png.disc.png").convert("RGB").save("first/a.png.disc.png")
    for _ in ("saved again", "gone"):
        Path("out/a.png.overlay.jpg").unlink()
        assert run("in/list.csv")["disc_row"] == pytest.approx(before["disc_row"] + 5)
        shutil.rmtree("first", ignore_errors=True)


def test_edits_to_both_pictures_are_merged_without_the_folders_copy(run):
    run()
    expected = where(MASK, WHITE) & ~UPPER | NEW_VESSEL
    shutil.rmtree("out/.measured")
    paint(MASK, UPPER, BLACK)
    paint(AV, NEW_VESSEL, RED)
    run()
    assert np.array_equal(where(MASK, WHITE), expected)


@pytest.mark.parametrize("path", ["mine.png", "mine.rfmodel"])
def test_a_row_that_failed_on_a_file_out_of_reach_is_tried_again(run, path):
    def take_it_away(outcomes, _):
        Path(path).rename("away")
        Path(path).touch()
        yield from outcomes

    rf.write_mask("mine.png", rf.locate("in/a.png").disc)
    shutil.copy(model_path(None), "mine.rfmodel")
    Path("list.csv").write_text("file,disc\nin/a.png,mine.png")
    assert run("list.csv", model="mine.rfmodel", progress=take_it_away)["status"] == "failed"
    Path("away").replace(path)
    assert run("list.csv", model="mine.rfmodel")["status"] == "ok"
