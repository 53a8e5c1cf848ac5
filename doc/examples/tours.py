"""Finds the shortest round trip of 11 towns. All their orders are made and scored on the GPU, and never leave it."""

import permgen
import torch  # type: ignore[import]

town = torch.arange(11, device="cuda")
x, y = town * 37 % 101, town * town % 103
distance = (x[:, None] - x).abs() + (y[:, None] - y).abs()
best = []
for tours in permgen.permutations(len(town)).batches(1 << 22, like=town):
    stops = tours.long()
    length, row = distance[stops, stops.roll(1, dims=1)].sum(dim=1).min(dim=0)
    best.append((int(length), tours[row].tolist()))
print(*min(best))
