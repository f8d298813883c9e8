"""The networks. Each takes (batch, height, width, channels) and gives the logit of vessel."""

from typing import Any

import keras
from keras import layers

Tensor = Any


class LogOdds(layers.Layer):  # type: ignore[misc]
    """A softmax over two classes is the sigmoid of their difference."""

    def call(self, classes: Tensor) -> Tensor:
        return classes[..., 1:] - classes[..., :1]


def paper_network() -> keras.Model:
    """Dharmawan et al. 2019: eleven convolutions and 471,010 parameters."""

    def block(x: Tensor, channels: int) -> Tensor:
        x = layers.Conv2D(channels, 3, padding="same", activation="relu")(x)
        return layers.Conv2D(channels, 3, padding="same", activation="relu")(layers.Dropout(0.2)(x))

    x = inputs = keras.Input((None, None, 1))
    skips = []
    for channels in (32, 64):
        skips.append(block(x, channels))
        x = layers.MaxPooling2D()(skips[-1])
    x = block(x, 128)
    for channels in (64, 32):
        x = block(layers.Concatenate()([layers.UpSampling2D()(x), skips.pop()]), channels)
    return keras.Model(inputs, LogOdds()(layers.Conv2D(2, 1)(x)))


def residual_unet(input_channels: int, widths: tuple[int, ...], momentum: float) -> keras.Model:
    """A U-Net that runs at half size, between a strided stem and a transposed head."""

    def convolve(x: Tensor, channels: int, side: int = 3, stride: int = 1) -> Tensor:
        x = layers.Conv2D(channels, side, stride, padding="same", use_bias=False)(x)
        return layers.BatchNormalization(momentum=momentum)(x)

    def block(x: Tensor) -> Tensor:
        channels = x.shape[-1]
        return layers.ReLU()(
            layers.add([x, convolve(layers.ReLU()(convolve(x, channels)), channels)])
        )

    x = inputs = keras.Input((None, None, input_channels))
    skips: list[Tensor] = []
    for channels in widths:
        # Even kernels keep the grids of all levels centred on each other.
        x = block(layers.ReLU()(convolve(x, channels, 2 if skips else 4, 2)))
        skips.append(x)
    x = block(skips.pop())
    while skips:
        skip = skips.pop()
        x = block(layers.add([skip, layers.UpSampling2D()(convolve(x, skip.shape[-1], 1))]))
    rare = keras.initializers.Constant(-2)
    head = layers.Conv2DTranspose(1, 4, 2, padding="same", bias_initializer=rare)
    return keras.Model(inputs, head(x))
