"""Pure: a window's broad groups. Represent, partition and describe them, then carry their ids forward."""
