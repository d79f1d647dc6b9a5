/**
 * gRPC's statuses, its framing of messages, and the translation between JSON and protobuf. The controller checks a plan's
 * calls with the same types by which a driver encodes them.
 */
@NullMarked
package dev.throttlelab.api.grpc;

import org.jspecify.annotations.NullMarked;
