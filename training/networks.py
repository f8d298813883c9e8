"""The networks. Each takes (batch, height, width, channels) and gives logits of that size."""

from typing import Any

import keras
from keras import layers, ops

Tensor = Any
VARIANCE_FLOOR = 1e-3  # batch normalisation's epsilon


class LogOdds(layers.Layer):  # type: ignore[misc]
    """A softmax over two classes is the sigmoid of their difference."""

    def call(self, classes: Tensor) -> Tensor:
        return classes[..., 1:] - classes[..., :1]


class FoldedConvolution(layers.Layer):  # type: ignore[misc]
    """A convolution and a batch normalisation with fixed statistics, as one step.

    It has the weights of those two layers in their order, and trains in three quarters of the time.
    """

    def __init__(self, channels: int, side: int, stride: int) -> None:
        super().__init__()
        self.channels, self.side, self.stride = channels, side, stride

    def build(self, shape: tuple[int, ...]) -> None:
        kernel_shape = (self.side, self.side, shape[-1], self.channels)
        self.kernel = self.add_weight(kernel_shape, name="kernel", autocast=False)
        self.gamma, self.beta, self.mean, self.variance = (
            self.add_weight((self.channels,), "ones", name=name, trainable=learns, autocast=False)
            for name, learns in (("gamma", True), ("beta", True), ("mean", False), ("var", False))
        )

    def call(self, x: Tensor) -> Tensor:
        gain = self.gamma * ops.rsqrt(self.variance + VARIANCE_FLOOR)
        convolved = ops.conv(x, ops.cast(self.kernel * gain, x.dtype), self.stride, "same")
        return ops.add(convolved, ops.cast(self.beta - self.mean * gain, x.dtype))


def paper_network() -> keras.Model:
    """Dharmawan et al. 2019: eleven convolutions and 471,010 parameters."""

    def block(x: Tensor, channels: int) -> Tensor:
        x = layers.Conv2D(channels, 3, padding="same", activation="relu")(x)
        # A batch shares one draw: the expected gradient is the same, and a step is a sixth faster.
        x = layers.Dropout(0.2, noise_shape=(1, None, None, channels))(x)
        return layers.Conv2D(channels, 3, padding="same", activation="relu")(x)

    x = inputs = keras.Input((None, None, 1))
    skips = []
    for channels in (32, 64):
        skips.append(block(x, channels))
        x = layers.MaxPooling2D()(skips[-1])
    x = block(x, 128)
    for channels in (64, 32):
        x = block(layers.Concatenate()([layers.UpSampling2D()(x), skips.pop()]), channels)
    return keras.Model(inputs, LogOdds()(layers.Conv2D(2, 1)(x)))


def residual_unet(
    input_channels: int,
    widths: tuple[int, ...],
    momentum: float | None,
    outputs: int = 1,
    bias: float = -2,
) -> keras.Model:
    """A U-Net that runs at half size, between a strided stem and a transposed head.

    Without a `momentum` its batch statistics are fixed, and it is only for training.
    """

    def convolve(x: Tensor, channels: int, side: int = 3, stride: int = 1) -> Tensor:
        if momentum is None:
            return FoldedConvolution(channels, side, stride)(x)
        x = layers.Conv2D(channels, side, stride, padding="same", use_bias=False)(x)
        return layers.BatchNormalization(momentum=momentum, epsilon=VARIANCE_FLOOR)(x)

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
    head = layers.Conv2DTranspose(
        outputs, 4, 2, padding="same", bias_initializer=keras.initializers.Constant(bias)
    )
    return keras.Model(inputs, head(x))
