"""Pure: term selection, neighbours, t-SNE, K-means, keywords and scores."""
