package dev.throttlelab.api.grpc;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a call ended. The codes lie below all of HTTP's, so one number holds the status of any response. */
public enum GrpcStatus {
    OK(0),
    CANCELLED(1),
    UNKNOWN(2),
    INVALID_ARGUMENT(3),
    DEADLINE_EXCEEDED(4),
    NOT_FOUND(5),
    ALREADY_EXISTS(6),
    PERMISSION_DENIED(7),
    RESOURCE_EXHAUSTED(8),
    FAILED_PRECONDITION(9),
    ABORTED(10),
    OUT_OF_RANGE(11),
    UNIMPLEMENTED(12),
    INTERNAL(13),
    UNAVAILABLE(14),
    DATA_LOSS(15),
    UNAUTHENTICATED(16);

    private static final List<GrpcStatus> BY_CODE = List.of(values());

    private final int code;

    GrpcStatus(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    /** Null for a status of HTTP. */
    public static @Nullable GrpcStatus of(int status) {
        return status >= 0 && status < BY_CODE.size() ? BY_CODE.get(status) : null;
    }

    /**
     * The status of the response to a call. Without a {@code grpc-status}, an HTTP error stands for itself, as when a proxy
     * answers, and anything else is no success.
     */
    public static int ofResponse(int httpStatus, @Nullable String grpcStatus) {
        if (grpcStatus == null) {
            return httpStatus >= 400 ? httpStatus : UNKNOWN.code;
        }
        for (GrpcStatus status : BY_CODE) {
            if (grpcStatus.equals(Integer.toString(status.code))) {
                return status.code;
            }
        }
        return UNKNOWN.code;
    }

    /** Any response's status as a kind of failure: {@code status NOT_FOUND}, or {@code status 404}. */
    public static String describe(int status) {
        GrpcStatus named = of(status);
        return "status " + (named == null ? Integer.toString(status) : named.name());
    }
}
