package dev.throttlelab.plan;

import java.util.List;

/** The files of a stack, resolved. */
public interface StackFiles {
    /** Without one-off jobs, and without services that have no replica. */
    List<StackService> services();

    /** The values that the files took from the environment, and what tells one version of the files from another. */
    Secrets secrets();
}
