"""A made-up language that translates into English word for word, with adjectives after nouns."""

import random

NOUNS = {"kato": "cat", "hundo": "dog", "birdo": "bird", "fiso": "fish", "muso": "mouse"}
ADJECTIVES = {"granda": "big", "eta": "small", "ruga": "red", "maljuna": "old"}
VERBS = {"vidas": "sees", "amas": "likes", "sekvas": "follows", "trovas": "finds"}

# Small enough to train in a second or two. Epochs end the training, never the clock.
QUICK = {
    "tuning": {"max_rounds": 2, "restarts": 2},
    "network": {"embedding_size": 24, "hidden_size": 24},
    "transformer": {"width": 64, "encoder_layers": 1, "decoder_layers": 1, "batch_pieces": 150},
    "trainer": {"max_epochs": 2, "learning_rate": 0.02, "mixed_precision": False},
    "beam": {"size": 4},
    "advice": {"first_layer": 16, "second_layer": 8, "folds": 3},
    "context": {"embedding_size": 16, "hidden_size": 16, "instances_per_word": 0.3},
    "nnjm": {"embedding_size": 8, "hidden_size": 16},
}
# One of each kind, and each feature.
SYSTEMS = [
    "phrase",
    "hiero",
    "phrase+scdm",
    "hiero+nnjm+icdm",
    "groundhog",
    "rnnsearch",
    "rnnsearch+advice",
    "transformer",
    "transformer+advice",
    "combined",
]


def quick(**tables):
    return QUICK | {name: QUICK.get(name, {}) | values for name, values in tables.items()}


def toy_pairs(count, seed=0, names=0.0):
    """`names` is the share of pairs that start with a name which no other pair has."""
    rng = random.Random(seed)

    def noun_phrase():
        noun = rng.choice(list(NOUNS))
        if rng.random() < 0.3:
            return f"la {noun}", f"the {NOUNS[noun]}"
        adjective = rng.choice(list(ADJECTIVES))
        return f"la {noun} {adjective}", f"the {ADJECTIVES[adjective]} {NOUNS[noun]}"

    def sentence():
        name = "".join(rng.choices("bdgklmnprstz", k=6))
        subject = (f"{name}o", f"{name}y") if rng.random() < names else noun_phrase()
        verb, thing = rng.choice(list(VERBS)), noun_phrase()
        source, target = (
            f"{subject[0]} {verb} {thing[0]}.",
            f"{subject[1]} {VERBS[verb]} {thing[1]}.",
        )
        return source.capitalize(), target.capitalize()

    return [sentence() for _ in range(count)]


def write_corpus(prefix, pairs):
    for language, lines in zip(["eo", "en"], zip(*pairs, strict=True), strict=True):
        text = "".join(f"{line}\n" for line in lines)
        prefix.with_suffix(f".{language}").write_text(text, encoding="utf-8")
    return prefix
