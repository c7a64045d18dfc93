"""The index of terms as bags of words, which partial matching looks up."""

import numpy as np

from termino.columns import Column, first_of_runs, offsets_of
from termino.resources import data_rows
from termino.text.english import FUNCTION_WORDS, WORD_CLASSES
from termino.text.hashing import HashTable
from termino.text.phrase_compiler import CodedPhrases
from termino.text.roots import root_hashes

MAX_BAG_WORDS = 6
SILENT_IN_TERMS = WORD_CLASSES["prepositions"] | {"the", ","}  # a term's "a" or "her" is "hepatitis A" or "HER-2"


def compile_bags(phrases: CodedPhrases, strings: Column, usable: Column) -> dict[str, Column]:
    """`strings` gives each phrase's string, and `usable` whether it may be matched in part."""
    words = phrases.words
    roots = root_hashes(words)
    silent = np.array([word in SILENT_IN_TERMS for word in words], bool)
    # Order carries the meaning of "pain after eating", and of a term with two numbers.
    ordered = (
        np.array([word in FUNCTION_WORDS - {"a", "i"} or not word[:1].isalnum() for word in words], bool) & ~silent
    )
    numbers = np.array([word[:1].isdigit() for word in words], bool)
    starts = offsets_of(phrases.lengths)

    def total(by_word: Column) -> Column:
        sums = np.zeros(len(phrases.codes) + 1, np.uint64 if by_word.dtype == np.uint64 else np.int32)
        np.cumsum(by_word[phrases.codes], out=sums[1:])
        return np.asarray(np.diff(sums[starts]))

    sizes = total(~silent)
    usable = usable & (sizes > total(numbers)) & (total(ordered) == 0) & (total(numbers) < 2)
    usable[usable] = ~silent[phrases.codes[starts[:-1][usable]]]  # "AT V1" is not "V1"
    whole = total(np.where(silent, np.uint64(0), roots))
    rows = [np.flatnonzero(usable & (sizes <= MAX_BAG_WORDS))]
    keys = [whole[rows[0]]]
    for descriptor, *companions in data_rows("words/descriptors.tsv"):
        dropped = root_hashes([descriptor])
        if (roots == dropped).any():
            fits = usable & (total(roots == dropped) == 1) & (sizes > 2) & (sizes <= MAX_BAG_WORDS + 1)
            if companions:
                fits &= total(np.isin(roots, root_hashes(companions))) > 0
            rows.append(np.flatnonzero(fits))
            keys.append(whole[rows[-1]] - dropped)
    key, row = np.concatenate(keys), np.concatenate(rows)
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(first_of_runs(key[order]))
    return {
        **HashTable.pack(key[order][firsts], np.arange(len(firsts)), "bags"),
        **HashTable.pack(roots, np.arange(len(roots)), "roots"),
        "bag_offsets": np.append(firsts, len(key)),
        "bag_strings": strings[row[order]],
    }
