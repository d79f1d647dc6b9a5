package dev.throttlelab;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.throttlelab");
    private static final List<String> PACKAGES =
            List.of("plan", "result", "store", "analysis", "capacity", "report", "runtime", "trial", "run", "cli");

    @ParameterizedTest
    @CsvSource({
        "plan, ''",
        "result, plan",
        "store, plan result",
        "analysis, plan result",
        "capacity, plan result analysis",
        "report, plan result store analysis capacity",
        "runtime, plan",
        "trial, plan result runtime",
        "run, plan result store analysis capacity runtime trial",
    })
    void importsPointOneWay(String name, String allowed) {
        String[] forbidden = PACKAGES.stream()
                .filter(other ->
                        !other.equals(name) && !List.of(allowed.split(" ", -1)).contains(other))
                .map(other -> "dev.throttlelab." + other + "..")
                .toArray(String[]::new);
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAPackage("dev.throttlelab." + name + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbidden)
                .check(CLASSES);
    }

    @Test
    void theStoredFormIsNotTheWires() {
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAPackage("dev.throttlelab.result..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.throttlelab.agent..")
                .check(CLASSES);
    }

    @Test
    void noPackagesOfTheControllerFormACycle() {
        SlicesRuleDefinition.slices()
                .matching("dev.throttlelab.(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }
}
