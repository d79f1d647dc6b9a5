/**
 * Reads Kubernetes manifests: their services with today's limits, their secrets, and what in them would reach outside a
 * namespace. It calls no cluster; the API server judges everything else.
 */
@NullMarked
package dev.throttlelab.input.manifests;

import org.jspecify.annotations.NullMarked;
