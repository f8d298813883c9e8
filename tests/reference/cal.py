import numpy as np
from skimage.morphology import thin

from reference.morphology import count_components, dilate


def cal(found, truth, skeletonize=thin):
    """Equations 28-30, and clDice."""
    near_found, near_truth = dilate(found, 2), dilate(truth, 2)
    found_lines, truth_lines = skeletonize(found), skeletonize(truth)
    surplus = abs(count_components(truth) - count_components(found))
    with np.errstate(invalid="ignore", divide="ignore"):
        connectivity = 1 - min(1, surplus / truth.sum()) if truth.any() else np.nan
        area = (near_found & truth | near_truth & found).sum() / (found | truth).sum()
        matched = found_lines & near_truth | truth_lines & near_found
        length = matched.sum() / (found_lines | truth_lines).sum()
        precision = (found_lines & truth).sum() / found_lines.sum()
        recall = (truth_lines & found).sum() / truth_lines.sum()
    cl_dice = 0 if 0 in (precision, recall) else 2 * precision * recall / (precision + recall)
    return connectivity, area, length, cl_dice
