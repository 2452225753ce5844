from classifier import search_C
from features import get_features_w2v
from gensim.models import Word2Vec


def train_w2v(
    Xt_train,
    vector_size=200,
    window=5,
    min_count=5,
    negative=10,
    epochs=3,
    seed=101,
    workers=10,
    compute_loss=False,
    **kwargs,
):
    sentences = []
    for document in Xt_train:
        sentences.extend(document)
    model = Word2Vec(
        vector_size=vector_size,
        window=window,
        min_count=min_count,
        negative=negative,
        seed=seed,
        workers=workers,
        sg=1,
        **kwargs,
    )
    model.build_vocab(sentences)
    model.train(sentences, total_examples=model.corpus_count, epochs=epochs, compute_loss=compute_loss)
    return model.wv


def search_hyperparams(Xt_train, y_train, Xt_val, y_val):
    best_params, best_acc = {}, 0
    for size in [50, 100, 200, 300]:
        for window in [3, 5, 10]:
            for epochs in [3, 6]:
                vectors = train_w2v(Xt_train, size, window, epochs=epochs)
                X_train = get_features_w2v(Xt_train, vectors)
                X_val = get_features_w2v(Xt_val, vectors)
                C, acc = search_C(X_train, y_train, X_val, y_val, return_best_acc=True)
                if acc >= best_acc:
                    best_acc = acc
                    best_params = {"vector_size": size, "window": window, "epochs": epochs, "C": C}
    return best_params
