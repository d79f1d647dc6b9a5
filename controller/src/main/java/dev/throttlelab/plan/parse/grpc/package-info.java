/**
 * Checks a plan's gRPC calls against protobuf types: when the plan is read if it names a descriptor set, and otherwise
 * once the target has told its types by reflection.
 */
@NullMarked
package dev.throttlelab.plan.parse.grpc;

import org.jspecify.annotations.NullMarked;
