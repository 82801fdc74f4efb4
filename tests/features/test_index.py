import random
from itertools import count, takewhile

from streamlin.features.codes import INEXACT, code_of
from streamlin.features.index import ABSENT, Index
from streamlin.features.lookups import Lookups


def test_it_finds_what_a_set_does_though_codes_collide():
    rng = random.Random(0)
    index, held = Index(), set()
    keys = [(rng.choice([0, 7, 2**64 - 1, rng.getrandbits(64)]), i % 3) for i in range(60)]
    for entry in range(1500):
        if held and rng.random() < 0.45:
            triple = rng.choice(sorted(held))
            held.remove(triple)
            index.remove(*triple)
        else:
            held.add(triple := (*rng.choice(keys), entry))
            index.add(*triple)
        key = rng.choice(keys)
        found = takewhile(ABSENT.__ne__, (index.find(*key, skip) for skip in count()))
        assert sorted(found) == sorted(triple[2] for triple in held if triple[:2] == key)


def test_many_lookups_at_once_equal_single_ones():
    rng = random.Random(1)
    index = Index()
    lookups = Lookups(index)
    for entry in range(30_000):
        index.add(entry * 2, entry % 2, entry)
    for size in 3, 5000, 0, 40:
        keys = [(rng.randrange(60_000), rng.randrange(2)) for _ in range(size)]
        lookups.make_room(size)
        for n, (code, owner) in enumerate(keys):
            lookups.codes[n], lookups.owners[n] = code, owner
        lookups.find(size)
        expected = [code // 2 if code % 4 == 2 * owner else ABSENT for code, owner in keys]
        assert list(lookups.entries[:size]) == expected
    assert len(lookups.codes) < 5000


def test_two_texts_never_share_an_exact_code():
    rng = random.Random(2)
    texts = {"".join(rng.choices("\0\1a\x7f\x80é😀", k=rng.randrange(11))) for _ in range(50_000)}
    exact = [code for code in map(code_of, texts) if code < INEXACT]
    assert len(exact) == len(set(exact)) > 200
