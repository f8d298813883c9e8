import cv2
import pytest
from PIL import Image

from retina_filters.datasets.sample import Sample
from retina_filters.datasets.training_sets import refuse_overlap


@pytest.fixture
def sample(tmp_path):
    def save(name, pixels, **columns):
        Image.fromarray(pixels).save(tmp_path / name)
        return Sample(name, tmp_path / name, None, columns=columns)

    return save


def test_a_renamed_smaller_jpeg_is_the_same_photograph(sample, photo):
    training = [sample("other.png", photo[::-1]), sample("a.png", photo)]
    copy = sample("b.jpg", cv2.resize(photo, (300, 300), interpolation=cv2.INTER_AREA))
    with pytest.raises(ValueError, match=r"in both.*a\.png and .*b\.jpg"):
        refuse_overlap(training, [copy])


def test_two_eyes_of_one_patient_overlap(sample, photo):
    training = [sample("a.png", photo, patient="P1"), sample("b.png", photo[::-1], patient="")]
    for patient in ("P2", ""):
        refuse_overlap(training, [sample("c.png", photo[:, ::-1], patient=patient)])
    with pytest.raises(ValueError, match="patient p1 is in both"):
        refuse_overlap(training, [sample("c.png", photo[:, ::-1], patient="p1")])
