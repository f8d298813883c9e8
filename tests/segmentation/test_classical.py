import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import RegularGridInterpolator
from sklearn.cluster import KMeans

import retina_filters as rf
from helpers.processes import python
from helpers.strategies import generators, images, masks, shapes
from reference import classical as reference
from reference.bank import to_unit
from retina_filters import _core
from retina_filters.files.write import write_image
from retina_filters.filters.matched import line_offsets
from retina_filters.models.loading import model_path
from retina_filters.models.svm import SvmModel
from retina_filters.segmentation.clustering import fuzzy_c_means, histogram, k_means
from retina_filters.training.svm import fit_svm, tabulate

CLASSICAL = ["kmeans", "fcm", "svm", "kmeans-svm"]


@given(st.data(), shapes(), st.integers(1, 6))
def test_colour_field_of_view(simd, source, shape, dimming):
    rgb = source.draw(images((*shape, 3), [np.uint8])) // dimming
    assert np.array_equal(rf.detect_fov(rgb, "color").mask, reference.colour_fov(rgb))


@given(st.data(), shapes(25, 40), st.integers(0, 7))
def test_border_reflection(source, shape, depth):
    grey, mask = source.draw(images(shape, [np.uint8])), source.draw(masks(shape))
    assert np.array_equal(
        _core.reflect_border(grey, mask, depth), reference.reflect_border(grey, mask, depth)
    )


@given(shapes().flatmap(images), st.integers(1, 7))
def test_opening_and_top_hat(simd, gray, radius):
    expected = to_unit(gray) - reference.opening(to_unit(gray), radius)
    np.testing.assert_allclose(rf.top_hat(gray, radius=radius), expected, atol=1e-6)
    if gray.dtype == np.uint8:
        assert np.array_equal(_core.open_by_disc(gray, radius, 2), reference.opening(gray, radius))


@given(shapes().flatmap(masks), st.integers(1, 30))
def test_island_removal(mask, least):
    assert np.array_equal(
        _core.without_islands(mask, least), reference.without_islands(mask, least)
    )


@settings(max_examples=30)
@given(st.data(), shapes(), st.sampled_from([3, 7, 15]), st.integers(1, 12) | st.just(70))
def test_continual_line_detector(simd, source, shape, length, angles):
    grey = source.draw(images(shape, [np.uint8]))
    expected = reference.continual_line_response(grey, line_offsets(length, angles))
    np.testing.assert_allclose(
        rf.continual_line_response(grey, length=length, angles=angles), expected, atol=1e-5
    )


@pytest.mark.parametrize("make", [rf.gabor_bank, rf.gaussian_bank, rf.line_bank])
def test_banks_share_the_dolph_chebyshev_conventions(make):
    (kernels,) = make().kernels
    np.testing.assert_allclose(kernels.sum(axis=(1, 2)), 0, atol=1e-12)
    y, x = np.indices(kernels.shape[1:]) - kernels.shape[1] // 2
    for index in range(12):
        across = x * np.cos(index * np.pi / 12) - y * np.sin(index * np.pi / 12)
        assert (kernels * -np.exp(-(across**2) / 4)).sum(axis=(1, 2)).argmax() == index


def mixture(random):
    return np.concatenate([random.gamma(2, 1, 3000), random.normal(random.uniform(5, 20), 3, 400)])


@settings(max_examples=15)
@given(generators, st.integers(2, 4))
def test_k_means_is_as_good_as_scikit_learns(random, clusters):
    values = mixture(random)
    centres = k_means(*histogram(values), clusters)
    theirs = KMeans(clusters, n_init=10, tol=0, random_state=0).fit(values[:, None])
    assert ((values - centres[:, None]) ** 2).min(axis=0).sum() <= 1.001 * theirs.inertia_
    np.testing.assert_allclose(
        centres, np.sort(theirs.cluster_centers_[:, 0]), atol=0.02 * np.ptp(values)
    )


@settings(max_examples=15)
@given(generators, st.floats(1.5, 3))
def test_fuzzy_c_means_matches_reference(random, fuzziness):
    values = mixture(random)
    expected = reference.fuzzy_c_means(values, k_means(*histogram(values), 3), fuzziness)
    np.testing.assert_allclose(
        fuzzy_c_means(*histogram(values), 3, fuzziness), expected, atol=0.005 * np.ptp(values)
    )


@given(generators, st.integers(2, 9), st.integers(2, 9))
def test_table_look_up_is_bilinear(random, rows, columns):
    table, points = (
        random.random((rows, columns), np.float32),
        random.normal(0, 2, (2, 7, 9)).astype(np.float32),
    )
    exact = RegularGridInterpolator([np.linspace(-3, 3, side) for side in table.shape], table)
    np.testing.assert_allclose(
        _core.look_up(table, 3, *points, 1), exact(tuple(points.clip(-3, 3))), atol=1e-5
    )


@settings(max_examples=4)
@given(generators)
def test_the_table_is_scikit_learns_svm(random):
    labels = random.random(600) < 0.15
    points = (random.normal(size=(600, 2)) + labels[:, None] * [1, 2]).astype(np.float32)
    machine = fit_svm(points, labels)
    decided = SvmModel(tabulate(machine), {}, {}).decide(*points.T[:, None], 1)
    np.testing.assert_allclose(decided[0], machine.decision_function(points), atol=2e-3)


@pytest.mark.parametrize(
    "method",
    [*CLASSICAL, rf.KMeans(enhancement="gaussian"), rf.FuzzyCMeans(enhancement="frangi")],
    ids=str,
)
def test_methods_find_the_vessels(photo, method):
    found = rf.segment(photo, method)
    assert found.probability is None
    assert not found.mask[~found.fov.mask].any()
    assert rf.evaluate(found.mask, rf.segment(photo).mask, fov=found.fov).f1 > 0.6
    assert np.array_equal(rf.segment(photo / 255, method, threads=3).mask, found.mask)


@pytest.mark.parametrize("method", CLASSICAL)
@pytest.mark.parametrize("shape", [(1, 1), (48, 300)])
def test_blank_pictures_have_no_vessels(method, shape):
    assert not rf.segment(np.full(shape, 99, np.uint8), method).mask.any()


def test_bright_vessels(photo):
    grey, fov = photo[..., 1], rf.detect_fov(photo)
    inverted = rf.segment(255 - grey, rf.KMeans(bright_vessels=True), fov=fov)
    assert np.array_equal(inverted.mask, rf.segment(grey, "kmeans", fov=fov).mask)


def test_a_model_must_suit_its_method(photo):
    for method, kind in (("svm", "unet"), ("unet", "svm"), ("kmeans", "svm")):
        with pytest.raises(ValueError, match="model; got"):
            rf.segment(photo, method, model=model_path(None, kind))


def test_the_svm_runs_without_scikit_learn():
    code = """
        import sys, numpy as np, retina_filters as rf
        rf.segment(np.eye(50), "kmeans-svm")
        print("sklearn" in sys.modules)
    """
    assert python(code).stdout.strip() == "False"


def test_the_commands_train_and_use_an_svm(cli, tmp_path, photo):
    label = rf.segment(photo).mask  # model-labelled
    for turn in range(2):
        write_image(tmp_path / f"set{turn}/images/eye.png", np.rot90(photo, turn).copy())
        write_image(tmp_path / f"set{turn}/labels/eye.png", np.rot90(label, turn).copy())
    assert cli("train", tmp_path / "set0", "--method", "svm", "-o", tmp_path).exit_code == 0
    own = ("--method", "svm", "--model", tmp_path / "model.rfmodel", "-o", tmp_path / "out")
    assert "trained on all 1" in cli("evaluate", tmp_path / "set0", *own).stderr
    assert cli("evaluate", tmp_path / "set1", *own).exit_code == 0
    assert cli("segment", tmp_path / "set0/images", *own, "--clusters", 2).exit_code == 2
    assert cli("segment", tmp_path / "set0/images", *own).exit_code == 0
    assert rf.evaluate(rf.read_mask(tmp_path / "out/eye.png.mask.png"), label, fov=None).f1 > 0.6
