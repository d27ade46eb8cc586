import gc

import pytest
from rule_reference import Reference, build, random_pairs

from jethro.smt.rules.table import RuleTable


def test_a_mapped_table_finds_the_same_rules(tmp_path):
    pairs = random_pairs(seed=1, count=30)
    build(pairs)[0].save(tmp_path)
    table = RuleTable.load(tmp_path)
    expected = set(Reference(pairs).rules)
    sources = {source for source, _ in expected}
    assert {(f, tuple(table.target(rule))) for f in sources for rule in table.find(f)} == expected


@pytest.mark.parametrize("source", [[], [3], [4], [3, 4, 4], [-1], [10**6]])
def test_other_phrases_have_no_rules(source):
    table, _ = build([([3, 4], [5], [(0, 0), (1, 0)])])
    assert len(table.find([3, 4])) == 1
    assert not table.find(source)


def test_an_empty_table_loads(tmp_path):
    build([])[0].save(tmp_path)
    assert not RuleTable.load(tmp_path).find([3])


def test_the_native_table_keeps_its_arrays_mapped(tmp_path):
    table, _ = build(random_pairs(seed=2, count=30))
    table.save(tmp_path)
    native = RuleTable.load(tmp_path).native
    gc.collect()
    assert native.locate(table.native).tolist() == list(range(len(table)))
