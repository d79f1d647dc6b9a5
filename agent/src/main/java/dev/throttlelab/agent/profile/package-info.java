/**
 * Samples the stacks of cgroups with the kernel's {@code cpu-clock}, and names them in the profiler. The targets' files are
 * untrusted: they are found only inside a process's root, read in bounded pieces, and may be cut short at any moment.
 *
 * <p>A sample stands for 4.7 ms of CPU time, or 8.9 ms in a group with a profiled JVM. Samples miss some time of context
 * switches, and the end of each JVM thread's last interval, so they give shares, and the cgroup's counter gives the total.
 *
 * <ul>
 *   <li>Go 1.18 and later is named when stripped, with inlined functions. Closures of one function share a name.
 *   <li>Native code needs symbols in its own file, and frame pointers for its callers. The caller of a function without one is
 *       skipped, and inlined functions count as their callers. C++ operators, a few templates and Rust's v0 names stay mangled.
 *   <li>Node needs its flags, and so a restart. A function that V8 has inlined counts as its caller. It does not start unless it can write to {@code /tmp}. Node 24 also writes a log to its working folder, which is removed unless the process ends before the probe sees it; where it may not write, that log goes to its output.
 *   <li>A HotSpot JVM loads async-profiler from {@code /tmp}, which must allow writing and running. It names interpreted and
 *       inlined methods, and counts kernel time as the caller's. A watched JVM shows threads, and its own native functions.
 *   <li>Python, PHP and Ruby show processes, threads and native functions.
 *   <li>The kernel keeps the innermost 127 frames by default, and a JVM 256.
 * </ul>
 */
@NullMarked
package dev.throttlelab.agent.profile;

import org.jspecify.annotations.NullMarked;
