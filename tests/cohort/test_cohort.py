import csv
import json
import shutil
import signal

import numpy as np
import pytest

import retina_filters as rf
from helpers.encoders import dicom
from helpers.processes import DyingJob, process, wait_until
from retina_filters.cohort.folder import ResultFolder, read_entries
from retina_filters.cohort.inputs import Input
from retina_filters.cohort.workers import local_workers
from retina_filters.files.write import write_image

QUICK = ("--method", "kmeans")
COUNT = 30


def table(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def few(tmp_path, photo):
    for turn, name in enumerate(["a/1.png", "b/1.png"]):
        write_image(tmp_path / "in" / name, np.rot90(photo, turn).copy())
    return tmp_path / "in"


@pytest.fixture(scope="module")
def many(tmp_path_factory, photo):
    """A cohort, and the table of a run that nothing disturbed."""
    root = tmp_path_factory.mktemp("many")
    for index in range(COUNT):
        write_image(root / f"in/{index % 3}/{index}.jpg", photo[index:])
    with process("retina_filters", "segment", root / "in", *QUICK, "-o", root / "clean") as run:
        assert run.wait() == 0
    return root / "in", table(root / "clean")


def test_one_row_for_each_input(cli, few, tmp_path, photo):
    (few / "1.2.3.dcm").write_bytes(dicom(photo, PatientName="Secret^Name"))
    (few / "=bad <b>.JPG").write_bytes(b"\xff\xd8\xff")
    out = few / "results"
    assert cli("segment", few, "-o", out).exit_code == 1
    rows = table(out)
    assert [(row["file"], row["status"]) for row in rows] == [
        ("1.2.3.dcm", "ok"),
        ("'=bad <b>.JPG", "failed"),
        ("a/1.png", "ok"),
        ("b/1.png", "ok"),
    ]
    assert "truncated" in rows[1]["reason"]
    assert "calibre_um" not in rows[0]
    found = rf.segment(photo, threads=1)
    assert float(rows[2]["density"]) == pytest.approx(
        rf.measure(found.mask, fov=found.fov).density, rel=1e-3
    )

    assert cli("report", out).exit_code == 0
    page = (out / "report.html").read_text()
    assert "=bad &lt;b&gt;.JPG" in page
    assert page.count("data:image/jpeg") == 3
    assert not any(b"Secret" in path.read_bytes() for path in out.rglob("*") if path.is_file())

    write_image(few / "=bad <b>.JPG", photo)
    assert "4 ok (0 flagged, 3 done before)" in cli("segment", few, "-o", out).stdout


def test_a_manifests_columns_and_pixel_sizes_stay_with_their_rows(cli, few, tmp_path):
    lines = [
        "File;Eye;status;Pixel size (µm);Sphere",
        "gone.png;L;x;3;0",
        "b\\1.png;Ré;007;;-2,5",
        "a/1.png;L;y;6,5;1",
    ]
    (few / "list.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert cli("segment", few / "list.csv", *QUICK, "-o", tmp_path / "out").exit_code == 1
    gone, second, first = table(tmp_path / "out")
    assert (gone["status"], gone["calibre_um"], gone["Eye"]) == ("failed", "", "L")
    carried = [second[name] for name in ("file", "Eye", "input_status", "Sphere", "calibre_um")]
    assert carried == ["b/1.png", "Ré", "007", "-2,5", ""]
    assert float(first["calibre_um"]) == pytest.approx(6.5 * float(first["calibre_px"]))

    (few / "list.csv").write_text("file,pixel_size_um\na/1.png,0.0065")
    assert (
        "line 2: pixel_size_um"
        in cli("segment", few / "list.csv", *QUICK, "-o", tmp_path / "out").stderr
    )


def test_only_what_changed_is_redone(cli, few, tmp_path, photo):
    out = tmp_path / "out"
    cli("segment", few, *QUICK, "-o", out)
    before, untouched = table(out), (out / "b/1.png.mask.png").stat().st_mtime_ns
    write_image(few / "a/1.png", photo[50:])
    assert "keeps 1 row" in cli("segment", few / "a", *QUICK, "-o", out).stdout
    assert [row["height_px"] for row in table(out)] == ["420", "470"]
    assert table(out)[1] == before[1]
    assert len(rf.read_mask(out / "a/1.png.mask.png")) == 420
    (out / "a/1.png.mask.png").unlink()
    assert "1 done before" in cli("segment", few, *QUICK, "-o", out).stdout
    assert (out / "b/1.png.mask.png").stat().st_mtime_ns == untouched


def test_a_folder_is_not_reused_wrongly(cli, few, tmp_path):
    out = tmp_path / "out"
    cli("segment", few / "a", *QUICK, "-o", out)
    before = table(out)
    for arguments, cause in [
        (("segment", few / "a"), "other settings"),
        (("segment", few / "a", *QUICK, "--clusters", 2), "clusters 3, not 2"),
        (("enhance", few / "a"), "other settings"),
        (("segment", few / "b", *QUICK), "already has a 1.png"),
        (("segment", few, *QUICK), "as 1.png"),
        (("segment", out / "results.csv", *QUICK), "cannot be an input"),
    ]:
        result = cli(*arguments, "-o", out)
        assert result.exit_code == 2
        assert cause in result.stderr
    assert table(out) == before
    (few / "results.csv").write_text("mine")
    assert "not ours" in cli("segment", few, "-o", few).stderr

    moved = shutil.move(few, tmp_path / "moved")
    assert "1 done before" in cli("segment", moved / "a", *QUICK, "-o", out).stdout


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_table(cli, many, tmp_path, stop):
    inputs, clean = many
    command = ("segment", inputs, *QUICK, "-o", tmp_path)
    with process("retina_filters", *command) as run:
        wait_until(lambda: len(read_entries(tmp_path)) >= 2)
        run.send_signal(signal.SIGSTOP)
        assert "in use" in cli(*command).stderr
        run.send_signal(stop)
        run.send_signal(signal.SIGCONT)
        assert run.wait() != 0
    assert len(read_entries(tmp_path)) < COUNT
    assert cli(*command).exit_code == 0
    assert table(tmp_path) == clean
    assert not list(tmp_path.rglob("*partial"))


def test_a_full_disk_is_survived(cli, many, tmp_path, monkeypatch):
    def cut_short(folder, entry):
        (folder.path / "journal.jsonl").write_text(json.dumps(vars(entry))[:-9])
        raise OSError(28, "No space left on device")

    inputs, clean = many
    with monkeypatch.context() as patch:
        patch.setattr(ResultFolder, "add", cut_short)
        result = cli("segment", inputs, *QUICK, "-o", tmp_path)
    assert (result.exit_code, "No space" in result.stderr) == (1, True)
    assert cli("segment", inputs, *QUICK, "-o", tmp_path).exit_code == 0
    assert table(tmp_path) == clean


def test_a_dead_workers_photograph_is_tried_once_more(few, tmp_path):
    with local_workers(DyingJob(), tmp_path, 1, 3) as workers:
        assert workers.call(Input(few / "a/1.png", "1"), 1)["survived"]
        with pytest.raises(ValueError, match="worker died"):
            workers.call(Input(few / "a/1.png", "2"), 1)
        assert workers.call(Input(few / "a/1.png", "0"), 1)["survived"]


def test_a_cluster_survives_a_dead_worker_and_a_dead_client(many, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    inputs, clean = many
    out, contact = tmp_path / "out", tmp_path / "scheduler.json"
    local = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        contact,
    )
    worker = (
        "dask",
        "worker",
        *local,
        "--nthreads",
        1,
        "--no-nanny",
        "--local-directory",
        tmp_path,
    )
    with (
        process("dask", "scheduler", "--port", 0, *local),
        process(*worker) as doomed,
        process(*worker),
        distributed.Client(scheduler_file=str(contact), timeout=120) as client,
    ):
        client.wait_for_workers(2, timeout=120)
        command = ("segment", inputs, *QUICK, "-o", out, "--scheduler", client.scheduler.address)
        with process("retina_filters", *command):
            wait_until(lambda: len(list(out.rglob("*.mask.png"))) >= 2)
        assert len(read_entries(out)) < COUNT
        with process("retina_filters", *command) as run:
            written = len(list(out.rglob("*.mask.png")))
            wait_until(lambda: len(list(out.rglob("*.mask.png"))) >= written + 4)
            doomed.kill()
            assert run.poll() is None
            assert run.wait(120) == 0
    assert table(out) == clean
