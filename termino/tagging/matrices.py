"""Matrix products that stay on one core."""

import numpy as np

from termino.columns import Column

_MOST_MULTIPLICATIONS = 1 << 18  # OpenBLAS spreads a larger product over every core, which other workers are using


def product(rows: Column, matrix: Column) -> Column:
    """`rows @ matrix`, as a stack of small products."""
    height = max(_MOST_MULTIPLICATIONS // matrix.size, 1)
    if len(rows) <= height:
        return rows.dot(matrix)  # type: ignore[no-any-return]
    result, whole = np.empty((len(rows), matrix.shape[1]), rows.dtype), len(rows) // height * height
    stack = rows[:whole].reshape(-1, height, len(matrix))
    np.matmul(stack, matrix, out=result[:whole].reshape(len(stack), height, -1))
    np.matmul(rows[whole:], matrix, out=result[whole:])
    return result
