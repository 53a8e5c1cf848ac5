"""Permutations, combinations and wordlists as arrays: in NumPy, or on a GPU with PyTorch or CuPy.

>>> import permgen
>>> permgen.permutations(13)[10**9]
(2, 1, 0, 8, 10, 7, 9, 12, 4, 6, 11, 3, 5)
>>> list(permgen.Job("ab", suffix="!"))
['ab!', 'ba!']
"""

from .job import Job
from .library import Note, version
from .lines import Lines
from .orders import Orders, combinations, permutations, product

__all__ = ["Job", "Lines", "Note", "Orders", "combinations", "permutations", "product"]
__version__ = version()
