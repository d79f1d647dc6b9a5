package dev.throttlelab.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Host;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurveyedLimitTest {
    @ParameterizedTest
    @CsvSource({"0.02, 200000, 0.29", "0.1, 200000, 1.3", "0.2, 200000,", "0.1, , 1.3", "0.5, ,"})
    void onePeriodHoldsTheBusiestSecondUnlessThePresentLimitIsLower(
            double peakCpus, @Nullable Long quotaMicros, @Nullable Double cpus) {
        WatchConditions conditions = new WatchConditions(
                CgroupLimits.ofQuota(quotaMicros, 100_000, null), 4, Host.DEFAULT_TICK_NANOS, "6.12");

        assertThat(WhatIfModel.surveyedCpus(peakCpus, conditions)).isEqualTo(cpus);
    }
}
