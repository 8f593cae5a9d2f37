FROM python:3.12-slim AS build
RUN python -m venv /opt/foldwise
WORKDIR /source
COPY requirements.txt ./
RUN /opt/foldwise/bin/pip install --no-cache-dir --require-hashes -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY examples/orders.csv examples/
COPY service service
COPY worker worker
RUN /opt/foldwise/bin/pip install --no-cache-dir --no-deps .

FROM python:3.12-slim
# LightGBM needs the system's OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home foldwise \
    && install --directory --owner foldwise /data
COPY --from=build /opt/foldwise /opt/foldwise
ENV PATH=/opt/foldwise/bin:$PATH FOLDWISE_HOST=0.0.0.0 FOLDWISE_PORT=8000 FOLDWISE_DATA_DIR=/data
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['FOLDWISE_PORT'])); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["foldwise"]
CMD ["serve"]
