# Any Debian image whose python3 is 3.14 and has venv and the C headers.
ARG BASE_IMAGE=docker.io/library/python:3.14.8-slim-trixie

FROM ${BASE_IMAGE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev tini
RUN python3 -m venv /opt/installer && python3 -m venv --without-pip /opt/streamlin
WORKDIR /source
COPY pyproject.toml setup.py constraints.txt README.md ./
COPY streamlin streamlin
RUN /opt/installer/bin/pip wheel --no-deps --wheel-dir /wheels .
RUN /opt/installer/bin/pip --python /opt/streamlin/bin/python install \
    --constraint constraints.txt "$(echo /wheels/*.whl)[aws,registry,serve]"

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="streamlin" \
      org.opencontainers.image.description="Learns online linear models from a Kafka topic"
COPY --from=build /opt/streamlin /opt/streamlin
COPY --from=build /usr/bin/tini-static /usr/local/bin/tini
ENV PATH=/opt/streamlin/bin:/usr/local/bin:/usr/bin:/bin \
    PYTHONDONTWRITEBYTECODE=1 \
    PYTHONUNBUFFERED=1 \
    XDG_CACHE_HOME=/var/cache
# Waiting examples are cached here. As a volume it stays writable under --read-only.
RUN install --directory --owner 65532 --group 65532 /var/cache/streamlin
VOLUME /var/cache/streamlin
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8000 8080
# Process 1 ignores a signal that it has no handler for, and Python has none while it starts.
ENTRYPOINT ["tini", "--", "streamlin"]
CMD ["run"]
