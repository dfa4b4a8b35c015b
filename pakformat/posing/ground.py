"""Places on the ground, as root motion has them. `zpkg/root_motion.h` does the same sums."""

from typing import NamedTuple


class Footing(NamedTuple):
    """A turn about Y, and then a move along X and Z."""

    x: float = 0
    z: float = 0
    sine: float = 0  # with the next, of half the turn: a quaternion's y and w
    cosine: float = 1

    def then(self, step: "Footing") -> "Footing":
        """Where a step that is taken from here leads."""
        sine, cosine = 2 * self.sine * self.cosine, self.cosine**2 - self.sine**2
        return Footing(
            self.x + cosine * step.x + sine * step.z,
            self.z + cosine * step.z - sine * step.x,
            self.sine * step.cosine + self.cosine * step.sine,
            self.cosine * step.cosine - self.sine * step.sine,
        )

    def undone(self) -> "Footing":
        return Footing(0, 0, -self.sine, self.cosine).then(Footing(-self.x, -self.z))

    def repeated(self, count: int) -> "Footing":
        whole, doubled = Footing(), self
        for bit in range(count.bit_length()):
            if count >> bit & 1:
                whole = whole.then(doubled)
            doubled = doubled.then(doubled)
        return whole
