# From the repository's root: docker build -f deploy/Dockerfile -t unrot .
FROM python:3.12-slim
# For sites that need JavaScript: --build-arg PACKAGES="git chromium"
ARG PACKAGES=git
RUN apt-get update && apt-get install -y --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[all]' \
    && useradd --uid 1000 --create-home unrot && install -d -o unrot /data
USER unrot
WORKDIR /data
ENTRYPOINT ["unrot"]
