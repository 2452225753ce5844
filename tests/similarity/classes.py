"""A made-up class. Students pick among a few ways to write each step, as real ones do; copiers disguise."""

import ast
import random
import re

# For each function: its signature, then approaches, in which <a|b> is a choice.
TASKS = {
    "words(text)": [
        "return <re.findall(r'\\w+', text.lower())|[w.lower() for w in re.findall('[A-Za-z]+', text)]>",
        "out = <[]|list()>\nfor w in text.<split()|lower().split()|strip().split(' ')>:\n"
        "    w = <w.strip('.,!?').lower()|re.sub(r'\\W', '', w)|''.join(c for c in w if c.isalpha())>\n"
        "    if <w|len(w) != 0|w != ''>:\n        out<.append(w)| += [w]>\nreturn out",
        "clean = <re.sub('[^a-z]', ' ', text.lower())|text.casefold().replace('.', ' ')>\n"
        "return <clean.split()|list(filter(None, clean.split(' ')))>",
    ],
    "tally(tokens)": [
        "return <dict(Counter(tokens))|Counter(tokens)|{t: tokens.count(t) for t in set(tokens)}>",
        "seen = <{}|dict()>\nfor t in tokens:\n    seen[t] = seen.<get|setdefault>(t, 0) + 1\nreturn seen",
        "seen = <{}|dict()>\nfor t in <tokens|sorted(tokens)>:\n    if <t not in seen|not seen.get(t)>:\n"
        "        seen[t] = 0\n    seen[t] += 1\nreturn seen",
    ],
    "top(counts, k)": [
        "ranked = sorted(<counts.items()|list(counts.items())>, key=lambda p: <(-p[1], p[0])|-p[1]>)\n"
        "return <[p[0] for p in ranked[:k]]|[w for w, _ in ranked][:k]|list(dict(ranked[0:k]))>",
        "keys = <list(counts)|list(counts.keys())|sorted(counts)>\n"
        "keys.sort(key=<counts.get|lambda w: counts[w]>, reverse=True)\nreturn keys[<:k|0:k|"
        ":min(k, len(keys))>]",
    ],
    "matrix(docs, vocab)": [
        "m = np.zeros(<(len(docs), len(vocab))|[len(docs), len(vocab)]><|, dtype=int|, dtype=np.float32>)\n"
        "for i, doc in enumerate(docs):\n    for w in <doc|words(doc)>:\n        if w in <vocab|"
        "vocab.keys()>:\n"
        "            m[<i, vocab[w]|i][vocab[w]|i, vocab.get(w)>] += 1\nreturn m",
        "rows = []\nfor doc in docs:\n    c = <tally(doc)|Counter(doc)|tally(words(doc))>\n"
        "    rows.append([c.get(w, 0) for w in <vocab|sorted(vocab, key=vocab.get)>])\n"
        "return np.<array|asarray|vstack|stack>(rows)",
    ],
    "idf(m)": [
        "df = <(m != 0).sum(axis=0)|np.count_nonzero(m, axis=0)|np.sum(m.astype(bool), 0)|"
        "np.sign(m).sum(0)>\n"
        "n = <len(m)|m.shape[0]|float(len(m))>\n"
        "return <np.log(n / df)|np.log(n) - np.log(df)|-np.log(df / n)|np.log(np.divide(n, df))>",
        "out = []\nfor j in range(<m.shape[1]|len(m[0])>):\n"
        "    df = <sum(1 for r in m if r[j])|len(m[:, j].nonzero()[0])|int((m[:, j] != 0).sum())>\n"
        "    out.append(np.log(<len(m)|m.shape[0]> / df))\nreturn np.array(out)",
    ],
    "cosine(a, b)": [
        "dot = <a @ b|np.dot(a, b)|a.dot(b)|(a * b).sum()|np.inner(a, b)>\n"
        "size = <np.linalg.norm(a) * np.linalg.norm(b)|np.sqrt((a @ a) * (b @ b))|"
        "(sum(a**2) * sum(b**2))**0.5>\n"
        "if <size == 0|not size|np.isclose(size, 0)>:\n    return 0.0\nreturn <dot / size|float(dot / size)>",
    ],
    "accuracy(guesses, labels)": [
        "return <np.mean(np.array(guesses) == labels)|"
        "sum(g == y for g, y in zip(guesses, labels)) / len(labels)>",
        "right = 0\nfor i in range(<len(labels)|0, len(guesses)>):\n    if guesses[i] == labels[i]:\n"
        "        right += 1\nreturn <right / len(labels)|right / max(len(labels), 1)|"
        "float(right) / len(labels)>",
    ],
    "load(path)": [
        "with open(path<|, 'r'|, encoding='utf-8'>) as f:\n    lines = <f.readlines()|"
        "f.read().splitlines()|list(f)>\n"
        "return [<line.strip()|line.rstrip()>.<split('\\t')|split('\\t', 1)|"
        "partition('\\t')[::2]> for line in lines]",
        "f = open(path<|, 'rt'>)\nrows = []\nfor line in <f|f.readlines()>:\n"
        "    label, text = line.<split('\\t')|strip().split('\\t')>\n"
        "    rows.append(<(label, text)|[label, text.strip()]>)\nf.close()\nreturn rows",
    ],
}
GIVEN = '''import re
from collections import Counter

import numpy as np


def report(path):
    """Provided."""
    rows = load(path)
    counts = tally([word for _, text in rows for word in words(text)])
    for place, word in enumerate(top(counts, 10), 1):
        print(f"{place:2}. {word:20} {counts[word] / sum(counts.values()):.1%}")
'''


def _file(bodies):
    parts = [f'def {head}:\n    """A task."""\n    ' + body.replace("\n", "\n    ") for head, body in bodies]
    return {"text.py": ("\n\n\n".join([GIVEN, *parts]) + "\n").encode()}


def skeleton():
    return _file((head, "raise NotImplementedError") for head in TASKS)


def solution(seed, attempted=TASKS):
    rng = random.Random(seed)

    def write(head):
        body = rng.choice(TASKS[head]) if head in attempted else "raise NotImplementedError"
        return re.sub("<(.*?)>", lambda choice: rng.choice(choice[1].split("|")), body)

    return _file((head, write(head)) for head in TASKS)


def disguised(files, seed):
    """The same code with new names, import aliases, comments, docstrings, layout, order and file name."""
    rng = random.Random(seed)
    tree = ast.parse(files["text.py"])
    nodes = list(ast.walk(tree))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)} | {"np"}
    names = {name: f"name_{rng.randrange(10**9)}" for name in sorted(own)}
    for node in nodes:
        for field in {
            ast.Name: ["id"],
            ast.arg: ["arg"],
            ast.FunctionDef: ["name"],
            ast.alias: ["asname"],
        }.get(type(node), []):
            setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
    functions = tree.body[3:]
    for function in functions:
        function.body[0] = ast.Expr(ast.Constant(f"My own work, part {rng.random()}."))
    tree.body[3:] = rng.sample(functions, len(functions))
    lines = [
        line.replace("    ", "\t") + rng.choice(["", "  # mine", "\n"])
        for line in ast.unparse(tree).split("\n")
    ]
    return {"src/answers.py": "\r\n".join(lines).encode()}
