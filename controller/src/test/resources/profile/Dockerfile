ARG BASE
FROM ${BASE}
WORKDIR /tmp
WORKDIR /
COPY server.js /server.js
ENV NODE_OPTIONS=--max-old-space-size=77 WANTED=--max-old-space-size=77
CMD ["/server.js"]
