"""The rules that public and hidden checks share. Each is shown when a program has broken it."""

CASE = "Words that differ only in case are different words. CountVectorizer needs lowercase=False for that."
WHOLE_URL = "Nothing of a URL may be left as a word, whether it is http or https, and wherever it stands."
BESIDE_URL = "The words before and after a URL must stay as they are."
JUNK = "Junk is every character but spaces, letters, digits and # @ _ $ %. Delete it, and leave no space."
SYMBOLS = "Digits and # @ $ % belong to a word, at either end or inside."
LENGTH = "A word has two or more characters, counted after the junk is deleted."
AS_WRITTEN = "The standard models neither stem words nor drop stop words."
