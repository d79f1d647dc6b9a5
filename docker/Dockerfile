# The agent: driver, probe, built-in target and labs. `throttlelab image` builds it, with agent.jar as the context.
# BASE is any image with Java 17 or later in /opt/java/openjdk; it needs no shell.
ARG BASE=eclipse-temurin:17-jre
FROM ${BASE}
ENV PATH=/opt/java/openjdk/bin:/usr/bin:/bin MALLOC_ARENA_MAX=2
COPY agent.jar /agent.jar

# Archive the classes that the agent loads, so that a target under a small quota starts quickly.
RUN ["java", "-Xshare:off", "-XX:-UsePerfData", "-XX:DumpLoadedClassList=/agent.classes", "-jar", "/agent.jar", "classes"]
RUN ["java", "-Xshare:dump", "-XX:-UsePerfData", "-XX:SharedClassListFile=/agent.classes", "-cp", "/agent.jar"]

USER 65532:65532
ENTRYPOINT ["java"]
