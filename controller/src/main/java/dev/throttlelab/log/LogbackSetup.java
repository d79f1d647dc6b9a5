package dev.throttlelab.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;

/** Connects SLF4J to the {@link DiagnosticLog}. Logback finds this class as a service, which spares it parsing XML. */
public final class LogbackSetup extends ContextAwareBase implements Configurator {
    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                DiagnosticLog.append(event);
            }
        };
        appender.setContext(loggers);
        appender.start();
        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.addAppender(appender);
        // Libraries are silent unless listed here, since they may quote a request or a line of a kubeconfig.
        root.setLevel(Level.OFF);
        loggers.getLogger("dev.throttlelab").setLevel(Level.DEBUG);
        loggers.getLogger("org.testcontainers.dockerclient").setLevel(Level.INFO);
        loggers.getLogger("io.fabric8.kubernetes.client.dsl").setLevel(Level.WARN);
        loggers.getLogger("io.fabric8.kubernetes.client.informers").setLevel(Level.WARN);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
