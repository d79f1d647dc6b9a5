package dev.throttlelab.plan;

import java.math.BigDecimal;

/** An amount of CPU, in thousandths of one. */
public record CpuLimit(long millicores) {
    public static CpuLimit of(double cpus) {
        return new CpuLimit(Math.round(cpus * 1000));
    }

    public double cpus() {
        return millicores / 1000.0;
    }

    /** As {@code docker run --cpus} takes it, such as {@code 0.5}. */
    @Override
    public String toString() {
        return BigDecimal.valueOf(millicores, 3).stripTrailingZeros().toPlainString();
    }
}
