"""The worker: leases, the clustering process, commits and Prometheus."""
