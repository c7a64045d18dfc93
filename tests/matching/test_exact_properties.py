"""The matcher against brute force, on seeded random lexicons and texts."""

import random
import unicodedata

import pytest

import termino
from termino.text import phrase_compiler
from termino.text.characters import fold
from termino.text.inflection import base_form
from termino.text.tokens import BATCH_CHARACTERS, Tokens

# Each row holds the forms of one word. Texts are put together from them, so the answer needs no tokenizer.
WORDS = [
    ["tumor", "tumour", "tumors", "Tumours", "TUMOUR"],
    ["ovary", "ovaries", "Ovary", "ovary's"],
    ["vertebra", "vertebrae", "VERTEBRAE"],
    ["meniere", "Ménière", "MÉNIÈRE", unicodedata.normalize("NFD", "Ménière"), "Ménière’s"],
    ["edema", "oedema", "œdema", "Oedema"],
    ["fibrosis", "ﬁbrosis", "fib\xadrosis", "fibroses"],
    ["ileum", "İleum", "ｉｌｅｕｍ"],
    ["beta", "β", "Beta"],
    ["рак", "РАК"],
    ["肺炎"],
    ["pneumonoultramicroscopic", "Pneumonoultramicroscopic"],
    ["12"],
]
STRANGERS = ["zzq", "tumorx", "xovary", "İİİ", "ß", "𝒳yz", "121"]
JOINING = [" ", " ", " ", "  ", "\t", "\xa0", "\u2009", "\u202f", "-", "‑", "–"]
PARTING = [". ", ", ", "; ", " / ", " - ", "\n\n", "\r\n\r\n", "\n- ", "\n• ", " 😀 ", " (", ": ", "\u2029\u2029"]
SOUP = [*"ab sAB..,-'’\n\r\t 1 2éÉİıßẞΣςβ\u0301\u200b\xad\xa0ﬁ½²😀肺\x00\ud800", "ab", " ab ", " ba ", "'s", "ies"]


@pytest.fixture(params=[phrase_compiler.AUTOMATON_PHRASES, 5, 0], ids=["automaton", "both", "tail"])
def matcher_for(request, monkeypatch, make_lexicon):
    monkeypatch.setattr(phrase_compiler, "AUTOMATON_PHRASES", request.param)

    def make(rows):
        matcher = termino.Matcher(make_lexicon(*rows))
        assert len(matcher.lexicon.index.phrases.automaton) <= request.param
        return matcher

    return make


def brute_force(words, terms):
    """`words` are (word, start, end, whether it joins the one before)."""
    return [
        (words[first][1], words[stop - 1][2], terms[key])
        for first in range(len(words))
        for stop in range(min(len(words), first + max(map(len, terms))), first, -1)
        if (key := tuple(word[0] for word in words[first:stop])) in terms
        and all(word[3] for word in words[first + 1 : stop])
    ]


def leftmost_longest(matches):
    kept = []
    for match in matches:
        if not kept or match[0] >= kept[-1][1]:
            kept.append(match)
    return kept


def assert_same(matcher, texts, expected):
    for overlapping in (True, False):
        hits = matcher.match(texts, overlapping)
        wanted = [
            (doc, *match)
            for doc, matches in enumerate(expected)
            for match in (matches if overlapping else leftmost_longest(matches))
        ]
        assert list(zip(hits.doc, hits.start, hits.end, hits.concept, strict=True)) == wanted


def random_note(rng, terms):
    text, words = rng.choice(["", " ", "\ufeff", "\n"]), []
    for _ in range(rng.randrange(8)):
        for word in rng.choice(terms) if rng.random() < 0.6 else [rng.choice([None, *range(len(WORDS))])]:
            joins = rng.random() < 0.9
            text += rng.choice(JOINING if joins else PARTING) if words else ""
            form = rng.choice(STRANGERS if word is None else WORDS[word])
            end = len(text) + len(form.removesuffix("'s").removesuffix("’s"))
            words.append((word, len(text), end, joins))
            text += form
    return text, words


@pytest.mark.parametrize("seed", range(6))
def test_forms_and_separators(matcher_for, seed):
    rng = random.Random(seed)
    pool = rng.sample(range(len(WORDS)), rng.choice([3, 6, len(WORDS)]))
    keys = dict.fromkeys(tuple(rng.choices(pool, k=rng.choice([1, 2, 2, 3, 3, 4, 5, 7]))) for _ in range(60))
    terms = {key: f"C{number}" for number, key in enumerate(keys)}
    written = [[form for form in forms if form[-2:] not in ("'s", "’s") and form != "РАК"] for forms in WORDS]
    matcher = matcher_for((id_, " ".join(rng.choice(written[word]) for word in key)) for key, id_ in terms.items())
    texts, words = zip(*(random_note(rng, list(terms)) for _ in range(150)), strict=True)
    expected = [brute_force(each, terms) for each in words]
    assert sum(map(len, expected)) > 200
    assert_same(matcher, texts, expected)


def words_of(text):
    tokens = Tokens([text])
    shift = int(tokens.text_starts[0])
    forms = [base_form(fold(word)) for word in tokens.slices(tokens.start, tokens.end)]
    return list(zip(forms, (tokens.start - shift).tolist(), (tokens.end - shift).tolist(), tokens.joins, strict=True))


def is_whole(text, start, end):
    tokens = Tokens([text])
    return tokens.whole_words(tokens.text_starts[:1] + start, tokens.text_starts[:1] + end)[0]


@pytest.mark.parametrize("seed", range(3))
def test_any_characters(matcher_for, seed):
    """Each text is cut alone here, so this also shows that neighbours in a batch change nothing."""
    rng = random.Random(seed)
    texts = ["".join(rng.choices(SOUP, k=rng.randrange(25))) for _ in range(150)]
    pieces = ["ab", "ba", "abs", "aby", "é", "ß", "β", "肺", "12", "1", "bb", "ﬁ", "ς", ",", "."]
    terms, rows = {}, []
    for number in range(120):
        term = " ".join([rng.choice(pieces[:-2]), *rng.choices(pieces, k=rng.randrange(3))])
        if terms.setdefault(tuple(word[0] for word in words_of(term)), f"C{number}") == f"C{number}":
            rows.append((f"C{number}", term))
    expected = [[m for m in brute_force(words_of(text), terms) if is_whole(text, *m[:2])] for text in texts]
    assert sum(map(len, expected)) > 30
    assert_same(matcher_for(rows), texts, expected)


def test_texts_in_several_batches(matcher_for):
    matcher = matcher_for([("A", "lung"), ("B", "lung cancer")])
    long = "é " * (BATCH_CHARACTERS // 2)
    texts = ["lung", "cancer", long + "lung cancer", "", "lung cancer"]
    both = [(0, 11, "B"), (0, 4, "A")]
    shifted = [(start + len(long), end + len(long), concept) for start, end, concept in both]
    assert_same(matcher, texts, [[(0, 4, "A")], [], shifted, [], both])
