import kmeans
import matplotlib.pyplot as plt
from features import get_features_w2v, tokenise_text
from sklearn.manifold import TSNE
from word2vec import train_w2v


def plot(X, clusters, filename):
    points = TSNE(n_components=2, init="random").fit_transform(X)
    plt.figure()
    plt.scatter(points[:, 0], points[:, 1], c=clusters)
    plt.savefig(filename)
    plt.show()


def cluster_reviews_w2v(Xr, K, max_iter, rng=None):
    Xt = []
    for review in Xr:
        Xt.append([tokenise_text(sentence) for sentence in review.split(".")])
    vectors = train_w2v(Xt, vector_size=300, window=10)
    X = get_features_w2v(Xt, vectors)
    centroids, clusters = kmeans.kmeans(X, K=K, max_iter=max_iter, rng=rng)
    plot(X, clusters, "w2v_" + str(K) + ".png")
