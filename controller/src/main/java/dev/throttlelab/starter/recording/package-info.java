/**
 * Reads the requests that {@code init --requests} is given. {@code HarReader} and {@code CurlCommand} make
 * {@code Exchange}s. {@code RecordedRequests} rewrites their {@code Fields}, with {@code ValueTracer} for what an earlier response
 * gave and variables for {@code Credentials}.
 */
@NullMarked
package dev.throttlelab.starter.recording;

import org.jspecify.annotations.NullMarked;
