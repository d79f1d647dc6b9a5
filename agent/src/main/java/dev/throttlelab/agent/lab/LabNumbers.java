package dev.throttlelab.agent.lab;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Formats the numbers in a finding, the same way in every locale. */
final class LabNumbers {
    private LabNumbers() {}

    /** Whole from 100 up, else three significant digits. */
    static String number(double value) {
        return Math.abs(value) >= 100
                ? String.format(Locale.ROOT, "%,.0f", value)
                : BigDecimal.valueOf(value)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    static String hundredths(double value) {
        return number(Math.round(value * 100) / 100.0);
    }

    static String percent(double share) {
        return number(Math.round(share * 1000) / 10.0) + "%";
    }

    static String count(double value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    /** "close to" within a tenth of the expected value, else how far off, as in "25% below". */
    static String relativeTo(double measured, double expected) {
        double excess = measured / expected - 1;
        if (Math.abs(excess) <= 0.1) {
            return "close to";
        }
        return Math.round(Math.abs(excess) * 100) + (excess > 0 ? "% above" : "% below");
    }
}
