/**
 * Both directions between a watch and Prometheus. {@link SuspectFinder} reads the counters that cAdvisor has left there, and
 * {@link MetricsServer} offers what a running watch has found.
 */
@NullMarked
package dev.throttlelab.watch.prometheus;

import org.jspecify.annotations.NullMarked;
