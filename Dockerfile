# The full image has `strip`, and the same Python in the same place as the slim one.
FROM python:3.11 AS build
RUN pip install --no-cache-dir uv==0.14.0
# The user who runs it cannot write bytecode, and would compile every import at every start.
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 PYTHONNODEBUGRANGES=1
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY app app
COPY migrations migrations
# For GRIB and NetCDF files and the heat networks, build with --build-arg EXTRAS=[gridded,heat].
ARG EXTRAS=""
RUN python -m venv --without-pip /opt/sitecast \
    && uv pip install --link-mode copy --python /opt/sitecast --constraints constraints.txt ".${EXTRAS}"
# What is never read: tests, C sources, Arrow's RPC and cloud clients, pvlib's tables, all of Plotly but the dashboard's
# script, and debugging symbols. Libraries that their wheel has relinked keep theirs, since `strip` can break those.
RUN set -- /opt/sitecast/lib/*/site-packages \
    && find "$1" -type d \( -name tests -o -name include \) -prune -exec rm -r {} + \
    && find "$1" -type f -regex '.*\.\(a\|c\|cpp\|pxd\|pxi\|pyx\)' -delete \
    && rm -r "$1"/pyarrow/*flight* "$1"/pyarrow/*s3* "$1"/pyarrow/*gcs* "$1"/pyarrow/*azure* "$1/pvlib/data" \
    && find "$1/plotly" -type f ! -name plotly.min.js -delete \
    && find "$1/plotly" -type d -empty -delete \
    && find "$1/fontTools" "$1/kiwisolver" "$1/sqlalchemy" "$1/uvloop" "$1/xxhash" "$1/yaml" "$1/zstandard" \
        -name '*.so' -exec strip --strip-debug {} +

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home sitecast && install -d -o sitecast -g sitecast /data
COPY --from=build /opt/sitecast /opt/sitecast
ENV PATH=/opt/sitecast/bin:$PATH PYTHONUNBUFFERED=1 MPLCONFIGDIR=/data/.matplotlib
USER 10001
# The default SQLite file and models_store/ lie in the working folder.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["sitecast"]
CMD ["serve", "--host", "0.0.0.0"]
