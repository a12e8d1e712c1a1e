# Build from the repository's root: docker build -f docker/Dockerfile -t dealhall .
ARG BASE=docker.io/library/python:3.12-slim

FROM ${BASE} AS build
COPY pyproject.toml hatch_build.py README.md LICENSE /source/
COPY dealhall /source/dealhall
# With no network, mount a folder of wheels and set these two.
ARG PIP_NO_INDEX=0
ARG PIP_FIND_LINKS=""
RUN python3 -m venv /opt/dealhall && /opt/dealhall/bin/pip install --no-cache-dir "/source[postgres]"

FROM ${BASE}
# The id is that of Mosquitto's image, so that the broker can read the access files that the hub writes.
RUN useradd --uid 1883 --user-group --create-home dealhall && install -d -o dealhall -g dealhall /runs
COPY --from=build /opt/dealhall /opt/dealhall
ENV PATH=/opt/dealhall/bin:/usr/local/bin:/usr/bin:/bin
USER 1883:1883
WORKDIR /runs
ENTRYPOINT ["dealhall"]
CMD ["--help"]
