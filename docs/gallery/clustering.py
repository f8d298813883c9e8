import matplotlib.pyplot as plt

import retina_filters as rf

img = rf.read_image(rf.datasets.sample_photograph())
pictures = {method: rf.segment(img, method).mask for method in ("kmeans", "fcm")}

_, axes = plt.subplots(1, len(pictures), figsize=(10, 5.4), layout="tight")
for ax, (title, picture) in zip(axes, pictures.items(), strict=True):
    ax.imshow(picture, cmap="gray")
    ax.set_title(title)
    ax.axis("off")
plt.show()
