import matplotlib.pyplot as plt

import retina_filters as rf

img = rf.read_image(rf.datasets.sample_photograph())
green = img[150:750:2, 100:700:2, 1]  # the filters' defaults suit this size
pictures = {
    "Dolph-Chebyshev": rf.oriented_response(green, rf.dolph_chebyshev_bank([1, 2, 3])),
    "Gabor": rf.oriented_response(green, rf.gabor_bank()),
    "Gaussian": rf.oriented_response(green, rf.gaussian_bank()),
    "Line": rf.oriented_response(green, rf.line_bank()),
}

_, axes = plt.subplots(1, len(pictures), figsize=(10, 5.4), layout="tight")
for ax, (title, picture) in zip(axes, pictures.items(), strict=True):
    ax.imshow(picture, cmap="gray")
    ax.set_title(title)
    ax.axis("off")
plt.show()
