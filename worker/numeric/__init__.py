"""Arrays in and out: t-SNE, K-means, LSA, neighbours and sparse algebra. Nothing here knows about news."""
