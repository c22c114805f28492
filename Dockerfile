FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
# Each container's own, unlike the data folder.
ENV TWITE_METRICS_DIR=/tmp/metrics TWITE_HEARTBEAT_FILE=/tmp/heartbeat

COPY requirements.txt /src/
RUN pip install --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src && useradd --uid 1000 --create-home twite

USER twite
WORKDIR /home/twite
RUN mkdir data
EXPOSE 8000
# By itself, this needs a proxy that buffers slow clients. docker-compose.yml adds one.
CMD ["granian", "twitter.wsgi:application", "--interface=wsgi", "--host=0.0.0.0", "--port=8000", \
     "--blocking-threads=8", "--blocking-threads-idle-timeout=600", "--respawn-failed-workers", \
     "--workers-kill-timeout=5", "--no-ws"]
