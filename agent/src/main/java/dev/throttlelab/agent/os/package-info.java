/**
 * What the agent needs from Linux and the JDK does not offer: a few system calls, and the command line of a second
 * JVM. The calls are bound for x86-64 and arm64.
 */
@NullMarked
package dev.throttlelab.agent.os;

import org.jspecify.annotations.NullMarked;
