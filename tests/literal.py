"""The published event method, written as slowly and plainly as its definitions."""

import math
from collections import Counter


def tolerance_classes(documents, theta):
    terms = {term for document in documents for term in document}
    return {t: {t} | {u for u in terms if sum(t in d and u in d for d in documents) >= theta} for t in terms}


def approximations(document, classes):
    membership = {term: len(members & set(document)) / len(members) for term, members in classes.items()}
    upper = {term: degree for term, degree in membership.items() if degree > 0 and term not in document}
    return upper, {term for term, degree in membership.items() if degree == 1}


def weights(document, upper, corpus):
    def idf(term):
        return math.log(len(corpus) / sum(term in other for other in corpus))

    own = {term: (1 + math.log(count)) * idf(term) for term, count in Counter(document).items()}
    least = min((weight for weight in own.values() if weight > 0), default=0)
    raw = own | {term: least * idf(term) / (1 + idf(term)) for term in upper}
    return {term: weight / math.hypot(*raw.values()) for term, weight in raw.items() if weight > 0}


def single_pass(vectors, threshold):
    """The event of each vector, and its best cosine."""
    sums, results = [], []
    for vector in vectors:
        if not vector:
            results.append((None, None))
            continue
        cosines = [sum(w * total[t] for t, w in vector.items()) / math.hypot(*total.values()) for total in sums]
        best = max(cosines, default=0)
        if not sums or best < threshold:
            sums.append(Counter())
        event = cosines.index(best) if cosines and best >= threshold else len(sums) - 1
        sums[event].update(vector)
        results.append((event + 1, best))
    return results
