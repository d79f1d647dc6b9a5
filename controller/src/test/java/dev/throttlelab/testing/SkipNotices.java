package dev.throttlelab.testing;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Says which tests were skipped, and why; Maven gives only their number. */
public final class SkipNotices implements TestExecutionListener {
    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            System.out.println("SKIPPED " + test.getDisplayName() + ": "
                    + result.getThrowable()
                            .map(Throwable::getMessage)
                            .orElse("")
                            .replace("Assumption failed: ", ""));
        }
    }
}
