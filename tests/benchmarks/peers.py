"""The scripts that people write without rtk, as whole processes to measure it against.

peers.py segment  {jieba,rjieba} {words,nouns} FILE
peers.py detect   {jieba,rjieba} {words,nouns} FILE [THRESHOLD]
peers.py cluster  FILE THRESHOLD
peers.py classify {svm,svm-chars,knn,fasttext} TRAIN TEST
peers.py tags     TRAIN TEST
peers.py regions  DELTA BASE ADDED
"""

import importlib
import json
import sys
import tempfile
import unicodedata


def load(path):
    with open(path, "rb") as file:
        return list(map(json.loads, file))


def dump(records, name, values):
    for record, value in zip(records, values):
        sys.stdout.write(json.dumps({**record, name: value}, ensure_ascii=False) + "\n")


def texts(records):
    return [unicodedata.normalize("NFKC", f"{r.get('title', '')}\n{r.get('text', '')}").lower() for r in records]


def analyser(engine, kind, shortest=1):
    if kind == "words":
        cut = importlib.import_module(engine).cut
        if shortest == 1:
            return lambda text: list(filter(str.isalnum, cut(text)))
        return lambda text: [word for word in cut(text) if len(word) >= shortest and word.isalnum()]
    tag = importlib.import_module("jieba.posseg").cut if engine == "jieba" else importlib.import_module(engine).tag
    return lambda text: [word for word, part in tag(text) if len(word) > 1 and part[0] == "n"]


def segment(engine, kind, path):
    records = load(path)
    dump(records, "tokens", map(analyser(engine, kind), texts(records)))


def detect(engine, kind, path, threshold="0.15"):
    """One pass over dense TF-IDF centroids. Unlike a stream, it knows the IDF of the whole file."""
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer

    records = load(path)
    tfidf = TfidfVectorizer(
        analyzer=analyser(engine, kind, 2), sublinear_tf=True, max_features=50_000, dtype=np.float32
    )
    matrix = tfidf.fit_transform(texts(records))
    centroids, squares, events, opened = np.zeros((matrix.shape[1], 256), np.float32), np.zeros(len(records) + 1), [], 0
    for row in range(len(records)):
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        columns, vector = matrix.indices[entries], matrix.data[entries]
        products = vector @ centroids[columns, : opened + 1]
        cosines = products / np.sqrt(squares[: opened + 1] + 1e-12)
        event = int(np.argmax(cosines)) if cosines.max() >= float(threshold) else opened
        opened += event == opened
        if opened == centroids.shape[1]:
            centroids = np.pad(centroids, [(0, 0), (0, opened)])
        centroids[columns, event] += vector
        squares[event] += vector @ vector + 2 * products[event]
        events.append(event)
    dump(records, "event", events)


def cluster(path, threshold):
    """Average linkage with the whole file in view, on words and, for Chinese, characters."""
    from sklearn import metrics, pipeline
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.text import TfidfVectorizer

    records = load(path)
    bodies = texts(records)
    views = [TfidfVectorizer(analyzer=analyser("rjieba", "words"), sublinear_tf=True)]
    if 4 * sum(map(str.isascii, bodies)) <= len(bodies):
        views.append(TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True))
    distances = metrics.pairwise_distances(pipeline.make_union(*views).fit_transform(bodies), metric="cosine")
    reach = 1 - float(threshold)
    linkage = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=reach)
    dump(records, "event", linkage.fit_predict(distances).tolist())


def by_fasttext(words, train, test):
    import fasttext

    with tempfile.NamedTemporaryFile("w", buffering=1) as corpus:
        for record, text in zip(train, texts(train)):
            print(f"__label__{record['label']}", *words(text), file=corpus)
        settings = {"epoch": 50, "lr": 1.0, "dim": 50, "minn": 1, "maxn": 2, "bucket": 200_000, "thread": 2}
        model = fasttext.train_supervised(corpus.name, verbose=0, **settings)
    labels, _ = model.predict([" ".join(words(text)) for text in texts(test)])
    return [best.removeprefix("__label__") for (best,) in labels]


def by_scikit_learn(method, words, train, test):
    from sklearn import neighbors, pipeline, svm
    from sklearn.feature_extraction.text import TfidfVectorizer

    views = [TfidfVectorizer(analyzer=words, sublinear_tf=True)]
    if method == "svm-chars":
        views.append(TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True))
    knn = neighbors.KNeighborsClassifier(min(35, len(train)), weights="distance")
    model = pipeline.make_pipeline(pipeline.make_union(*views), knn if method == "knn" else svm.LinearSVC())
    return model.fit(texts(train), [record["label"] for record in train]).predict(texts(test)).tolist()


def classify(method, train_path, test_path):
    data = analyser("rjieba", "words"), load(train_path), load(test_path)
    dump(data[2], "predicted", by_fasttext(*data) if method == "fasttext" else by_scikit_learn(method, *data))


def tags(train_path, test_path):
    """An SVM for each label. A record gets those that claim it, or else the one that comes nearest."""
    import numpy as np
    from sklearn import multiclass, pipeline, preprocessing, svm
    from sklearn.feature_extraction.text import TfidfVectorizer

    train, test, binariser = load(train_path), load(test_path), preprocessing.MultiLabelBinarizer()
    views = pipeline.make_union(
        TfidfVectorizer(analyzer=analyser("rjieba", "words"), sublinear_tf=True),
        TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True),
    )
    model = pipeline.make_pipeline(views, multiclass.OneVsRestClassifier(svm.LinearSVC(class_weight="balanced")))
    model.fit(texts(train), binariser.fit_transform([record["label"] for record in train]))
    margins = model.decision_function(texts(test))
    claimed = margins > 0
    claimed[np.arange(len(test)), margins.argmax(axis=1)] = True
    dump(test, "predicted", map(list, binariser.inverse_transform(claimed)))


def regions(delta, base_path, added_path):
    """A k-d tree for the first objects, and then the paper's update for each of the others."""
    import numpy as np
    from scipy.spatial import KDTree

    records, radius = load(base_path), float(delta)
    known = len(records)
    records += load(added_path)
    table = np.array([record["values"] for record in records])
    spans = np.ptp(table[:known], axis=0)
    table = (table - table[:known].min(axis=0)) / (spans + (spans == 0))
    names, classes = np.unique([record["label"] for record in records], return_inverse=True)
    counts = np.identity(len(names), int)[classes]
    pairs = KDTree(table[:known]).query_pairs(radius, output_type="ndarray")
    np.add.at(counts, (pairs, classes[pairs[:, ::-1]]), 1)
    norms = np.square(table).sum(axis=1)
    for row in range(known, len(table)):
        (near,) = np.nonzero(norms[:row] - 2 * (table[:row] @ table[row]) <= radius**2 - norms[row])
        counts[row] += np.bincount(classes[near], minlength=len(names))
        counts[near, classes[row]] += 1
    dump(records, "probability", (counts[np.arange(len(table)), classes] / counts.sum(axis=1)).tolist())


if __name__ == "__main__":
    {job.__name__: job for job in (segment, detect, cluster, classify, tags, regions)}[sys.argv[1]](*sys.argv[2:])
