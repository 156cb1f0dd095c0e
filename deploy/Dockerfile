# From the top of the checkout: docker build -f deploy/Dockerfile -t wirecluster:0.1.0 .
ARG BASE=python:3.13-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml README.md deploy/constraints.txt ./
COPY worker worker
RUN python -m venv /opt/wirecluster \
    && /opt/wirecluster/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM ${BASE}
RUN useradd --uid 10001 --user-group --no-create-home wirecluster
RUN install -d -o 10001 -g 10001 /var/cache/wirecluster
COPY --from=build /opt/wirecluster /opt/wirecluster

# Kernels are compiled for the processor that runs them, so they are cached in a volume and not in the image.
# Only that volume and the temporary folder are ever written.
ENV PATH=/opt/wirecluster/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/wirecluster/numba \
    XDG_CACHE_HOME=/var/cache/wirecluster \
    WIRECLUSTER_METRICS=0.0.0.0:9464
VOLUME /var/cache/wirecluster
USER 10001:10001
EXPOSE 9464
ENTRYPOINT ["wirecluster"]
CMD ["run"]
