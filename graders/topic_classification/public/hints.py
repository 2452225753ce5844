"""The hints that public and hidden checks share."""

FORMAT = "Print the instance number, one space and the topic on each line, and nothing else."
QUOTES = (
    "Read every line of both files: there is no header, and a quotation mark is an ordinary character. "
    "For csv or pandas, pass quoting=csv.QUOTE_NONE."
)
RUNS = "Take both file names from sys.argv, read files of any length, and print the answers."
LEARN = "Train on the first file, and classify the text of the second. Its topic field means nothing."
CASE = "Keep the case of letters. CountVectorizer makes them lower case unless you pass lowercase=False."
URLS = (
    "Replace the whole of every URL, http or https, wherever it stands, and nothing beyond it. "
    "Do so before you delete junk."
)
JUNK = (
    "Delete every character but spaces, letters, digits and # @ _ $ %, in both files, and put nothing in "
    "its place. In a pattern, A-z is not A-Z: it takes in some junk."
)
SYMBOLS = (
    "Digits and # @ $ % belong to a word, at either end or inside. CountVectorizer's own token_pattern "
    "drops the symbols, and so does \\b."
)
LENGTH = "A word has two or more characters, counted after the junk is deleted."
AS_WRITTEN = "The standard models neither stem words nor drop stop words."
