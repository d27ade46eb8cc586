from rule_reference import encode, random_pairs
from search_reference import affiliation

from jethro.smt.joint_model import affiliations


def test_affiliations_follow_the_heuristic():
    pairs = random_pairs(seed=0, count=300)
    corpus, links = encode(pairs)
    expected = [affiliation(links, j) for _, target, links in pairs for j in range(len(target))]
    assert affiliations(corpus.target, links).tolist() == expected


def test_a_word_takes_its_middle_link_and_an_unlinked_one_looks_right_first():
    corpus, links = encode([([3] * 5, [3] * 4, [(0, 0), (1, 0), (3, 0), (4, 2)])])
    assert affiliations(corpus.target, links).tolist() == [1, 4, 4, 4]
