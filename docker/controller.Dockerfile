# The controller, for runs and watches from inside a cluster. After `./throttlelab image` has built the jars:
#   docker build -f docker/controller.Dockerfile -t NAME controller/target
# BASE is any image with a whole Java runtime, 17 or later, on its PATH, and /bin/sh; the agent's is cut down too far.
ARG BASE=eclipse-temurin:17-jre
FROM ${BASE}
COPY deps /opt/throttlelab/deps
COPY throttlelab.jar agent.jar /opt/throttlelab/

USER 65532:65532
ENTRYPOINT ["java", "-XX:+UseSerialGC", "-XX:MaxRAMPercentage=60", "-jar", "/opt/throttlelab/throttlelab.jar"]
