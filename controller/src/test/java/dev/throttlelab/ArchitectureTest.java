package dev.throttlelab;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final String ROOT = "dev.throttlelab.";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.throttlelab");

    @ParameterizedTest
    @CsvSource({
        "api, ''",
        "agent, api",
        "plan, api input",
        "input, api plan",
        "text, plan",
        "stats, api",
        "diagnostic, text",
        "store, api plan diagnostic stats",
        "timeline, api store",
        "demand, api text stats store timeline",
        "evidence, api plan diagnostic store timeline demand",
        "analysis, api plan diagnostic text stats store demand",
        "model, api plan diagnostic stats store timeline demand analysis",
        "search, api plan diagnostic text stats store demand analysis model",
        "prediction, api plan diagnostic text stats store analysis model search",
        "report, api plan diagnostic text stats store analysis prediction",
        "log, plan text",
        "runtime, api plan input log",
        "run, api plan input diagnostic text stats store timeline demand evidence analysis search log runtime",
        "watch, api plan input diagnostic text stats store timeline demand evidence analysis model log runtime run",
        "starter, api plan input text runtime",
        "cli, api plan input diagnostic text stats store demand analysis prediction report log runtime run watch starter",
    })
    void importsPointOneWay(String name, String allowed) {
        String[] permitted = Stream.of((name + " " + allowed).strip().split(" ", -1))
                .map(other -> ROOT + other + "..")
                .toArray(String[]::new);
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAPackage(ROOT + name + "..")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage(ROOT + ".")
                        .and(JavaClass.Predicates.resideOutsideOfPackages(permitted)))
                .check(CLASSES);
    }

    @ParameterizedTest
    @CsvSource({
        "dev.throttlelab.api.., io.vertx..",
        "dev.throttlelab.plan, dev.throttlelab.plan.parse..",
        "dev.throttlelab.plan, dev.throttlelab.input..",
        "dev.throttlelab.input.., dev.throttlelab.plan.parse..",
        "dev.throttlelab.store.result, dev.throttlelab.api.protocol..",
        "dev.throttlelab.model, dev.throttlelab.analysis..",
    })
    void staysClearOf(String name, String forbidden) {
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAPackage(name)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(forbidden)
                .check(CLASSES);
    }

    @Test
    void oneClassKnowsTheInternalsOfVertx() {
        ArchRuleDefinition.noClasses()
                .that()
                .doNotHaveSimpleName("VertxInternals")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.vertx..internal..", "io.vertx..impl..")
                .check(CLASSES);
    }

    @Test
    void noPackagesFormACycle() {
        SlicesRuleDefinition.slices()
                .matching(ROOT + "(**)")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void noTwoSourceFilesShareAName() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(".."))) {
            assertThat(files.filter(file -> file.toString().matches("\\.\\./\\w+/src/.*/[A-Z]\\w*\\.java"))
                            .map(file -> file.getFileName().toString()))
                    .contains("Agent.java", "Plan.java")
                    .doesNotHaveDuplicates();
        }
    }
}
