package dev.throttlelab.run.k6;

import dev.throttlelab.api.grpc.GrpcStatus;

/**
 * One request of a script, with its times by the wall clock.
 *
 * @param outcome one of the constants here, or a kind of failure as our drivers name it
 */
record K6Request(String scenario, K6Names.Label label, long dueNanos, long endNanos, String outcome) {
    static final String OK = "ok";
    static final String TIMED_OUT = "timed out";
    static final String DROPPED = "dropped";

    /** From the sample of an HTTP request. k6's error codes are in its manual, under "Error codes". */
    static String httpOutcome(K6Sample sample) {
        String status = sample.tag("status");
        int code = sample.tag("error_code").isEmpty() ? 0 : Integer.parseInt(sample.tag("error_code"));
        if (status.equals("0")) {
            return switch (code / 100) {
                case 11 -> "dns";
                case 12 -> code == 1211 ? TIMED_OUT : code >= 1210 && code < 1220 ? "connect" : "closed";
                case 13 -> "tls";
                case 16, 17 -> "protocol";
                default -> code == 1050 ? TIMED_OUT : "closed";
            };
        }
        // The tag is missing if the script has switched k6's judgement of responses off.
        String expected = sample.tag("expected_response");
        return expected.equals("true") || (expected.isEmpty() && code == 0) ? OK : "status " + status;
    }

    static String grpcOutcome(K6Sample sample) {
        int status = GrpcStatus.ofResponse(200, sample.tag("status"));
        return switch (status) {
            case 0 -> OK;
            case 4 -> TIMED_OUT;
            default -> GrpcStatus.describe(status);
        };
    }
}
