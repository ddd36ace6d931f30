"""The best way that a capable user would do each job without tlnet. None of this imports tlnet."""

import numpy as np
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits


def normalized(W):
    scale = sparse.diags_array(np.maximum(W.sum(axis=1), 1e-12) ** -0.5)
    return sparse.csr_array(scale @ W @ scale)


def unit_sums(X):
    totals = X.sum(axis=1, keepdims=True)
    return X / np.where(totals > 0, totals, 1)


def dense_factorization(adjacencies, k, alpha, beta, n_iter=200):
    """Dense inverses and the paper's rules, in single precision. Returns the final J."""
    rng = np.random.default_rng(0)
    P = [linalg.inv(np.float32(np.eye(W.shape[0]) - alpha * normalized(W).toarray())) for W in adjacencies]
    for p in P:
        p[p < 1e-12] = 0  # or products become subnormal numbers, on which arithmetic is slow
    F, R = ([unit_sums(rng.random((len(p), k), np.float32)) for p in P] for _ in "FR")
    A = rng.random((k, k), np.float32)
    for _ in range(n_iter):
        above, below = 0, beta * A
        for i, p in enumerate(P):
            G = p @ R[i] @ A.T
            F[i] = unit_sums(np.maximum(F[i] * G / (F[i] @ (F[i].T @ G) + 1e-24), 1e-12))
            PF = p @ F[i]
            G = PF @ A
            R[i] = unit_sums(np.maximum(R[i] * G / (R[i] @ (R[i].T @ G) + 1e-24), 1e-12))
            above, below = above + PF.T @ R[i], below + (F[i].T @ F[i]) @ A @ (R[i].T @ R[i])
        A = np.maximum(A * above / below, 1e-12)
    return sum(np.sum((p - f @ A @ r.T) ** 2) for p, f, r in zip(P, F, R, strict=True)) + beta * np.sum(A**2)


@threadpool_limits.wrap(1)  # with more threads, these small fits can be 20 times slower
def vectorised_ica(W, X, y, known, max_iter=10):
    """Logistic regression on unit feature rows and neighbours' label shares; all nodes at once, until they settle."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import normalize

    X, one_hot, model = normalize(X), np.eye(y.max() + 1), LogisticRegression(C=50, max_iter=1000)
    labels = model.fit(X[known], y[known]).predict(X)
    labels[known] = y[known]
    model.fit(sparse.hstack([X[known], 0.4 * unit_sums(W[known] @ one_hot[labels])], format="csr"), y[known])
    own = X @ model.coef_[:, : X.shape[1]].T + model.intercept_
    for _ in range(max_iter):
        scores = own + 0.4 * unit_sums(W @ one_hot[labels]) @ model.coef_[:, X.shape[1] :].T
        previous, labels = labels, model.classes_[scores.argmax(axis=1)]
        labels[known] = y[known]
        if (labels == previous).all():
            break
    return labels


def power_iteration(W, y, known, alpha=0.9, max_iter=30):
    """Label spreading in single precision, until hardly any label changes."""
    L, Y0 = (alpha * normalized(W)).astype(np.float32), np.zeros((len(y), y.max() + 1), np.float32)
    Y0[known, y[known]] = 1
    Y, labels = Y0, y * 0
    for step in range(1, max_iter + 1):
        Y = L @ Y
        Y += Y0
        if step % 5 == 0:
            previous, labels = labels, Y.argmax(axis=1)
            if (labels != previous).mean() < 0.01:
                break
    return labels


def vectorised_wvrn(W, Y, known, n_iter=15):
    scores, mean = np.zeros(Y.shape), sparse.diags_array(1 / np.maximum(W.sum(axis=1), 1e-12)) @ W
    scores[known] = Y[known]
    for beta in 0.99 ** np.arange(n_iter):
        scores = beta * (mean @ scores) + (1 - beta) * scores
        scores[known] = Y[known]
    return scores


def vectorised_scrn(W, SF, Y, known, n_iter=15, b=0.01):
    """SCRN in whole-array NumPy and SciPy operations. Returns the scores."""
    scores, beta = np.zeros(Y.shape), 0.5
    scores[known] = Y[known]
    mean = sparse.diags_array(1 / np.maximum(W.sum(axis=1), 1e-12)) @ W
    powered = SF.data[:, None] ** b
    by_node = sparse.csr_array((np.ones(SF.nnz), np.arange(SF.nnz), SF.indptr))
    for iteration in range(n_iter):
        RV = SF.T @ scores / (len(Y) if iteration else 1)
        propagation = unit_sums(by_node @ np.minimum(powered, (RV**b)[SF.indices]))
        scores = unit_sums(beta * unit_sums(propagation * (mean @ scores)) + (1 - beta) * scores)
        scores[known], beta = Y[known], beta * 0.99
    return scores


def edge_k_means(W, n_clusters):
    """scikit-learn's `KMeans` on the edge vectors. Returns the social features."""
    from sklearn.cluster import KMeans

    u, v = sparse.triu(W).coords
    rows = np.tile(np.arange(len(u), dtype=np.int32), 2)
    edges = sparse.csr_array((np.ones(2 * len(u)), (rows, np.r_[u, v])), shape=(len(u), W.shape[0]))
    cluster = KMeans(n_clusters, n_init=1, random_state=0).fit_predict(edges)
    return sparse.csr_array(edges.T @ sparse.csr_array((np.ones(len(u)), (np.arange(len(u)), cluster))))


def read_edges(path):
    """pandas and SciPy: the symmetric 0/1 adjacency without self-loops, and the ids."""
    import pandas as pd

    table = pd.read_csv(path, engine="pyarrow")
    codes, ids = pd.factorize(pd.concat([table.source, table.target]))
    u, v = codes.reshape(2, -1)
    W = sparse.csr_array((np.ones((u != v).sum()), (u[u != v], v[u != v])), shape=(len(ids), len(ids)))
    return (W + W.T).sign(), ids


def neural(kind, W, X, y, known, epochs=200, seed=0):
    """A two-layer "gcn", "appnp" or "mlp", with sparse features and a sparse adjacency. Returns the probabilities."""
    import torch
    from sklearn.preprocessing import normalize
    from torch.nn.functional import cross_entropy, dropout
    from torch_geometric.nn import GCNConv

    def tensor(matrix, values=None):
        parts = (torch.tensor(matrix.indptr), torch.tensor(matrix.indices))
        values = torch.tensor(matrix.data, dtype=torch.float32) if values is None else values
        return torch.sparse_csr_tensor(*parts, values, matrix.shape)

    torch.manual_seed(seed)
    X = normalize(X)
    A, words = tensor(normalized(W + sparse.eye_array(len(y)))), tensor(X).values()
    first, second = GCNConv(X.shape[1], 64, normalize=False), GCNConv(64, int(y.max()) + 1, normalize=False)
    groups = [{"params": first.parameters(), "weight_decay": 5e-4}, {"params": second.parameters()}]
    optimizer, truth = torch.optim.Adam(groups, lr=0.01), torch.tensor(y[known])

    def layer(conv, rows):
        return conv(rows, A) if kind == "gcn" else conv.lin(rows) + conv.bias

    def forward(training):
        hidden = layer(first, tensor(X, dropout(words, 0.5, training))).relu()
        own = out = layer(second, dropout(hidden, 0.5, training))
        for _ in range(10 if kind == "appnp" else 0):
            out = 0.9 * (A @ out) + 0.1 * own
        return out

    for _ in range(epochs):
        optimizer.zero_grad()
        cross_entropy(forward(True)[known], truth).backward()
        optimizer.step()
    return forward(False).softmax(dim=1).detach().numpy()


def correct_and_smooth(W, X, y, known):
    import torch
    from torch_geometric.nn import CorrectAndSmooth

    post, edges = CorrectAndSmooth(50, 0.8, 50, 0.8), torch.tensor(np.array(W.tocoo().coords), dtype=torch.long)
    given = torch.eye(int(y.max()) + 1)[y[known]], torch.tensor(known), edges
    return post.smooth(post.correct(torch.tensor(neural("mlp", W, X, y, known)), *given), *given).numpy()


def diffusion(W, y, known):
    from sknetwork.classification import DiffusionClassifier

    labels = np.full(len(y), -1)
    labels[known] = y[known]
    return DiffusionClassifier().fit_predict(sparse.csr_matrix(W), labels)


def one_vs_rest(model, X, Y, known):
    """The scores of one copy of a linear model for each class."""
    from sklearn.multiclass import OneVsRestClassifier

    scores = OneVsRestClassifier(model).fit(X[known], Y[known]).decision_function(X)
    return np.where(Y[known].any(axis=0), scores, scores.min())  # scikit-learn gives an unseen class the margin 0


def netmf(W, window=10, dimensions=128):
    """The embedding of exact NetMF, in single precision."""
    from scipy.sparse.linalg import svds

    degree, L = np.maximum(W.sum(axis=1), 1).astype(np.float32), normalized(W).astype(np.float32)
    M = np.empty(W.shape, np.float32)
    # A band of columns at a time stays in the cache, which is faster than whole dense powers.
    for start in range(0, len(M), 256):
        power = total = L[:, start : start + 256].toarray()
        for _ in range(window - 1):
            power = L @ power
            total = total + power
        scale = np.outer(degree[start : start + 256], degree) ** -0.5 * (degree.sum() / window)
        M[start : start + 256] = np.log(np.maximum(total.T * scale, 1))
    U, s, _ = svds(sparse.csr_array(M), dimensions, return_singular_vectors="u", rng=0)
    return U * np.sqrt(s)
