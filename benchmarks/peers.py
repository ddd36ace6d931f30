"""What people use today for each job, written as they would write it. None of this imports tlnet."""

import numpy as np
from scipy import sparse


def normalized(W):
    scale = sparse.diags_array(np.maximum(W.sum(axis=1), 1e-12) ** -0.5)
    return sparse.csr_array(scale @ W @ scale)


def unit_sums(X):
    totals = X.sum(axis=1, keepdims=True)
    return X / np.where(totals > 0, totals, 1)


def dense_factorization(adjacencies, k, alpha, beta, n_iter=200):
    """Dense inverses and the paper's rules. Returns the final J."""
    rng = np.random.default_rng(0)
    P = [np.linalg.inv(np.eye(W.shape[0]) - alpha * normalized(W).toarray()) for W in adjacencies]
    F, R = ([unit_sums(rng.random((len(p), k))) for p in P] for _ in "FR")
    A = rng.random((k, k))
    for _ in range(n_iter):
        above, below = 0, beta * A
        for i, p in enumerate(P):
            G = p @ R[i] @ A.T
            F[i] = unit_sums(np.maximum(F[i] * G / (F[i] @ (F[i].T @ G)), 1e-12))
            PF = p @ F[i]
            G = PF @ A
            R[i] = unit_sums(np.maximum(R[i] * G / (R[i] @ (R[i].T @ G)), 1e-12))
            above, below = above + PF.T @ R[i], below + (F[i].T @ F[i]) @ A @ (R[i].T @ R[i])
        A = A * above / below
    return sum(np.sum((p - f @ A @ r.T) ** 2) for p, f, r in zip(P, F, R, strict=True)) + beta * np.sum(A**2)


def looped_ica(W, X, y, known, n_sweeps=10):
    """One scikit-learn `predict` for each node in each sweep."""
    from sklearn.linear_model import LogisticRegression

    rng, X, n_classes = np.random.default_rng(0), X.toarray(), y.max() + 1
    unknown = np.setdiff1d(np.arange(len(y)), known)
    labels = LogisticRegression(max_iter=1000).fit(X[known], y[known]).predict(X)
    labels[known] = y[known]

    def row(i):
        counts = np.bincount(labels[W.indices[W.indptr[i] : W.indptr[i + 1]]], minlength=n_classes)
        return np.r_[X[i], counts / max(counts.sum(), 1)]

    model = LogisticRegression(max_iter=1000).fit([row(i) for i in known], y[known])
    for _ in range(n_sweeps):
        for i in rng.permutation(unknown):
            labels[i] = model.predict(row(i)[None])[0]
    return labels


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


def gcn(W, X, y, known, epochs=200):
    """PyTorch Geometric's two-layer GCN, with sparse features and a sparse, pre-normalised adjacency."""
    import torch
    from sklearn.preprocessing import normalize
    from torch.nn.functional import cross_entropy, dropout
    from torch_geometric.nn import GCNConv

    def tensor(matrix, values=None):
        parts = (torch.tensor(matrix.indptr), torch.tensor(matrix.indices))
        values = torch.tensor(matrix.data, dtype=torch.float32) if values is None else values
        return torch.sparse_csr_tensor(*parts, values, matrix.shape)

    torch.manual_seed(0)
    X = normalize(X)
    A, words = tensor(normalized(W + sparse.eye_array(len(y)))), tensor(X).values()
    first, second = GCNConv(X.shape[1], 64, normalize=False), GCNConv(64, int(y.max()) + 1, normalize=False)
    groups = [{"params": first.parameters(), "weight_decay": 5e-4}, {"params": second.parameters()}]
    optimizer, truth = torch.optim.Adam(groups, lr=0.01), torch.tensor(y[known])

    def forward(training):
        hidden = first(tensor(X, dropout(words, 0.5, training)), A).relu()
        return second(dropout(hidden, 0.5, training), A)

    for _ in range(epochs):
        optimizer.zero_grad()
        cross_entropy(forward(True)[known], truth).backward()
        optimizer.step()
    return forward(False).argmax(dim=1).numpy()


def netmf(W, Y, known, window=10, dimensions=128):
    """Exact NetMF, in single precision, and one logistic regression a class. Returns the scores."""
    from scipy.sparse.linalg import svds
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier

    degree, L = W.sum(axis=1).astype(np.float32), normalized(W).astype(np.float32)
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
    embedding = U * np.sqrt(s)
    model = OneVsRestClassifier(LogisticRegression(max_iter=1000)).fit(embedding[known], Y[known])
    return model.predict_proba(embedding)
