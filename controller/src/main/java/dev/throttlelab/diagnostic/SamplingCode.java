package dev.throttlelab.diagnostic;

/** What a service's stack samples lack. The first argument is the service; the second of a gap is its file or process. */
public enum SamplingCode implements Code {
    PROFILE_FAILED("stacks of {0} are missing from the profile, though its other figures stand: {1}"),
    STACKS_LOST("the profiler did not keep up with {0}, and lost {1,percent} of its samples"),
    NAMES_STRIPPED(SamplingCode.GAP + "since {1} was stripped of its symbols"),
    NAMES_UNREADABLE(SamplingCode.GAP + "since {1} could not be read"),
    NAMES_UNLISTED(SamplingCode.GAP
            + "since {1} does not list the code that it compiles; Node does if it starts with NODE_OPTIONS={3}"),
    NAMES_OF_JVM(
            SamplingCode.GAP
                    + "since the JVM of {1} has no profiler; only a run that starts it can load one, and that needs a writable /tmp"),
    NAMES_INTERPRETED(SamplingCode.GAP + "since {1} is an interpreter, whose own functions are all that stacks show");

    private static final String GAP = "the profile of {0} lacks names for {2,percent} of its CPU time, ";

    private final String template;

    SamplingCode(String template) {
        this.template = template;
    }

    @Override
    public Severity severity() {
        return Severity.WARNING;
    }

    @Override
    public String template() {
        return template;
    }
}
