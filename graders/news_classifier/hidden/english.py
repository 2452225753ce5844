"""Words on whose lemmas every sound lemmatiser agrees."""

PLAIN = [
    "airport", "bridge", "camera", "castle", "doctor", "engine", "forest", "garden", "island", "kitchen",
    "lemon", "market", "mountain", "pencil", "planet", "river", "table", "ticket", "village", "window",
]  # fmt: skip
PLURALS = {
    "animals": "animal", "cars": "car", "children": "child", "citizens": "citizen", "companies": "company",
    "countries": "country", "customers": "customer", "dogs": "dog", "elections": "election",
    "friends": "friend", "months": "month", "soldiers": "soldier", "students": "student", "women": "woman",
}  # fmt: skip
VERBS = {
    "announced": "announce", "came": "come", "decided": "decide", "gave": "give", "kept": "keep",
    "knew": "know", "received": "receive", "told": "tell", "took": "take", "went": "go", "wrote": "write",
}  # fmt: skip
STOP_WORDS = [
    "about", "and", "because", "between", "but", "for", "from", "if", "into", "of", "or", "the", "they",
    "through", "to", "was", "were", "which", "with", "you",
]  # fmt: skip
# Not stop words, though their lemmas are.
STOP_FORMS = ["been", "gets", "getting", "having", "said", "says"]
# Not stop words, though each lies inside one, or has one inside it.
NEAR_STOP_WORDS = ["band", "cause", "cross", "hat", "hen", "hose", "mother", "theory"]
