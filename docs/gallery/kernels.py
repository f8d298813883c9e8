import matplotlib.pyplot as plt

import retina_filters as rf

banks = {
    "Dolph-Chebyshev": rf.dolph_chebyshev_bank([3]),
    "Gabor": rf.gabor_bank(),
    "Gaussian": rf.gaussian_bank(),
    "Line": rf.line_bank(),
}

_, axes = plt.subplots(len(banks), 6, figsize=(10, 6.5), layout="tight")
for row, (name, bank) in zip(axes, banks.items(), strict=True):
    row[0].set_ylabel(name)
    for ax, kernel in zip(row, bank.kernels[0, ::2], strict=True):
        limit = abs(kernel).max()
        ax.imshow(kernel, cmap="RdBu_r", vmin=-limit, vmax=limit)
        ax.set(xticks=[], yticks=[])
plt.show()
