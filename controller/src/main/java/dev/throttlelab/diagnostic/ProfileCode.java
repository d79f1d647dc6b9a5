package dev.throttlelab.diagnostic;

/**
 * What profiles show. The first three arguments are the cell, the service and the function; the first two are null where there
 * is only one.
 */
public enum ProfileCode implements Code {
    SPENT_QUOTA("[At {0}, ][in {1}, ]" + Subject.NAME
            + " is {6,percent} of all CPU time, but {7,percent} in the periods that froze."),
    SLOWEST_WORK("[At {0}, ][in {1}, ]" + Subject.NAME
            + " is {6,percent} of all CPU time, and {7,percent} while the slowest 1% of requests were open."),
    NOTHING_SPENT_QUOTA("[At {0}, ][in {1}, ]no function stands out in the periods that froze, which have {2,sample}."),
    FUNCTION_GREW("[At {0}, ][in {1}, ]" + Subject.NAME
            + " [{8}is new, and takes][grew from {6,millis} to] {7,millis} of CPU per request.");

    private final String template;

    ProfileCode(String template) {
        this.template = template;
    }

    /** Arguments 3 to 5 are its caller, whether it is a collector or a compiler, and whether it is code. */
    private static final class Subject {
        static final String NAME = "[the {4}][`{5}]{2}[`{5}][, called by `{3}`,]";
    }

    @Override
    public Severity severity() {
        return Severity.INFO;
    }

    @Override
    public String template() {
        return template;
    }
}
